"""One agent's time, in milliseconds. It moves only when it is set.

The core has no timer objects. Code calls `reached(moment)`, which schedules a wake-up if that
moment is still to come. So no code can test a deadline and forget to set a timer for it.
"""

from __future__ import annotations

import math

PAUSE_MS = 2000
"""A wake-up that comes this late means that the machine slept, or that the server was stopped."""
GRID_MS = 400
"""What can wait is done on these beats. Agents that wake together cost far less than apart."""


class Clock:
    def __init__(self, steady: int, epoch: int) -> None:
        self.now = 0
        self.epoch = epoch
        self._origin = steady
        self._wake_at: int | None = None

    @property
    def deadline(self) -> int | None:
        """When the core next needs to run, on the caller's steady clock."""
        return None if self._wake_at is None else self._wake_at + self._origin

    @property
    def is_due(self) -> bool:
        return self._wake_at is not None and self._wake_at <= self.now

    def set(self, steady: int, epoch: int) -> None:
        """A pause doesn't count as time: nothing could have been seen or answered during it."""
        now = steady - self._origin
        if now < self.now or (self._wake_at is not None and now > self._wake_at + PAUSE_MS):
            self._origin = steady - self.now
        else:
            self.now = now
        self.epoch = epoch

    def stop_short(self, epoch: int) -> None:
        """Move to just before the next deadline, to handle input that was sent before it."""
        if self._wake_at is not None:
            self.now = max(self.now, self._wake_at - 1)
        self.epoch = epoch

    def reached(self, moment: float) -> bool:
        if moment <= self.now:
            return True
        self.wake(moment)
        return False

    def reached_epoch(self, epoch: float) -> bool:
        """The wall clock can jump, so a long wait for it is checked on the way."""
        return self.reached(self.now + min(epoch - self.epoch, 30_000))

    def on_grid(self, moment: float, step: int = GRID_MS) -> float:
        """The first beat from `moment` on. Every agent's clock has the same beats."""
        return moment + -(moment + self._origin) % step

    def wake(self, moment: float | None) -> None:
        if moment is not None and (self._wake_at is None or moment < self._wake_at):
            self._wake_at = max(self.now, math.ceil(moment))

    def forget_wake_ups(self) -> None:
        self._wake_at = None

    def to_epoch(self, moment: float) -> int:
        return round(self.epoch + moment - self.now)
