"""What a client sent before a deadline counts, even if the server only gets to it afterwards."""

import socket
import time
from contextlib import contextmanager

import pytest

from tests.cli.sandbox import Sandbox
from tests.rpc.conftest import PUPPET
from tests.support.client import until
from tests.support.servers import suspended
from unstuck.wire.framing import encode

COUNTDOWN = {"checkpoints": False, "countdownMs": 1500}
OBJECTIONS = [
    ("agent/deny", {}),
    ("agent/cancelCountdown", {}),
    ("agent/input", {"data": "\x1b"}),
    ("agent/configure", {"mode": "manual"}),
]


def counting_down(client, count):
    agents = [client.spawn(*PUPPET, cliType="claude", config=COUNTDOWN) for _ in range(count)]
    for agent in agents:
        agent.until(lambda now: now["atInputBox"])
        agent.call("input", data="run npm test\r")
    typed_at = time.time()
    for agent in agents:
        agent.until_prompt(phase="held")
    until(lambda: time.time() > typed_at + 1, "the pause after a person's typing")
    for agent in agents:
        agent.call("configure", mode="auto")
    counting = [agent.until(lambda now: now["approval"]["deadline"]) for agent in agents]
    return agents, max(each["approval"]["deadline"] for each in counting)


@contextmanager
def stopped_past(deadline, pid):
    with suspended(pid):
        yield
        until(lambda: time.time() * 1000 > deadline + 200, "the deadline")


def approvals(agent):
    return [each for each in agent.actions if each["action"] == "approve"]


@pytest.mark.parametrize("queued", [0, 1000])
def test_an_objection_that_waited_in_the_pipe_wins(client, queued):
    (*objected, left_alone), deadline = counting_down(client, len(OBJECTIONS) + 1)
    # More than one read takes, and less than the pipe holds.
    filler = encode({"jsonrpc": "2.0", "method": "x"}) * queued
    with stopped_past(deadline, client.process.pid):
        client.write(filler)
        requests = [
            client.start(method, agentId=agent.id, **params)
            for agent, (method, params) in zip(objected, OBJECTIONS, strict=True)
        ]
    left_alone.until_action("approve")
    assert [approvals(agent) for agent in objected] == [[]] * len(objected)
    for request in requests:
        client.result(request)


def test_a_denial_from_a_client_that_has_not_been_accepted_yet_wins(tmp_path):
    with Sandbox(tmp_path) as sandbox, socket.socket(socket.AF_UNIX) as newcomer:
        client = sandbox.client()
        pid = client.call("server/info")["pid"]
        [agent], deadline = counting_down(client, 1)
        denial = {"method": "agent/deny", "params": {"agentId": agent.id}}
        with stopped_past(deadline, pid):
            newcomer.connect(str(next(sandbox.home.rglob("*.sock"))))
            newcomer.sendall(encode({"jsonrpc": "2.0", "id": 1, **denial}))
        agent.until(lambda now: now["prompt"] is None)
        assert agent.keys == ["\x1b"]


def test_a_client_that_never_pauses_does_not_hold_up_an_approval(client):
    [agent], _ = counting_down(client, 1)
    chatter = encode({"jsonrpc": "2.0", "method": "x"}) * 200
    end = time.monotonic() + 60
    while not approvals(agent):
        assert time.monotonic() < end
        client.write(chatter)
