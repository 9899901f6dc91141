"""Adds up the CPU time of an agent's processes."""

from __future__ import annotations

import contextlib
import os

import psutil

from unstuck.process import probes
from unstuck.process.running import with_descendants


class WorkMeter:
    """A CLI's own time is left out, since its spinner runs on when a tool hangs."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._last: dict[psutil.Process, float] = {}
        self._ended = 0.0

    def seconds(self, cli: str | None) -> float | None:
        try:
            processes = list(with_descendants(psutil.Process(self._root)))
        except (OSError, psutil.Error):
            return None
        used = {}
        for process in processes:
            with contextlib.suppress(OSError, psutil.Error):
                used[process] = self._used_by(process, cli)
        if not probes.ENABLED:
            # Only Linux adds an ended child's time to its parent's, and the sum must not fall.
            self._ended += sum(time for each, time in self._last.items() if each not in used)
            self._last = used
        return self._ended + sum(used.values())

    def _used_by(self, process: psutil.Process, cli: str | None) -> float:
        times = process.cpu_times()
        own = 0.0 if cli and self._is_cli(process, cli) else times.user + times.system
        return own + (times.children_user + times.children_system if probes.ENABLED else 0.0)

    def _is_cli(self, process: psutil.Process, cli: str) -> bool:
        """A CLI may be several processes. Each is in its terminal's session, and has its name."""
        if os.getsid(process.pid) != self._root:
            return False
        return process.pid == self._root or any(
            cli in word and " " not in word for word in process.cmdline()[:5]
        )
