"""Reads the PTYs of busy programs together, since waking up costs more than reading.

After a tick that finds nothing there is no timer, and the next write is read at once.
"""

from __future__ import annotations

import asyncio
import selectors
from collections.abc import Callable

from unstuck.core.clock import GRID_MS

TICK_S = 0.025
LEAD_S = 0.02
"""Ticks come this long before the clock's beats, so that a reading finds its screen at rest."""


class Tick:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._selector = selectors.DefaultSelector()
        self._before_the_beat: list[Callable[[], None]] = []
        self._wait_for_output()

    def add_reader(self, descriptor: int, on_readable: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, on_readable)

    def remove_reader(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def call_before_the_beat(self, callback: Callable[[], None]) -> None:
        if not self._before_the_beat:
            self._loop.call_at(self._next(GRID_MS / 1000), self._prepare_beat)
        self._before_the_beat.append(callback)

    def _next(self, period: float) -> float:
        return ((self._loop.time() + LEAD_S) // period + 1) * period - LEAD_S

    def _wait_for_output(self) -> None:
        self._loop.add_reader(self._selector, self._start)

    def _start(self) -> None:
        self._loop.remove_reader(self._selector)
        self._tick()

    def _tick(self) -> None:
        if ready := self._selector.select(0):
            self._loop.call_at(self._next(TICK_S), self._tick)
        else:
            self._wait_for_output()
        self._call_each([key.data for key, _ in ready])

    def _prepare_beat(self) -> None:
        callbacks, self._before_the_beat = self._before_the_beat, []
        self._call_each(callbacks)

    def _call_each(self, callbacks: list[Callable[[], None]]) -> None:
        for callback in callbacks:
            try:
                callback()
            except Exception as error:
                self._loop.call_exception_handler({"message": "a read failed", "exception": error})
