"""Many prompts and many spawns: no wrong key, no missed prompt, and nothing leaks."""

import sys
from pathlib import Path

import psutil
import pytest

from tests.support.client import Client, until
from tests.support.processes import lasting_descriptors

SOAK_AGENT = (sys.executable, "-S", "-m", "tests.rpc.soak_agent")
REPOSITORY = Path(__file__).parents[2]
long = [pytest.mark.live, pytest.mark.timeout(1800)]


def answer_prompts(client, agents, each):
    """Automation takes the routine ones, and this client denies what the guard holds."""
    settings = {"cliType": "claude", "mode": "auto", "config": {"countdownMs": 0}}
    running = {client.spawn(*SOAK_AGENT, each, **settings).id for _ in range(agents)}
    asked, keyed, denials = set(), [], {}
    while running:
        client.wait(lambda: client.notifications)
        method, params = client.notifications.pop(0)
        if method == "agent/action" and params["keys"]:
            keyed.append(params["promptId"])
        elif method == "agent/stateChanged":
            now, prompt = params["snapshot"], params["snapshot"]["prompt"]
            if prompt:
                asked.add(prompt["id"])
            if prompt and prompt["guarded"] and prompt["id"] not in denials:
                denials[prompt["id"]] = client.start(
                    "agent/deny", agentId=now["agentId"], promptId=prompt["id"]
                )
            if now["exitCode"] is not None and now["agentId"] in running:
                assert now["exitCode"] == 0
                running.remove(now["agentId"])
                client.call("agent/remove", agentId=now["agentId"])
    for request in denials.values():
        client.result(request)
    assert len(asked) == len(keyed) == len(set(keyed)) == agents * each


def spawn_and_end(client, count):
    for number in range(count):
        agent = client.spawn("cat" if number % 2 else "true", attach=True)
        agent.call("restart" if number % 10 == 1 else "snapshot")
        agent.call("remove")
    client.notifications.clear()


def finish_checkpoints(client):
    """The agents shared this repository, so their last checkpoints are made one after another."""
    server = psutil.Process(client.process.pid)

    def has_no_child():
        return client.call("server/info") and not server.children()

    until(lambda: all(has_no_child() for _ in range(5)), "the last checkpoints")


@pytest.mark.parametrize(
    ("agents", "prompts", "spawns"), [(4, 14, 20), pytest.param(40, 250, 1000, marks=long)]
)
def test_soak(home, agents, prompts, spawns):
    with Client(home, cwd=REPOSITORY, validate=False) as client:
        # The first half fills the bounded caches, so that what grows in the second is a leak.
        answer_prompts(client, agents, prompts // 2)
        spawn_and_end(client, spawns // 2)
        finish_checkpoints(client)
        server = psutil.Process(client.process.pid)
        descriptors, memory = lasting_descriptors(client), server.memory_info().rss

        answer_prompts(client, agents, prompts // 2)
        spawn_and_end(client, spawns // 2)
        finish_checkpoints(client)

        grown = (server.memory_info().rss - memory) / 1e6
        print(f"memory grew by {grown:.1f} MB")
        assert (lasting_descriptors(client), server.children(), client.log) == (descriptors, [], "")
        assert grown < 4
        assert list((home / "agents").iterdir()) == []
