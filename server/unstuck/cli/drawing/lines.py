"""Styled lines. Text is made printable as it enters one, so only a style can become an escape."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from unstuck.cli.printing import printable

_WIDEST_COLUMN = 40


class Style(StrEnum):
    """SGR parameters. The eight basic colours follow the user's own theme."""

    PLAIN = "0"
    BOLD = "1"
    DIM = "2"
    RED = "31"
    GREEN = "32"
    YELLOW = "33"
    BLUE = "34"
    MAGENTA = "35"
    CYAN = "36"
    BAR = "7"
    BAR_RED = "7;31"
    BAR_GREEN = "7;32"
    BAR_YELLOW = "7;33"


class Line:
    def __init__(self, text: str = "", style: Style = Style.PLAIN) -> None:
        self._pieces = [(printable(text), style)] if text else []

    def __add__(self, other: Line | str) -> Line:
        return _line_of(self._pieces + (Line(other) if isinstance(other, str) else other)._pieces)

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def __str__(self) -> str:
        return "".join([text for text, _ in self._pieces])

    @property
    def pieces(self) -> Sequence[tuple[str, Style]]:
        return self._pieces

    @property
    def width(self) -> int:
        return width_of(str(self))

    def clipped(self, width: int) -> Line:
        """Cut the line to `width`, with an ellipsis if something is missing."""
        if self.width <= width:
            return self
        head, tail = self._split(width - 1)
        return head + Line("…", tail._pieces[0][1]) if width > 0 else Line()

    def fitted(self, width: int, filler: str = " ", style: Style = Style.PLAIN) -> Line:
        line = self.clipped(width)
        return line + Line(filler * (width - line.width), style)

    def wrapped(self, width: int, most: int | None = None) -> list[Line]:
        """Breaks after a space where it can. Nothing is dropped, unless `most` rows are too few."""
        lines: list[Line] = []
        rest, width = self, max(width, 2)
        while True:
            head, tail = rest._split(width)
            if not tail:
                return [*lines, head]
            if len(lines) + 1 == most:
                return [*lines, rest.clipped(width)]
            words, space, _ = str(head).rpartition(" ")
            line, rest = rest._split(width_of(words + space)) if words.strip() else (head, tail)
            lines.append(line)

    def hanging(self, width: int) -> list[Line]:
        """Like `wrapped`, with the later rows indented a little more than the first."""
        if self.width <= width:
            return [self]
        first, text = self.wrapped(width, 2)[0], str(self)
        indent = Line(" " * min(len(text) - len(text.lstrip()) + 2, width // 2))
        rest = self._split(first.width)[1].wrapped(width - indent.width)
        return [first, *(indent + row for row in rest)]

    def styled(self) -> str:
        if os.environ.get("NO_COLOR"):
            return "".join(
                f"\x1b[7m{text}\x1b[m" if style.startswith(Style.BAR) else text
                for text, style in self._pieces
            )
        return "".join(
            text if style is Style.PLAIN else f"\x1b[{style}m{text}\x1b[m"
            for text, style in self._pieces
        )

    def _split(self, width: int) -> tuple[Line, Line]:
        for index, (text, style) in enumerate(self._pieces):
            for offset, character in enumerate(text):
                width -= width_of(character)
                if width < 0:
                    head = [*self._pieces[:index], (text[:offset], style)]
                    tail = [(text[offset:], style), *self._pieces[index + 1 :]]
                    return _line_of(head), _line_of(tail)
        return self, Line()


def spread(left: Line, right: Line, width: int) -> Line:
    """A line with text at both ends. The right part goes if it would take over half of it."""
    if left.width + right.width > width and right.width > width // 2:
        right = Line()
    return left.fitted(width - right.width) + right


def joined(separator: Line | str, parts: Iterable[Line]) -> Line:
    between = (Line() + separator).pieces
    pieces = [piece for part in parts if part for piece in (*between, *part.pieces)]
    return _line_of(pieces[len(between) :])


def table(rows: Sequence[Sequence[Line]]) -> list[Line]:
    """Align the cells in columns. The last column is neither padded nor cut."""
    widths = [max(cell.width for cell in column) for column in zip(*rows, strict=True)][:-1]
    return [
        joined(
            "  ",
            [
                cell + " " * (min(width, _WIDEST_COLUMN) - cell.width)
                for cell, width in zip(row, widths, strict=False)
            ]
            + [row[-1]],
        )
        for row in rows
    ]


def without_columns(
    rows: Sequence[Sequence[Line]], spare: Sequence[str], width: int
) -> Sequence[Sequence[Line]]:
    """Drops the columns with these titles, in turn, until all but the last fit in `width`."""
    for title in spare:
        if max(row.width for row in table([[*row[:-1], Line()] for row in rows])) <= width:
            break
        at = [str(cell) for cell in rows[0]].index(title)
        rows = [[*row[:at], *row[at + 1 :]] for row in rows]
    return rows


def heading(*titles: str) -> list[Line]:
    return [Line(title, Style.BOLD) for title in titles]


def key_hints(hints: Mapping[str, str], width: int) -> list[Line]:
    rows = [Line()]
    for key, what in hints.items():
        hint = Line(f" {key} ", Style.BOLD) + Line(f"{what} ", Style.DIM)
        if rows[-1].width + hint.width > width:
            rows.append(Line())
        rows[-1] += hint
    return rows


def clipped_to_terminal(lines: Iterable[Line]) -> Iterable[Line]:
    """Cut the lines to the terminal's width. A pipe gets every line whole."""
    width = terminal_width()
    return [line.clipped(width) for line in lines] if width else lines


def wrapped_to_terminal(lines: Iterable[Line]) -> Iterable[Line]:
    """Wrap the lines to the terminal's width. A pipe gets every line whole."""
    width = terminal_width()
    return [row for line in lines for row in line.hanging(width)] if width else lines


def terminal_width() -> int:
    """0 for a pipe."""
    return os.get_terminal_size().columns if sys.stdout.isatty() else 0


def print_lines(lines: Iterable[Line]) -> None:
    coloured = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    for line in lines:
        print((line.styled() if coloured else str(line)).rstrip())


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    # Imported late, since it would add 50% to a command's startup time.
    from wcwidth import wcwidth

    return sum(max(0, wcwidth(character)) for character in text)


def _line_of(pieces: Iterable[tuple[str, Style]]) -> Line:
    line = Line()
    line._pieces = [piece for piece in pieces if piece[0]]
    return line
