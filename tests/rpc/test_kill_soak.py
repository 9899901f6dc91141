"""Many prompts while the server is killed at random: no lost agent, and each gets its one key."""

import contextlib
import json
import os
import random
import signal
import sys
import time
from collections import Counter
from multiprocessing import get_context
from pathlib import Path

import pytest

from tests.cli.sandbox import Sandbox
from unstuck.cli.client import shared
from unstuck.cli.client.connection import ServerGone

AGENT = (sys.executable, "-S", "-m", "tests.rpc.soak_agent")
REPOSITORY = Path(__file__).parents[2]
QUIET_S = 30


class Person:
    """Denies what the guard holds, and approves what a kill has left in doubt."""

    def __init__(self, connection, pids):
        self.pids, self.exit_codes = pids, {}
        self.subjects, self.in_doubt, self.answered = {}, set(), set()
        self.heard_at = time.monotonic()
        self._connection = connection
        connection.listener = self._on_message

    def catch_up(self):
        self.answered.clear()
        agents = self._connection.call("agent/list")["agents"]
        assert {agent["agentId"]: agent["pid"] for agent in agents} == self.pids
        for agent in agents:
            self._see(agent)

    def _on_message(self, message):
        if message.get("method") == "agent/stateChanged":
            self._see(message["params"]["snapshot"])

    def _see(self, agent):
        agent_id, prompt = agent["agentId"], agent["prompt"]
        if agent["exitCode"] is not None:
            self.exit_codes[agent_id] = agent["exitCode"]
        if not prompt:
            return
        if prompt["id"] not in self.subjects:
            self.heard_at = time.monotonic()
        asked = (agent_id, prompt["subject"])
        assert self.subjects.setdefault(prompt["id"], asked) == asked, "an id was used twice"
        if agent["approval"]["phase"] == "held" and prompt["id"] not in self.answered:
            self.answered.add(prompt["id"])
            if not prompt["guarded"]:
                self.in_doubt.add(prompt["id"])
            method = "agent/deny" if prompt["guarded"] else "agent/approve"
            self._connection.request(method, {"agentId": agent_id, "promptId": prompt["id"]})


@pytest.mark.parametrize(
    ("users", "agents", "each", "kills"),
    [
        (1, 4, 14, 5),
        pytest.param(4, 10, 250, 50, marks=[pytest.mark.live, pytest.mark.timeout(900)]),
    ],
)
def test_soak_with_kills(tmp_path, users, agents, each, kills):
    """A server uses one core, so several users' servers share the work. Counts are for each."""
    runs = [
        get_context("fork").Process(target=as_user, args=(tmp_path, user, agents, each, kills))
        for user in range(users)
    ]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0] * users


def as_user(parent, user, agents, each, kills):
    (folder := parent / str(user)).mkdir()
    with Sandbox(folder, afresh=True) as sandbox:
        # The stand-in needs no pause before a key.
        (sandbox.home / "profiles").mkdir(parents=True)
        (sandbox.home / "profiles/claude.toml").write_text("version = 1\nanswerDelayMs = 0\n")
        os.environ["UNSTUCK_HOME"] = str(sandbox.home)
        (log := sandbox.home / "audit.jsonl").touch()
        with shared.join_or_start() as connection, log.open("rb") as audit:
            person = soak(connection, audit, agents, each, kills, random.Random(user))
        assert (sandbox.home / "server.log").read_text() == ""
    print(f"{len(person.in_doubt)} prompts were held because of a kill")
    # An agent exits with 0 only if every prompt got its own key, and no other came.
    assert Counter(person.exit_codes.values()) == {0: agents}
    # The audit log has every prompt, also those that came and went while this client reconnected.
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    keyed = {(one["promptId"], one["agentId"], one["subject"]) for one in actions if one["keys"]}
    assert len(keyed) == len({prompt_id for prompt_id, _, _ in keyed}) == agents * each
    # A kill can keep one logged answer from being typed.
    assert len(actions) - len(keyed) <= kills
    assert len(person.in_doubt) <= kills


def soak(connection, audit, agents, each, kills, chance):
    spawn = {"command": [*AGENT, str(each), "alternate"], "cwd": str(REPOSITORY), "mode": "auto"}
    spawn |= {"cliType": "claude", "config": {"countdownMs": 0, "checkpoints": False}}
    started = [connection.call("agent/spawn", spawn) for _ in range(agents)]
    person = Person(connection, {agent["agentId"]: agent["pid"] for agent in started})
    # Each kill comes a random time after a random answer, so that all fall within the work.
    # The log counts those, since a slow client misses prompts each time that it reconnects.
    moments, answers = sorted(chance.sample(range(agents * each * 9 // 10), kills)), 0
    while len(person.exit_codes) < agents:
        with contextlib.suppress(ServerGone):
            server = connection.call("server/info")["pid"]
            person.catch_up()
            while len(person.exit_codes) < agents:
                assert time.monotonic() < person.heard_at + QUIET_S, "a prompt was missed"
                answers += audit.read().count(b"\n")
                if moments and answers > moments[0]:
                    time.sleep(chance.uniform(0, 0.03))
                    os.kill(server, signal.SIGKILL)
                    moments.pop(0)
                    while True:
                        connection.dispatch()
                        connection.receive()
                connection.receive_within(1)
                connection.dispatch()
            break
        shared.rejoin(connection)
    assert moments == []
    return person
