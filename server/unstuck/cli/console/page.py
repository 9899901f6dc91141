"""A full-screen page of lines, of which only the rows that changed are drawn again."""

from __future__ import annotations

from collections.abc import Sequence

from unstuck.cli.console.console import terminal_size, write
from unstuck.cli.drawing.lines import Line

# Pastes are bracketed so that their letters are not taken for commands.
_OPEN = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[2J"


class Page:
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
