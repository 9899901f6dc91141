"""How long a program gets to read a key and to draw. Every such wait uses these few times."""

from __future__ import annotations

from unstuck.core.clock import Clock

KEY_GAP_MS = 150
"""Keys that come closer together may be taken for a paste."""
QUIET_MS = 300
"""A picture that has stood for this long is no step of a redraw."""
REST_MS = 600
"""A CLI that shows the same thing for this long has no further screen coming."""
REWRAP_MS = 1000
"""After a resize, the screen may read as anything for this long."""
REDRAW_MS = 3000
"""The longest that a redraw takes. The CLIs draw in pieces, with gaps."""
REACTION_MS = 10_000
"""The longest that a program takes to read a key and act on it."""
START_UP_MS = 60_000
"""The longest that a CLI takes to show its input box."""
PROBE_MS = 25
"""No event reports a change in a process's state, so a wait for one polls this often."""
MOST_STRETCH = 4


class Pace:
    """Measures the delay from a key to the next output, which grows on a busy machine."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._delay = 0.0
        self._keyed_at: float | None = None

    def stretched(self, ms: float) -> float:
        return ms * min(1 + self._delay / QUIET_MS, MOST_STRETCH)

    def note_key(self) -> None:
        self._keyed_at = self._clock.now

    def note_output(self) -> None:
        if self._keyed_at is not None:
            delay, self._keyed_at = self._clock.now - self._keyed_at, None
            # Much later output is not the key's. A slow spell is forgotten by halves.
            if delay <= REDRAW_MS:
                self._delay = max(delay, self._delay / 2)
