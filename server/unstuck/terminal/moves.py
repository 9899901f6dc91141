"""The cursor moves that pyte lacks, gets wrong or makes slowly.

As in pyte, a cursor one past the last column means that the next character wraps. Unlike pyte's,
these moves cancel the pending wrap, and don't jump to a margin from the far side of it.
"""

from __future__ import annotations

import pyte
from pyte.modes import DECOM


class Moves(pyte.Screen):
    def region(self) -> tuple[int, int]:
        """The first and last row that scroll."""
        return self.margins or (0, self.lines - 1)

    def cursor_up(self, count: int | None = None) -> None:
        cursor = self.cursor
        top = self.margins.top if self.margins and cursor.y >= self.margins.top else 0
        cursor.y = max(cursor.y - (count or 1), top)
        if cursor.x == self.columns:
            cursor.x -= 1

    def cursor_down(self, count: int | None = None) -> None:
        cursor, margins = self.cursor, self.margins
        bottom = margins.bottom if margins and cursor.y <= margins.bottom else self.lines - 1
        cursor.y = min(cursor.y + (count or 1), bottom)
        if cursor.x == self.columns:
            cursor.x -= 1

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        x, y, bottom = (column or 1) - 1, (line or 1) - 1, self.lines - 1
        if self.margins and DECOM in self.mode:
            y, bottom = y + self.margins.top, self.margins.bottom
        self.cursor.x = x if x < self.columns else self.columns - 1
        self.cursor.y = y if y < bottom else bottom

    def ensure_hbounds(self) -> None:
        if not 0 <= self.cursor.x < self.columns:
            super().ensure_hbounds()

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def cursor_down_past_margin(self, count: int = 0) -> None:
        self.cursor.y += count or 1
        self.ensure_hbounds()
        self.ensure_vbounds()

    def tab(self) -> None:
        if self.cursor.x < self.columns:
            super().tab()
            self.ensure_hbounds()

    def tab_forward(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:
            stops = sorted(stop for stop in self.tabstops if self.cursor.x < stop < self.columns)
            self.cursor.x = next(iter(stops[(count or 1) - 1 :]), self.columns - 1)

    def tab_back(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:
            stops = sorted((stop for stop in self.tabstops if stop < self.cursor.x), reverse=True)
            self.cursor.x = next(iter(stops[(count or 1) - 1 :]), 0)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top, bottom = top or 1, min(bottom or self.lines, self.lines)
        if top < bottom:
            super().set_margins(top, bottom)
            if self.margins == (0, self.lines - 1):
                self.margins = None
