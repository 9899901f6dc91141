"""What the full-screen commands and `run` share: a page, a passing note and a confirming key."""

from __future__ import annotations

import time
from collections.abc import Sequence

from unstuck.cli.console.console import Console, terminal_size, write
from unstuck.cli.console.keys import Key
from unstuck.cli.drawing.lines import Line

CONFIRM_SECONDS = 5.0
# Pastes are bracketed so that their letters are not taken for commands.
_OPEN = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[2J"


class SecondPress:
    """Asks for a key twice before something that can't be taken back."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._target: object = None
        self._deadline = 0.0

    def confirms(self, key: Key, target: object) -> bool:
        """The first press must be recent and for the same target. A key held down is one press."""
        second = target == self._target and time.monotonic() < self._deadline
        if second and not self._console.skip_repeats(key):
            self.forget()
            return True
        self._target, self._deadline = target, time.monotonic() + CONFIRM_SECONDS
        return False

    def forget(self) -> None:
        self._target = None


class Note:
    """A short message that disappears after a few seconds."""

    def __init__(self) -> None:
        self._text = ""
        self._deadline = 0.0

    def say(self, text: str) -> None:
        self._text, self._deadline = text, time.monotonic() + CONFIRM_SECONDS

    def __str__(self) -> str:
        return self._text if time.monotonic() < self._deadline else ""


class Page:
    """A full-screen page of lines, of which only the rows that changed are drawn again."""

    def __init__(self) -> None:
        self.cols, self.rows = terminal_size()
        self._drawn: dict[int, str] = {}
        write(_OPEN)

    def draw(self, body: Sequence[Line], footer: Sequence[Line]) -> None:
        room = max(self.rows - len(footer), 0)
        lines = [*body[:room], *[Line()] * (room - len(body)), *footer][: self.rows]
        wanted = {row: line.clipped(self.cols).styled() for row, line in enumerate(lines, 1)}
        changes = "".join(
            f"\x1b[{row}H\x1b[K{text}"
            for row, text in wanted.items()
            if self._drawn.get(row) != text
        )
        if changes:
            write(f"\x1b[?2026h{changes}\x1b[?2026l")
        self._drawn = wanted
