"""What a cold start costs, beside the same for another install, such as the last release."""

import os
import resource
import statistics
import tempfile
from pathlib import Path

import psutil

from tests.bench import hosts
from tests.cli.sandbox import Sandbox
from tests.support.client import UNSTUCK

ROUNDS = 5
BASELINE = "UNSTUCK_BASELINE"
"""Names the `unstuck` program of release 0.2.0."""


def _processes(sandbox):
    """The server, the starter and the keeper."""
    server = psutil.Process(sandbox.client(validate=False).call("server/info")["pid"])
    return server, server.parent(), server.parent().parent()


def _cold_start(command):
    """CPU seconds of every process of a cold `run -d -- true`."""
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), afresh=True) as sandbox:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        sandbox.out("run", "-d", "--", "true", command=command)
        client = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return client + sum(hosts.cpu_seconds(each.pid) for each in _processes(sandbox))


def _empty_server(command):
    """Megabytes of the three processes. A page that they share counts once."""
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), afresh=True) as sandbox:
        sandbox.out("serve", "--shared", command=command)
        return sum(each.memory_full_info().pss for each in _processes(sandbox)) / 1e6


def measure():
    """The medians for this version, and for the baseline if there is one. They take turns."""
    commands = [UNSTUCK, *([[os.environ[BASELINE]]] if BASELINE in os.environ else [])]
    rounds = [[(_cold_start(it), _empty_server(it)) for it in commands] for _ in range(ROUNDS)]
    return [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
