"""Lists the processes that have a terminal's keyboard."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import psutil
from attrs import frozen

from unstuck.process.probes import MAX_PROCESSES
from unstuck.process.running import with_descendants


@frozen
class Running:
    pid: int
    command: tuple[str, ...]
    cwd: str


def in_group(root: int, group: int) -> Iterator[Running]:
    """Those among `root` and its descendants, parents first. Others' processes can't be read."""
    with suppress(psutil.Error):
        for process in islice(with_descendants(psutil.Process(root)), MAX_PROCESSES):
            with suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) == group:
                    yield Running(process.pid, tuple(process.cmdline()), process.cwd())


def exists(pid: int) -> bool:
    return psutil.pid_exists(pid)
