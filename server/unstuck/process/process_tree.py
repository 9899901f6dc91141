"""Finds and ends every process that an agent started, those that left its group included."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
from collections.abc import Collection, Iterable, Iterator

import psutil

from unstuck.process import probes
from unstuck.process.census import Census

MARKER = "UNSTUCK_AGENT"
"""In an agent's environment. It is the only trace of a descendant that became a daemon."""

GRACE_S = 1.5
KILL_S = 2.0
CHECK_S = 0.01


async def end_all(leaders: Collection[int], markers: Collection[str]) -> None:
    """SIGTERM, then SIGKILL. `leaders` must not have been reaped, or their pids may be reused."""
    try:
        await _end_found(await _find(leaders, markers), markers)
    except OSError:
        # With no descriptor left, processes can't be listed.
        for leader in leaders:
            with contextlib.suppress(OSError):
                os.killpg(leader, signal.SIGKILL)


async def _end_found(targets: set[psutil.Process], markers: Collection[str]) -> None:
    # A stopped process acts on nothing but SIGKILL until it is continued.
    _signal(targets, signal.SIGHUP, signal.SIGTERM, signal.SIGCONT)
    await _until_gone(targets, GRACE_S)
    # Until nothing is left, since a process may start others while it is being ended.
    for _ in range(3):
        if not targets:
            return
        living = {process for process in targets if _is_alive(process)}
        targets = living | await _find({process.pid for process in living}, markers)
        _signal(targets, signal.SIGKILL)
        await _until_gone(targets, KILL_S)


async def _find(leaders: Collection[int], markers: Collection[str]) -> set[psutil.Process]:
    tagged = await _BY_SESSION_AND_MARKER.take()
    tags: list[int | str] = [*leaders, *markers]
    pids = [*leaders, *(pid for tag in tags for pid in tagged.get(tag, ()))]
    children = await _BY_PARENT.take() if pids else {}
    found: dict[int, psutil.Process] = {}
    for pid in pids:
        if pid not in found:
            with contextlib.suppress(psutil.Error):
                found[pid] = psutil.Process(pid)
                pids.extend(children.get(pid, ()))
    found.pop(os.getpid(), None)
    return set(filter(_is_alive, found.values()))


def _session_and_marker(pid: int) -> Iterator[int | str]:
    yield os.getsid(pid)
    if marker := _marker_of(pid):
        yield marker


def _marker_of(pid: int) -> str | None:
    if not probes.ENABLED:
        return psutil.Process(pid).environ().get(MARKER)
    environment = b"\0" + (probes.PROC / f"{pid}/environ").read_bytes()
    _, present, rest = environment.partition(f"\0{MARKER}=".encode())
    return rest.partition(b"\0")[0].decode(errors="replace") if present else None


_BY_SESSION_AND_MARKER = Census(_session_and_marker)
_BY_PARENT = Census(lambda pid: [psutil.Process(pid).ppid()])


def _signal(processes: Iterable[psutil.Process], *signals: signal.Signals) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            for each in signals:
                process.send_signal(each)


async def _until_gone(processes: Collection[psutil.Process], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while any(map(_is_alive, processes)):
                await asyncio.sleep(CHECK_S)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, OSError):
        return False
