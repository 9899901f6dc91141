"""Groups all processes of the machine without holding up the event loop."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable

import psutil

from unstuck.process.pacing import Pacer

Groups = dict[int | str, list[int]]
_Pass = asyncio.Task[tuple[Groups, Pacer]]


class Census:
    """Callers who ask together share one pass. None gets a pass that began before it asked."""

    def __init__(self, tags_of: Callable[[int], Iterable[int | str]]) -> None:
        self._tags_of = tags_of
        self._next: _Pass | None = None
        self._running: _Pass | None = None
        os.register_at_fork(after_in_child=self._forget)

    async def take(self) -> Groups:
        """The pids that have each tag. Raises OSError if processes can't be listed."""
        if self._next is None or self._next.done():
            self._next = asyncio.create_task(self._take())
        groups, pacer = await asyncio.shield(self._next)
        # Without this wait, every caller would resume in the same turn of the event loop.
        await pacer.wait()
        return groups

    def _forget(self) -> None:
        """A forked child would wait for ever for a pass of its parent's loop."""
        self._next = self._running = None

    async def _take(self) -> tuple[Groups, Pacer]:
        if self._running and not self._running.done():
            await asyncio.wait([self._running])
        self._running, self._next = self._next, None
        groups: Groups = {}
        pacer = Pacer()
        for pid in psutil.pids():
            await pacer.wait()
            with contextlib.suppress(OSError, psutil.Error):
                for tag in self._tags_of(pid):
                    groups.setdefault(tag, []).append(pid)
        return groups, pacer
