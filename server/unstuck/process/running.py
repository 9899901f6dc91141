"""Questions about running processes, for telling one CLI's process from another's."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

import psutil
from attrs import frozen

from unstuck.process import probes

Process = psutil.Process
ProcessError = psutil.Error


def with_descendants(root: Process) -> Iterator[Process]:
    """Parents come first, so a CLI comes before any CLI that it runs as a tool."""
    yield root
    try:
        # Far cheaper than psutil's way, which reads every process of the machine.
        pids = probes.with_descendants(root.pid)[1:]
    except OSError:
        yield from root.children(recursive=True)
        return
    for pid in pids:
        try:
            process = Process(pid)
        except psutil.NoSuchProcess:
            continue
        yield process


def newer_runs_in(folder: str, process: Process, matches: Callable[[Process], bool]) -> bool:
    """Whether a matching process, no older than `process`, runs there on another terminal."""
    for other in psutil.process_iter():
        with suppress(ProcessError):
            if (
                other.create_time() >= process.create_time()
                and other != process
                and matches(other)
                and other.terminal() not in (None, process.terminal())
                and other.cwd() == folder
            ):
                return True
    return False


@frozen
class GroupMember:
    pid: int
    command: tuple[str, ...]
    cwd: str


def in_group(root: int, group: int) -> Iterator[GroupMember]:
    """The group's readable processes among `root` and its descendants, parents first."""
    with suppress(psutil.Error):
        for process in islice(with_descendants(psutil.Process(root)), probes.MAX_PROCESSES):
            with suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) == group:
                    yield GroupMember(process.pid, tuple(process.cmdline()), process.cwd())


def exists(pid: int) -> bool:
    return psutil.pid_exists(pid)
