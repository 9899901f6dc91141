"""pyte's screen on rows of text: drawing, erasing and scrolling."""

from __future__ import annotations

from collections import deque
from typing import Any

from pyte.modes import DECAWM, IRM

from unstuck.terminal.layout import REMEMBERED_LENGTH, lay_out, lay_out_again
from unstuck.terminal.moves import Moves
from unstuck.terminal.row import EMPTY, FILLER, Row, blank
from unstuck.terminal.style import BACKGROUND

_ASCII = "".join(map(chr, range(0x80)))
# Designator: a translation table, empty where there is nothing to translate.
CHARSETS = {
    "B": "",
    "0": _ASCII[:0x60] + "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·\x7f",
    "A": _ASCII.replace("#", "£"),
}


class Grid(Moves):
    def __init__(self, columns: int, lines: int, scrollback: int) -> None:
        self.scrollback = scrollback
        self.scrolled = 0
        super().__init__(columns, lines)

    def reset(self) -> None:
        super().reset()
        self.rows = [EMPTY] * self.lines
        self.history: deque[Row] = deque(maxlen=self.scrollback)
        self.pen = 0
        self.g0_charset = self.g1_charset = ""

    def blank_row(self) -> Row:
        return blank(self.columns, self.pen & BACKGROUND) if self.pen else EMPTY

    # Drawing

    def define_charset(self, code: str, mode: str) -> None:
        if mode == "(":
            self.g0_charset = CHARSETS.get(code, "")
        else:
            self.g1_charset = CHARSETS.get(code, "")

    def draw(self, data: str) -> None:
        """Draw text, which may have SGR sequences in it."""
        lay = lay_out_again if len(data) <= REMEMBERED_LENGTH else lay_out
        charset = self.g1_charset if self.charset else self.g0_charset
        marks, run, self.pen = lay(data, self.pen, charset)
        if marks:
            self._join(marks)
        cursor, length = self.cursor, len(run.cells)
        if cursor.x + length > self.columns:
            self._put_wrapping(run)
        elif not cursor.x and length and self.rows[cursor.y] is EMPTY:
            self.rows[cursor.y] = run
            cursor.x = length
        elif length:
            self._put(run)

    def change_pen(self, keep: int, add: int) -> None:
        self.pen = self.pen & keep | add

    def repeat(self, count: int = 0) -> None:
        """Repeat the character before the cursor, for one row's width at most."""
        before = self.rows[self.cursor.y].cells[: self.cursor.x].rstrip(FILLER)
        self.draw(before[-1:] * min(count or 1, self.columns))

    def alignment_display(self) -> None:
        self.rows = [lay_out("E" * self.columns, self.pen)[1]] * self.lines
        self.cursor_position()

    # Erasing and editing

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        x, y = self.cursor.x, self.cursor.y
        if how == 2 or (how == 0 and x == 0):
            self.rows[y] = self.blank_row()
        elif how == 0:
            self._erase(x, self.columns)
        elif how == 1:
            self._erase(0, x + 1)

    def erase_lines_upward(self, count: int) -> None:
        """Erase a row and move up, `count` times: how Ink starts each frame."""
        start = self.cursor.y
        self.cursor_up(count)
        first = max(self.cursor.y, start - count + 1)
        self.rows[first : start + 1] = [self.blank_row()] * (start + 1 - first)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        y = self.cursor.y
        if how == 0:
            self.erase_in_line(0)
            self.rows[y + 1 :] = [self.blank_row()] * (self.lines - y - 1)
        elif how == 1:
            self.erase_in_line(1)
            self.rows[: y + 1] = [*[self.blank_row()] * y, self.rows[y].with_continues(False)]
        elif how == 2:
            self.rows = [self.blank_row()] * self.lines
        elif how == 3:
            self.history.clear()

    def erase_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._erase(self.cursor.x, self.cursor.x + (count or 1))

    def insert_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        x, y = self.cursor.x, self.cursor.y
        count = min(count or 1, self.columns - x)
        self.rows[y] = self.rows[y].with_gap(x, count, self.columns, self.pen & BACKGROUND)

    def delete_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        x, y = self.cursor.x, self.cursor.y
        count = min(count or 1, self.columns - x)
        self.rows[y] = self.rows[y].without(x, count, self.columns, self.pen & BACKGROUND)

    def insert_lines(self, count: int | None = None) -> None:
        self._shift_from_cursor(-(count or 1))

    def delete_lines(self, count: int | None = None) -> None:
        self._shift_from_cursor(count or 1)

    # Scrolling

    def scroll_up(self, count: int = 0) -> None:
        top, bottom = self.region()
        if top == 0:
            self.scrolled += min(count or 1, bottom + 1)
        self._shift(top, bottom, count or 1, self.blank_row())

    def scroll_down(self, count: int = 0) -> None:
        # xterm.js gives these rows no background, unlike those of any other scroll.
        self._shift(*self.region(), -(count or 1), EMPTY)

    def index(self) -> None:
        top, bottom = self.region()
        if self.cursor.y != bottom:
            self.cursor_down()
            return
        self.ensure_hbounds()
        gone = self.rows.pop(top)
        self.rows.insert(bottom, self.blank_row())
        if top == 0:
            self.history.append(gone)
            self.scrolled += 1

    def reverse_index(self) -> None:
        if self.cursor.y == self.region()[0]:
            self.ensure_hbounds()
            self._shift(*self.region(), -1, self.blank_row())
        else:
            self.cursor_up()

    def linefeed(self) -> None:
        y = self.cursor.y
        super().linefeed()
        if self.cursor.y != y:
            self._set_continues(False)

    def next_line(self) -> None:
        self.carriage_return()
        self.index()

    def new_line(self) -> None:
        """CR LF, in one quick step."""
        cursor = self.cursor
        cursor.x = 0
        if self.margins or cursor.y == self.lines - 1:
            self.linefeed()
            return
        cursor.y += 1
        if self.rows[cursor.y].continues:
            self._set_continues(False)

    def _put_wrapping(self, run: Row) -> None:
        cursor, length, start = self.cursor, len(run.cells), 0
        while length - start > self.columns - cursor.x:
            end = start + self.columns - cursor.x
            if run.cells[end] == FILLER:
                end -= 1
            if end > start:
                self._put(run.part(start, end))
            start = self._overflow(run, end)
        if start < length:
            self._put(run.part(start, length) if start else run)

    def _overflow(self, run: Row, start: int) -> int:
        """Make room for a character that doesn't fit. Return where in `run` to go on."""
        cursor = self.cursor
        wide = run.cells[start + 1 : start + 2] == FILLER
        if DECAWM not in self.mode or (wide and self.columns == 1):
            if wide:
                # The character is lost, but its marks stay, as if they came in a later read.
                self._join(run.part(start, start + 1).text_before(1)[1:])
                return start + 2
            cursor.x -= 1
            return start
        # What is blanked takes the background of this character, and not of the run's last.
        pen, self.pen = self.pen, run.style_at(start)
        self._erase(cursor.x, self.columns)
        self.next_line()
        self.pen = pen
        self._set_continues(True)
        return start

    def _put(self, run: Row) -> None:
        x, y = self.cursor.x, self.cursor.y
        row = self.rows[y]
        if IRM in self.mode:
            row = row.with_gap(x, len(run.cells), self.columns, 0)
        self.rows[y] = row.overwritten(x, run)
        self.cursor.x += len(run.cells)

    def _join(self, marks: str) -> None:
        if marks and self.cursor.x:
            self.rows[self.cursor.y] = self.rows[self.cursor.y].with_marks(self.cursor.x - 1, marks)

    def _erase(self, start: int, end: int) -> None:
        if start < self.columns:
            row = self.rows[self.cursor.y]
            end = min(end, self.columns)
            self.rows[self.cursor.y] = row.erased(start, end, self.pen & BACKGROUND)

    def _set_continues(self, continues: bool) -> None:
        self.rows[self.cursor.y] = self.rows[self.cursor.y].with_continues(continues)

    def _shift_from_cursor(self, count: int) -> None:
        top, bottom = self.region()
        self.ensure_hbounds()
        if top <= self.cursor.y <= bottom:
            self._shift(self.cursor.y, bottom, count, self.blank_row())
            self.carriage_return()

    def _shift(self, top: int, bottom: int, count: int, new: Row) -> None:
        """Move the rows from `top` to `bottom` up by `count`, or down if it is negative."""
        rows = self.rows[top : bottom + 1]
        blanks = [new] * min(abs(count), len(rows))
        self.rows[top : bottom + 1] = rows[count:] + blanks if count > 0 else blanks + rows[:count]
