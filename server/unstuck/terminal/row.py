"""A row of cells, stored as text with attributes. Rows never change, so they are shared freely.

`cells` has one character a column, as far as the row was written; `FILLER` stands for the right
half of a wide character. `attributes` has one integer a column: the style, and above it any
combining marks. Columns past the end of either are blank and unstyled.
"""

from __future__ import annotations

from itertools import groupby

from attrs import define, field

from unstuck.terminal.style import BACKGROUND, STYLE, STYLE_BITS

FILLER = "\0"
MARKS_PER_CELL = 8
_MARK_BITS = 21


@define(weakref_slot=False)
class Row:
    cells: str = ""
    attributes: tuple[int, ...] = ()
    continues: bool = False
    """The row above wrapped into this one."""
    _text: str | None = field(default=None, init=False, eq=False, repr=False)

    def text(self) -> str:
        if self._text is None:
            self._text = self.text_before(len(self.cells)).rstrip(" ")
        return self._text

    def text_before(self, column: int) -> str:
        cells = self.cells[:column].ljust(column)
        if self.attributes and max(self.attributes) > STYLE:
            cells = "".join(map(_with_marks, cells, _padded(self.attributes, column)))
        return cells.replace(FILLER, "")

    def runs(self) -> list[tuple[str, int]]:
        """The written cells, as pieces of text with one style each."""
        runs: list[tuple[str, int]] = []
        start = 0
        for attribute, equal in groupby(_padded(self.attributes, len(self.cells))):
            end = start + len(list(equal))
            text, style = self.cells[start:end], attribute & STYLE
            if attribute != style:
                text = "".join(_with_marks(character, attribute) for character in text)
            if runs and runs[-1][1] == style:
                text = runs.pop()[0] + text
            runs.append((text.replace(FILLER, ""), style))
            start = end
        return runs

    def style_at(self, column: int) -> int:
        return self.attributes[column] & STYLE if column < len(self.attributes) else 0

    def part(self, start: int, end: int) -> Row:
        return Row(self.cells[start:end], self.attributes[start:end])

    def wrapped(self, width: int) -> list[Row]:
        """Break into rows of at most `width` columns, which must be two or more."""
        rows: list[Row] = []
        start = 0
        while start < len(self.cells) or not rows:
            end = start + width
            if self.cells[end : end + 1] == FILLER:
                end -= 1
            rows.append(Row(self.cells[start:end], self.attributes[start:end], bool(rows)))
            start = end
        return rows

    def with_continues(self, continues: bool) -> Row:
        return self if continues == self.continues else Row(self.cells, self.attributes, continues)

    def overwritten(self, column: int, new: Row) -> Row:
        end = column + len(new.cells)
        old = self
        if FILLER in old.cells:
            old = old.split_at(column, new.style_at(0) & BACKGROUND)
            old = old.split_at(end, new.style_at(end - column - 1) & BACKGROUND)
        cells = old.cells[:column].ljust(column) + new.cells + old.cells[end:]
        attributes = old.attributes
        if len(attributes) > end:
            middle = _padded(new.attributes, end - column)
            attributes = attributes[:column] + middle + attributes[end:]
        elif new.attributes:
            attributes = _padded(attributes, column) + new.attributes
        else:
            attributes = attributes[:column]
        return Row(cells, attributes, self.continues)

    def erased(self, start: int, end: int, style: int) -> Row:
        row = self.overwritten(
            start, Row(" " * (end - start), blank(end - start, style).attributes)
        )
        if end < len(self.cells):
            return row
        return Row(row.cells[: min(start, len(self.cells))], row.attributes, self.continues)

    def cut(self, width: int, style: int = 0) -> Row:
        row = self.split_at(width, style)
        return Row(row.cells[:width], row.attributes[:width], self.continues)

    def with_gap(self, column: int, count: int, width: int, style: int) -> Row:
        """Insert blanks, losing what they push past `width`."""
        row = self.split_at(column, style)
        cells = row.cells
        if column < len(cells):
            cells = cells[:column] + " " * count + cells[column:]
        attributes = row.attributes
        if style or column < len(attributes):
            attributes = _padded(attributes, column) + (style,) * count + attributes[column:]
        return Row(cells, attributes, self.continues).cut(width, style)

    def without(self, column: int, count: int, width: int, style: int) -> Row:
        """Delete cells, and let blanks in from the right."""
        end = column + count
        row = self.split_at(column, style).split_at(end, style)
        attributes = row.attributes[:column] + row.attributes[end:]
        if style:
            attributes = _padded(attributes, width - count) + (style,) * count
        return Row(row.cells[:column] + row.cells[end:], attributes, self.continues)

    def with_marks(self, column: int, marks: str) -> Row:
        """Join zero-width characters to the character that covers `column`."""
        if self.cells[column : column + 1] == FILLER:
            column -= 1
        attributes = list(_padded(self.attributes, max(column + 1, len(self.attributes))))
        attributes[column] = add_marks(attributes[column], marks)
        return Row(self.cells.ljust(column + 1), tuple(attributes), self.continues)

    def split_at(self, column: int, style: int) -> Row:
        """Blank the wide character, if any, that lies on both sides of the start of `column`."""
        if self.cells[column : column + 1] != FILLER:
            return self
        before, after = column - 1, column + 1
        return Row(
            self.cells[:before] + "  " + self.cells[after:],
            (*_padded(self.attributes, before), style, style, *self.attributes[after:]),
            self.continues,
        )


EMPTY = Row()


def blank(width: int, style: int) -> Row:
    return Row("", (style,) * width) if style else EMPTY


def add_marks(attribute: int, marks: str) -> int:
    held = len(_with_marks("", attribute))
    for place, mark in enumerate(marks[: MARKS_PER_CELL - held], held):
        attribute |= ord(mark) << STYLE_BITS + place * _MARK_BITS
    return attribute


def _with_marks(character: str, attribute: int) -> str:
    marks = attribute >> STYLE_BITS
    while marks:
        marks, code = divmod(marks, 1 << _MARK_BITS)
        character += chr(code)
    return character


def _padded(attributes: tuple[int, ...], length: int) -> tuple[int, ...]:
    return attributes[:length] + (0,) * (length - len(attributes))
