"""Runs jobs in the background, one at a time and in the order in which they were asked for."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from unstuck.agents.services import Services


class JobQueue:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._one_at_a_time = asyncio.Lock()

    def add(self, job: Callable[[], Awaitable[object]]) -> None:
        async def in_turn() -> None:
            async with self._one_at_a_time:
                await job()

        self._services.in_background(in_turn())

    async def settle(self, seconds: float) -> None:
        """Wait for what has been asked for so far, but no longer than this."""
        finished = asyncio.Event()

        async def mark() -> None:
            finished.set()

        self.add(mark)
        with suppress(TimeoutError):
            await asyncio.wait_for(finished.wait(), seconds)
