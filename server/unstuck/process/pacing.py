"""Spreads a burst of small jobs over several turns of the event loop."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator

STEP_S = 0.005


class Pacer:
    """`sent` and `handled` count the calls of `wait`, so that deadlines can wait for those jobs."""

    def __init__(self) -> None:
        self.sent = self.handled = 0
        self._until: float | None = None

    async def wait(self) -> None:
        """Returns at once, unless this turn's time is used up."""
        self.sent += 1
        try:
            while not self._has_time():
                await asyncio.sleep(0)
        finally:
            self.handled += 1

    def run(self, jobs: Iterator[Callable[[], None]]) -> None:
        """Runs as many jobs as there is time for, and the rest in later turns of the loop."""
        while self._has_time():
            if (job := next(jobs, None)) is None:
                return
            job()
        asyncio.get_running_loop().call_soon(self.run, jobs)

    def _has_time(self) -> bool:
        if self._until is None:
            self._until = time.monotonic() + STEP_S
            asyncio.get_running_loop().call_soon(setattr, self, "_until", None)
            return True
        return time.monotonic() < self._until
