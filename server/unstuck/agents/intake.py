"""Makes an agent's deadline wait for what clients have already sent.

The event loop runs a timer that is due before the requests that piled up while the server was busy
or stopped. One of those may be a denial of the key that the timer would send.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Protocol

ROUNDS = 3
"""How often to catch up. Without a limit, a client that never pauses would stall every agent."""
FOLLOW_UP_S = 0.25
"""After a delay, a command such as `deny` gets this long between its look-up and its request."""


class Source(Protocol):
    """How much clients have sent, and how much of it is handled, in any one unit."""

    @property
    def sent(self) -> int: ...

    @property
    def handled(self) -> int: ...


class Intake:
    def __init__(self) -> None:
        self.sources: set[Source] = set()
        self._waiting: list[Callable[[], None]] = []
        self._catching_up: asyncio.Task[None] | None = None

    @property
    def is_behind(self) -> bool:
        return any(source.handled < source.sent for source in self.sources)

    def when_caught_up(self, callback: Callable[[], None], *, delayed: bool) -> None:
        self._waiting.append(callback)
        if self._catching_up is None:
            self._catching_up = asyncio.create_task(self._catch_up(FOLLOW_UP_S if delayed else 0))

    async def _catch_up(self, follow_up_s: float) -> None:
        await self._handle_pending()
        await asyncio.sleep(follow_up_s)
        for _ in range(ROUNDS):
            await self._handle_pending()
        waiting, self._waiting, self._catching_up = self._waiting, [], None
        for callback in waiting:
            callback()

    async def _handle_pending(self) -> None:
        for source, mark in [(each, each.sent) for each in self.sources]:
            while source in self.sources and source.handled < min(mark, source.sent):
                await asyncio.sleep(0)


def after_tasks_begin(callback: Callable[[], None]) -> None:
    """Two turns of the loop: one starts a handler's task, and the next a task that it starts."""
    loop = asyncio.get_running_loop()
    loop.call_soon(loop.call_soon, callback)
