"""Large inputs take other ways, off the loop or in steps, and must give the same results."""

import pytest

from tests.bench.stalls import action
from tests.support.client import Client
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
