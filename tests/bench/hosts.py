"""Unstuck and tmux as hosts of the same programs, and how each is measured."""

import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.client import UNSTUCK, Client, until

REPOSITORY = Path(__file__).parents[2]
ACTOR = (sys.executable, "-S", "-m", "tests.bench.actor")
CLIS = ("claude", "codex", "gemini")


def fleet(size):
    """A CLI's name and a command for each agent. They start apart, as real ones do."""
    for index in range(size):
        cli = CLIS[index % len(CLIS)]
        recording = next((REPOSITORY / "tests/recordings" / cli).glob("think?then?answer.cast.gz"))
        yield cli, (*ACTOR, "loop", str(recording), str(index * 0.61 % 15))


@contextmanager
def unstuck():
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(Path(folder, "home"), validate=False, command=UNSTUCK, cwd=REPOSITORY) as client,
    ):
        client.call("server/info")
        yield client


class Tmux:
    def __init__(self, socket):
        self._command = ("tmux", "-f", "/dev/null", "-S", socket, "-u")
        self.run("new-session", "-d", "cat")
        self.pid = int(self.run("display-message", "-p", "#{pid}"))

    def run(self, *words):
        return subprocess.check_output([*self._command, *words], text=True, cwd=REPOSITORY)

    def spawn(self, *command):
        self.run("new-session", "-d", "-x", "120", "-y", "40", shlex.join(command))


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


def percent_of_a_core(pid, seconds):
    before = cpu_seconds(pid)
    time.sleep(seconds)
    return 100 * (cpu_seconds(pid) - before) / seconds


class Asker:
    """Times prompts from their last byte to their notification."""

    def __init__(self, client):
        self.latencies_ms = []
        self._client, self._log = client, client.home.parent / "asked"
        self._agent = client.spawn(*ACTOR, "ask", self._log, cliType="claude")
        self._agent.until_state("thinking")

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
