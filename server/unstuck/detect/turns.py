"""Knows when a turn has ended, and whether anybody has looked since."""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.detect.reading import Reading
from unstuck.shapes import WORKING, State

ANSWER_ROWS = 8


class Turns:
    def __init__(self, context: Context) -> None:
        self.open = False
        """A turn has begun and not finished. An error or a crash leaves it open."""
        self.finished = 0
        self.answer: str | None = None
        """The end of the last answer, until somebody looks."""
        self._context = context
        self._expected = False
        self._interrupted = False
        self._resting_since: float | None = None
        self._content: tuple[str, ...] = ()
        self._content_before: tuple[str, ...] = ()

    def update(self, state: State, reading: Reading, *, asked: bool) -> None:
        self._content = reading.content
        # A turn can be shorter than the hysteresis, so after a message the screen is believed.
        if state in WORKING or (self._expected and (asked or reading.state in WORKING)):
            self.open = True
        if reading.state in WORKING or asked:
            self.answer = None
        at_rest = reading.input_box and reading.state is State.WAITING and not asked
        if not (self.open and at_rest):
            self._resting_since = None
            return
        clock = self._context.clock
        if self._resting_since is None:
            self._resting_since = clock.now
        rested = clock.reached(self._resting_since + self._context.settings.hysteresis_ms)
        if rested and state in (State.WAITING, State.IDLE):
            self._finish(reading)

    def note_message(self) -> None:
        """A message has been taken."""
        self.open, self._interrupted, self._resting_since = True, False, None

    def note_keys(self, keys: str) -> None:
        self.answer = None
        if "\r" in keys:
            self._expected, self._interrupted = True, False
            self._content_before = self._content
        elif keys in ("\x1b", "\x03"):
            self._interrupted = self.open

    def note_seen(self) -> None:
        self.answer = None

    def note_restart(self) -> None:
        self.open = self._expected = self._interrupted = False
        self.answer = None

    def _finish(self, reading: Reading) -> None:
        if not self._interrupted:
            self.answer = "\n".join(_added(self._content_before, reading.content)[-ANSWER_ROWS:])
            self.finished += 1
        self.open = self._expected = self._interrupted = False


def _added(before: tuple[str, ...], after: tuple[str, ...]) -> list[str]:
    """The rows of `after` that follow whatever is left of `before` at its top."""
    old, new = ([row for row in rows if row.strip()] for rows in (before, after))
    kept = next(size for size in range(len(old), -1, -1) if old[len(old) - size :] == new[:size])
    return new[kept:] or new
