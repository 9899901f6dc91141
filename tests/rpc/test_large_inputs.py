"""Large inputs take other ways, off the loop or in steps, and must give the same results."""

import json
from types import SimpleNamespace

import pytest

from tests.bench.stalls import action
from tests.support.client import Client
from unstuck.agents.stored.long_tasks import reuse_masks
from unstuck.core.handover import HandoverState
from unstuck.core.queue import QueueState, masked_task
from unstuck.shapes.turns import QueuedTask
from unstuck.store.records import dump_record


def test_a_long_history_is_whole_and_in_order(home):
    home.mkdir()
    (home / "audit.jsonl").write_bytes(b"".join(dump_record(action(n, n)) for n in range(400)))
    with Client(home, validate=False) as client:
        for limit in (0, 1, 250, 10**9):
            actions = client.call("agent/history", limit=limit)["actions"]
            assert [each["timestamp"] for each in actions] == [*range(max(0, 400 - limit), 400)]


@pytest.mark.parametrize("ending", ["", " password=hunter2hunter2"])
def test_a_long_task_keeps_its_place_and_is_stored_masked(client, home, ending):
    agent, long = client.spawn("cat", cliType="claude"), "Read this. " * 4000 + ending
    sent = [
        client.start("agent/send", agentId=agent.id, text=text, queue=True)
        for text in (f"{long}\r\n", "Then this.")
    ]
    for each in sent:
        client.result(each)

    assert [task["text"] for task in agent.call("queue")["tasks"]] == [long, "Then this."]
    (stored,) = home.glob("agents/*.json")
    assert long.replace("hunter2hunter2", "[masked]") in stored.read_text()


def test_a_pause_in_steps_holds_at_once_and_is_stored_before_its_reply(client, home):
    for _ in range(12):
        client.spawn("cat")
    pausing, listing = client.start("server/pause", paused=True), client.start("agent/list")

    assert all(each["approval"]["paused"] for each in client.result(listing)["agents"])
    client.result(pausing)
    stored = [json.loads(path.read_text())["paused"] for path in home.glob("agents/*.json")]
    assert stored == [True] * 12


def test_a_new_server_takes_each_masked_task_from_the_stored_one_with_its_id():
    def entry(**texts):
        tasks = tuple(QueuedTask(int(name[1:]), text) for name, text in texts.items())
        return SimpleNamespace(queue=QueueState(tasks), handover=HandoverState())

    live = entry(t2="Second of three", t3="Third of three", t4="Fourth, token=abc123")
    reuse_masks(live, stored=entry(t1="First", t2="Second, as stored", t3=""))

    masked = [masked_task(task.text) for task in live.queue.tasks]
    assert masked == ["Second, as stored", "Third of three", "Fourth, token=[masked]"]
