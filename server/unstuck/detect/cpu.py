"""Tells from CPU time whether an agent's processes are at work behind an unchanging screen."""

from __future__ import annotations

from unstuck.core.context import Context

BUSY_SHARE = 0.02
"""Of one core. An idle server's timers stay under it."""
CLOCK_TICK_SECONDS = 0.01
SHORTEST_INTERVAL_MS = 50


class CpuMonitor:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._sampled_at: float | None = None
        self._seconds: float | None = None

    def is_busy(self, every_ms: float) -> bool:
        """True only at the moment of a sample that shows work since the one before."""
        clock, every_ms = self._context.clock, max(every_ms, SHORTEST_INTERVAL_MS)
        if self._sampled_at is not None and (
            self._seconds is None or not clock.reached(self._sampled_at + every_ms)
        ):
            return False
        clock.wake(clock.now + every_ms)
        return self.sample()

    def sample(self) -> bool:
        clock, last_at, last = self._context.clock, self._sampled_at, self._seconds
        self._sampled_at, self._seconds = clock.now, self._context.host.pty.work_seconds()
        if last_at is None or last is None or self._seconds is None:
            return False
        enough = max(1.5 * CLOCK_TICK_SECONDS, BUSY_SHARE * (clock.now - last_at) / 1000)
        return self._seconds - last >= enough

    def rest(self) -> None:
        self._sampled_at = None
