"""A page on which a long plan, diff or answer is read."""

from __future__ import annotations

from collections.abc import Sequence

from unstuck.cli.console.keys import Key
from unstuck.cli.console.widgets import Page
from unstuck.cli.drawing.lines import Line, Style, key_hints, spread

_HINTS = {"q": "back", "↑↓": "line", "Space b": "page", "g G": "top, end"}
_CLOSING = ("q", "v", "?", "esc", "ctrl+c")


class Reader:
    def __init__(self, title: str, lines: Sequence[Line]) -> None:
        self._title, self._height = title, 1
        self.hints: dict[str, str] = {}
        self.show(lines)

    def show(self, lines: Sequence[Line]) -> None:
        self._lines, self._top = lines, 0
        self._wrapped: tuple[int, list[Line]] = (0, [])

    def press(self, key: Key) -> bool:
        """False once the page is closed."""
        page, everything = self._height, len(self._wrapped[1])
        steps = {"up": -1, "k": -1, "down": 1, "j": 1, "space": page, "b": -page}
        steps |= {"g": -everything, "G": everything, "\x1b[5~": -page, "\x1b[6~": page}
        self._top += steps.get(key.name or key.text, 0)
        return key.name not in _CLOSING

    def draw(self, page: Page) -> None:
        if self._wrapped[0] != page.cols:
            rows = [row for line in self._lines for row in line.hanging(page.cols)]
            self._wrapped = (page.cols, rows)
        rows, self._height = self._wrapped[1], max(page.rows - 2, 1)
        self._top = max(0, min(self._top, len(rows) - self._height))
        end = min(self._top + self._height, len(rows))
        place = Line(f"{self._top + 1}-{end} of {len(rows)} ", Style.DIM)
        header = spread(Line(f" {self._title}", Style.BOLD), place, page.cols)
        page.draw([header, *rows[self._top : end]], key_hints(self.hints | _HINTS, page.cols)[:1])
