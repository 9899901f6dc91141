"""Shortcuts through a flood of log lines. Each leaves the screen just as drawing them would.

Both start with the cursor in the first column, and each line that they take ends in CR LF.
"""

from __future__ import annotations

import re

from pyte.modes import DECAWM, IRM

from unstuck.terminal.grid import Grid
from unstuck.terminal.layout import SGR, cells_of
from unstuck.terminal.row import EMPTY, Row
from unstuck.terminal.style import masks

# SGR, and erasing to the end of the line, which grep and gcc send with it.
_MOVES_NOTHING = re.compile(r"\x1b\[(?:[0-9:;]*+m|K)")
_TEXT_BYTES = bytes(set(range(0x20, 0x100)) - {0x7F}) + b"\t"
_TAB_WIDTH = 8


def skip_unseen(screen: Grid, lines: list[str]) -> list[str]:
    """Pass over the lines that would scroll out of the history, and return those left to draw."""
    unseen = len(lines) - 2 * screen.lines - screen.scrollback
    if unseen <= 0 or not _scrolls_simply(screen) or not _has_default_tabs(screen):
        return lines
    skipped = "\r\n".join(lines[:unseen])
    visible = _only_text(skipped, unseen)
    if visible is None or _only_text("\r\n".join(lines[unseen:]), len(lines) - unseen) is None:
        return lines
    y = screen.cursor.y + _total_height(visible.split("\r\n"), screen.columns)
    screen.cursor.y = min(y, screen.lines - 1)
    screen.scrolled += y - screen.cursor.y
    screen.pen = _pen_after(skipped, screen.pen)
    return lines[unseen:]


def can_append(screen: Grid) -> bool:
    """Whether unstyled text would now go to an empty last row."""
    return (
        screen.cursor.y == screen.lines - 1
        and screen.rows[-1] == EMPTY
        and not (screen.pen or screen.active_charset())
        and _scrolls_simply(screen)
    )


def append(screen: Grid, lines: list[str]) -> None:
    """Scroll in lines whose characters each take one column."""
    rows, columns = screen.rows[:-1], screen.columns
    for line in lines:
        if len(line) <= columns:
            rows.append(Row(line))
        else:
            rows += Row(line).wrapped(columns)
    rows.append(EMPTY)
    gone = len(rows) - screen.lines
    screen.history.extend(rows[:gone])
    screen.rows = rows[gone:]
    screen.scrolled += gone


def _scrolls_simply(screen: Grid) -> bool:
    modes = screen.mode
    return not screen.margins and DECAWM in modes and IRM not in modes and screen.columns > 1


def _has_default_tabs(screen: Grid) -> bool:
    stops = {stop for stop in screen.tabstops if stop < screen.columns}
    return stops == set(range(_TAB_WIDTH, screen.columns, _TAB_WIDTH))


def _only_text(text: str, line_count: int) -> str | None:
    """The text without its styling, or None if it has any other control but tabs and line ends."""
    if "\x1b" in text:
        text = _MOVES_NOTHING.sub("", text)
    controls = text.encode(errors="replace").translate(None, _TEXT_BYTES)
    if b"\r\r" in controls:  # A file with CR LF line ends gets a second CR from the PTY.
        text = (text + "\r\n").replace("\r\r\n", "\r\n")[:-2]
        controls = text.encode(errors="replace").translate(None, _TEXT_BYTES)
    return text if controls == b"\r\n" * (line_count - 1) else None


def _total_height(lines: list[str], columns: int) -> int:
    unsure = [line for line in lines if len(line) > columns or not line.isascii() or "\t" in line]
    return len(lines) - len(unsure) + sum(_height(line, columns) for line in unsure)


def _height(line: str, columns: int) -> int:
    if line.isascii() and "\t" not in line:
        return -(-len(line) // columns)
    # No character takes more columns than bytes.
    if len(line.encode(errors="replace")) + (_TAB_WIDTH - 1) * line.count("\t") <= columns:
        return 1
    height, x = 1, 0
    for index, part in enumerate(line.split("\t")):
        if index and x < columns:
            x = min(x + _TAB_WIDTH - x % _TAB_WIDTH, columns - 1)
        rows = Row(" " * x + cells_of(part)).wrapped(columns)
        height, x = height + len(rows) - 1, len(rows[-1].cells)
    return height


def _pen_after(text: str, pen: int) -> int:
    if "\x1b" not in text:
        return pen
    last_reset = max(text.rfind("\x1b[0m"), 0)
    # Of equal sequences only the last one counts.
    latest_first = dict.fromkeys(reversed(SGR.findall(text, last_reset)))
    for keep, add in map(masks, reversed(latest_first)):
        pen = pen & keep | add
    return pen
