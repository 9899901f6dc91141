"""Finds and ends every process that an agent started, those that left its group included."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
from collections.abc import Collection, Iterable
from pathlib import Path

import psutil

MARKER = "UNSTUCK_AGENT"
"""In an agent's environment. It is the only trace of a descendant that became a daemon."""

GRACE_S = 1.5
KILL_S = 2.0
CHECK_S = 0.01


async def end_all(leaders: Collection[int], markers: Collection[str]) -> None:
    """SIGTERM, then SIGKILL. `leaders` must not have been reaped, or their pids may be reused."""
    try:
        await _end_found(_find(leaders, markers), markers)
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
        living = {process for process in targets if _is_alive(process)}
        targets = living | _find([process.pid for process in living], markers) if targets else set()
        _signal(targets, signal.SIGKILL)
        await _until_gone(targets, KILL_S)


def _find(leaders: Collection[int], markers: Collection[str]) -> set[psutil.Process]:
    found = set()
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if pid in leaders or os.getsid(pid) in leaders or _marker_of(pid) in markers:
                found.add(psutil.Process(pid))
    if found:
        found |= _descendants({process.pid for process in found})
    return {process for process in found if process.pid != os.getpid() and _is_alive(process)}


def _descendants(pids: set[int]) -> set[psutil.Process]:
    children: dict[int, list[psutil.Process]] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            children.setdefault(process.ppid(), []).append(process)
    found = [child for pid in pids for child in children.pop(pid, [])]
    for process in found:
        found.extend(children.pop(process.pid, []))
    return set(found)


def _marker_of(pid: int) -> str | None:
    if not psutil.LINUX:
        return psutil.Process(pid).environ().get(MARKER)
    environment = b"\0" + Path(f"/proc/{pid}/environ").read_bytes()
    _, present, rest = environment.partition(f"\0{MARKER}=".encode())
    return rest.partition(b"\0")[0].decode(errors="replace") if present else None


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
