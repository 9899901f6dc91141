"""Changes a screen's size as xterm.js does, wrapping long lines again."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from unstuck.terminal.row import EMPTY, FILLER, Row
from unstuck.terminal.screen import Screen


def resize(screen: Screen, columns: int, lines: int) -> None:
    if (columns, lines) == (screen.columns, screen.lines):
        return
    cursor, kept = screen.cursor, len(screen.history)
    y = cursor.y
    cursor.y = _fit_height(screen.rows, screen.history, y, lines)
    screen.scrolled += max(y - cursor.y, 0)
    if main := screen.main:
        y = _fit_height(main.rows, main.history, min(main.saved.y, len(main.rows) - 1), lines)
        y = _fit_width(main.rows, main.history, y, screen.columns, columns)
        main.saved, main.margins = main.saved._replace(y=y), None
        screen.rows = [row.cut(columns) for row in screen.rows]
    else:
        cursor.y = _fit_width(screen.rows, screen.history, cursor.y, screen.columns, columns)
        screen.saved = screen.saved._replace(y=max(screen.saved.y + kept - len(screen.history), 0))
    screen.tabstops.update(range(max(screen.tabstops, default=0) + 8, columns, 8))
    screen.columns, screen.lines, screen.margins = columns, lines, None
    screen.ensure_hbounds()


def _fit_height(rows: list[Row], history: deque[Row], y: int, lines: int) -> int:
    """Change `rows` and `history` in place, and return the cursor's new row."""
    while len(rows) > lines:
        if y < len(rows) - 1:
            rows.pop()
        else:
            history.append(rows.pop(0))
            y -= 1
    while len(rows) < lines:
        if history and y == len(rows) - 1:
            rows.insert(0, history.pop())
            y += 1
        else:
            rows.append(EMPTY)
    return y


def _fit_width(rows: list[Row], history: deque[Row], y: int, old: int, new: int) -> int:
    """Change `rows` and `history` in place, and return the cursor's new row."""
    if old == new:
        return y
    lines, cursor = len(rows), len(history) + y
    before = [*history, *rows]
    after: list[Row] = []
    for start, end in _wrapped_lines(before):
        if start <= cursor < end:
            # The program redraws the line that it is working on.
            y = len(after) + cursor - start
            after += [row.cut(new) for row in before[start:end]]
        else:
            after += _wrapped_again(before[start:end], old, new)
    # A screen that has never scrolled uses up its empty rows before it starts to.
    while not history and len(after) > max(y + 1, lines) and not after[-1].cells:
        after.pop()
    after += [EMPTY] * (lines - len(after))
    top = min(len(after) - lines, y)
    history.clear()
    history.extend(after[:top])
    rows[:] = after[top : top + lines]
    return y - top


def _wrapped_lines(rows: list[Row]) -> Iterator[tuple[int, int]]:
    starts = [index for index, row in enumerate(rows) if not (index and row.continues)]
    return zip(starts, [*starts[1:], len(rows)], strict=True)


def _wrapped_again(rows: list[Row], old: int, new: int) -> list[Row]:
    if new == 1 or (len(rows) == 1 and len(rows[0].cells) <= new):
        return [row.cut(new) for row in rows]
    cells = ""
    attributes: list[int] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        length = len(row.cells)
        # A row is one short when a wide character didn't fit at its end.
        if following and not (length < old and following.cells[1:2] == FILLER):
            length = old
        elif following:
            length = old - 1
        cells += row.cells.ljust(length)
        attributes += row.attributes[:length] + (0,) * (length - len(row.attributes))
    line = Row(cells, tuple(attributes) if any(attributes) else ())
    return line.wrapped(new)
