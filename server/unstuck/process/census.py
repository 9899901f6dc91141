"""Groups all processes of the machine without holding up the event loop."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable

import psutil

STEP_S = 0.004

Groups = dict[int | str, list[int]]


class Census:
    """Callers who ask together share one pass. None gets a pass that began before it asked."""

    def __init__(self, tags_of: Callable[[int], Iterable[int | str]]) -> None:
        self._tags_of = tags_of
        self._next: asyncio.Task[Groups] | None = None
        self._running: asyncio.Task[Groups] | None = None

    async def take(self) -> Groups:
        """The pids that have each tag. Raises OSError if processes can't be listed."""
        if self._next is None or self._next.done():
            self._next = asyncio.create_task(self._take())
        return await asyncio.shield(self._next)

    async def _take(self) -> Groups:
        if self._running and not self._running.done():
            await asyncio.wait([self._running])
        self._running, self._next = self._next, None
        groups: Groups = {}
        pause_at = time.monotonic() + STEP_S
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                for tag in self._tags_of(pid):
                    groups.setdefault(tag, []).append(pid)
            if time.monotonic() >= pause_at:
                await asyncio.sleep(0)
                pause_at = time.monotonic() + STEP_S
        return groups
