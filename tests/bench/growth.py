"""CPU seconds of commands at a usual size, and at ten times that."""

import json
import os
import resource
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.cli.sandbox import Sandbox
from tests.rpc.test_checkpoints import start, turn
from tests.support.client import until
from tests.support.repositories import repository


@contextmanager
def _server():
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), afresh=True) as sandbox:
        yield sandbox, sandbox.client(validate=False)


def _used_by(pid):
    """With its children that have ended."""
    return sum(psutil.Process(pid).cpu_times()[:4])


def _cost(sandbox, pid, *words):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + _used_by(pid)

    before = used()
    assert sandbox.run(*words).stdout
    return used() - before


def of_turns(count):
    """`diff --all`, and `report` once the turns have been copied to ten times as many."""
    with _server() as (sandbox, client):
        repository(sandbox.project, {"a.txt": "one\n"})
        agent = start(client, cwd=str(sandbox.project))
        for number in range(1, count + 1):
            turn(agent, f"seq {number} > {number}.txt", number)
        pid = client.call("server/info")["pid"]
        diff = _cost(sandbox, pid, "diff", "--all", agent.id)
        _repeat_turns(sandbox.home, *sandbox.home.glob("checkpoints/*.json"), 10 * count)
        return {"diff --all": diff, "report": _cost(sandbox, pid, "report")}


def _repeat_turns(home, path, count):
    ledger, numbers = json.loads(path.read_text()), range(1, count + 1)
    spans = [ledger["spans"][0] | {"id": n, "turn": n, "task": n} for n in numbers]
    path.write_text(json.dumps(ledger | {"spans": spans}))
    last = json.loads((home / "turns.jsonl").read_text().splitlines()[-1])
    turns = (last | {"turn": last["turn"] | {"number": n, "task": n}} for n in numbers)
    (home / "turns.jsonl").write_text("".join(json.dumps(each) + "\n" for each in turns))


def of_agents(count):
    with _server() as (sandbox, client):
        for _ in range(count):
            client.spawn("sleep", "600")
        pid = client.call("server/info")["pid"]
        listing = _cost(sandbox, pid, "ls")
        os.kill(pid, signal.SIGKILL)
        until(lambda: not psutil.pid_exists(pid))
        successor = sandbox.client(validate=False)
        assert len(successor.call("agent/list")["agents"]) == count
        return {"ls": listing, "a takeover": _used_by(successor.call("server/info")["pid"])}


def measure():
    """Each command, and its seconds at both sizes."""
    for costs, usual in ((of_turns, 10), (of_agents, 24)):
        little, much = costs(usual), costs(10 * usual)
        yield from ((what, little[what], much[what]) for what in little)
