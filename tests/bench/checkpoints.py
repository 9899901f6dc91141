"""Times a checkpoint as the server makes it: in a forked child, from the request to the result."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

import unstuck.rpc.serving  # noqa: F401 - a fork costs more in a process of the server's size
from tests.support.repositories import repository, write
from unstuck.agents.checkpoints.checkpointer import bounds_of
from unstuck.process.forked import in_child
from unstuck.project.recording import Recorder
from unstuck.settings import Settings
from unstuck.store.checkpoints import Ledger

IGNORED = "*.pyc\nbuild/\nnode_modules/\n.env\n*.db\nuploads/\n"
DEPENDENCIES = 50_000


def measure(size):
    """Seconds for the first, and the median with five changed files."""
    names = [f"part{n // 1000}/module{n // 25 % 40}/file{n}.py" for n in range(size)]
    with tempfile.TemporaryDirectory() as folder:
        files = {name: f"# {name}\n" * 30 for name in names} | {".gitignore": IGNORED}
        root = repository(Path(folder, "shop").resolve(), files)
        write(root, {f"node_modules/p{n // 50}/{n}.js": "x" for n in range(DEPENDENCIES)})
        write(
            root, {f"uploads/{n}.png": str(n) for n in range(50)} | {".env": "A=1", "dev.db": "x"}
        )
        blank = Ledger("bench", str(root), ("run",), "server")
        recorder = Recorder(Path(folder, "state"), blank, dict(os.environ), bounds_of(Settings()))

        def timed():
            started = time.perf_counter()
            asyncio.run(in_child(recorder.prepare, 600))
            return time.perf_counter() - started

        first, later = timed(), []
        for round_ in range(7):
            write(root, dict.fromkeys(names[round_ :: size // 5], f"round {round_}\n"))
            later.append(timed())
    return first, statistics.median(later)
