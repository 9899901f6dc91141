"""Limits the automatic answers to a question that keeps coming back, even between others."""

from __future__ import annotations

from unstuck.core.clock import Clock
from unstuck.detect.reading import Dialog

MOST_ON_A_LINE = 25
MOST_IN_A_DIALOG = 100
"""Higher, since an agent may well edit one file many times in a turn."""
RESET_MS = 60_000
"""A question's count is reset after this long, since real work was done in between."""


class Repeats:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._answers: dict[str, tuple[int, float]] = {}
        """By identity: how many automatic answers it has had, and when the last was."""

    def count(self, dialog: Dialog) -> None:
        self._answers[dialog.identity] = (self._so_far(dialog) + 1, self._clock.now)

    def clear(self) -> None:
        self._answers.clear()

    def why_to_stop(self, dialog: Dialog) -> str | None:
        most = MOST_ON_A_LINE if dialog.on_a_line else MOST_IN_A_DIALOG
        return (
            f"It asks the same again after {most} answers" if self._so_far(dialog) >= most else None
        )

    def _so_far(self, dialog: Dialog) -> int:
        oldest = self._clock.now - RESET_MS
        self._answers = {key: each for key, each in self._answers.items() if each[1] >= oldest}
        return self._answers.get(dialog.identity, (0, 0))[0]
