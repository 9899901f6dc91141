"""Unstuck and tmux as hosts of the same programs, and how each is measured."""

import gzip
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from ptyprocess import PtyProcess

from tests.cli.sandbox import Sandbox
from tests.support.client import UNSTUCK, until

REPOSITORY = Path(__file__).parents[2]
ACTOR = (sys.executable, "-S", "-m", "tests.bench.actor")
CLIS = ("claude", "codex", "gemini")


def fleet(size, clis=CLIS, recording="think?then?answer"):
    """The request that spawns each agent. Their loops are evenly staggered."""
    for index in range(size):
        cli = clis[index % len(clis)]
        (path,) = (REPOSITORY / "tests/recordings" / cli).glob(f"{recording}.cast.gz")
        with gzip.open(path) as lines:
            header = json.loads(next(lines))
        yield {
            "command": (*ACTOR, "loop", str(path), str(index / size)),
            "cliType": cli,
            "cwd": str(REPOSITORY),
            "cols": header["width"],
            "rows": header["height"],
        }


class Shared:
    """The shared server, with one client that listens to every agent, as an editor does."""

    def __init__(self, sandbox):
        self.sandbox, self.client = sandbox, sandbox.client(validate=False)
        self.pid = self.client.call("server/info")["pid"]

    def spawn(self, command, **request):
        return self.client.spawn(*command, **request)

    def attach(self, agent):
        size = agent.first["cols"], agent.first["rows"] + 1
        return terminal([*UNSTUCK, "attach", agent.id], size, self.sandbox.env)


@contextmanager
def shared(config="checkpoints = false"):
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), afresh=True) as sandbox:
        sandbox.configure(config)
        yield Shared(sandbox)


@contextmanager
def terminal(command, size, env):
    """A terminal that throws away what it is sent. Yields the command's pid."""
    process = PtyProcess.spawn(command, env=env, dimensions=size[::-1])
    reader = subprocess.Popen(
        ["cat"], stdin=process.fd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield process.pid
    finally:
        reader.kill()
        reader.wait()
        process.close(force=True)


class Tmux:
    def __init__(self, socket):
        self._command = ("tmux", "-f", "/dev/null", "-S", socket, "-u")
        self.run("new-session", "-d", "cat")
        self.pid = int(self.run("display-message", "-p", "#{pid}"))

    def run(self, *words):
        return subprocess.check_output([*self._command, *words], text=True, cwd=REPOSITORY)

    def spawn(self, command, cols=120, rows=40, **_):
        size = ("-x", str(cols), "-y", str(rows))
        name = self.run("new-session", "-dP", *size, shlex.join(command)).strip()
        return name, (cols, rows + 1)

    def attach(self, session):
        name, size = session
        env = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        return terminal([*self._command, "attach", "-t", name], size, env)


@contextmanager
def tmux():
    with tempfile.TemporaryDirectory() as folder:
        server = Tmux(f"{folder}/socket")
        try:
            yield server
        finally:
            server.run("kill-server")


def cpu_seconds(pid):
    """From the scheduler, which counts nanoseconds where `stat` counts hundredths."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def megabytes(pid):
    return psutil.Process(pid).memory_info().rss / 1e6


def cpu_with_children(pid):
    """With the children that have ended, such as those that make checkpoints."""
    times = psutil.Process(pid).cpu_times()
    return cpu_seconds(pid) + times.children_user + times.children_system


def percent_of_a_core(seconds, *groups):
    """For each group of pids, in the same window."""

    def spent():
        return [sum(map(cpu_with_children, pids)) for pids in groups]

    before = spent()
    time.sleep(seconds)
    return [100 * (now - then) / seconds for now, then in zip(spent(), before, strict=True)]


def query_delays_ms(client, programs):
    log = client.home.parent / "queries"
    log.write_text("")
    for count in range(programs):
        client.spawn(*ACTOR, "queries", log, cwd=str(REPOSITORY), cliType="claude")
        until(lambda count=count: log.read_text().count("\n") > count)
    return [float(each) * 1000 for each in log.read_text().split()]


class Asker:
    """Times prompts from their write to their notification."""

    def __init__(self, client, kind):
        """`kind` is `dialogs` or `lines`."""
        self.latencies_ms = []
        self._client, self._log = client, client.home.parent / kind
        cli = {"cliType": "claude"} if kind == "dialogs" else {}
        self._agent = client.spawn(*ACTOR, kind, self._log, cwd=str(REPOSITORY), **cli)
        self._agent.until_shown("Musing" if cli else "working")

    def ask(self):
        client, agent = self._client, self._agent
        client.notifications.clear()
        client.notify("agent/input", agentId=agent.id, data="x")
        agent.until_prompt()
        heard_at = time.monotonic()
        count = len(self.latencies_ms)
        asked_at = until(lambda: self._log.read_text().split()[count:])[0]
        self.latencies_ms.append((heard_at - float(asked_at)) * 1000)
        client.notify("agent/input", agentId=agent.id, data="1")
        agent.until(lambda now: now["prompt"] is None)

    @property
    def median_and_worst(self):
        return statistics.median(self.latencies_ms), max(self.latencies_ms)
