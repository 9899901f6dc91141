"""Fast paths for a flood of log lines. Each leaves the screen just as drawing them would.

Both start with the cursor in the first column, and each line that they take ends in CR LF.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from pyte.modes import DECAWM, IRM

from unstuck.terminal.grid import Grid
from unstuck.terminal.layout import REMEMBERED_LENGTH, cells_of, is_narrow, lay_out_again, pen_masks
from unstuck.terminal.row import EMPTY, Row
from unstuck.terminal.style import BACKGROUND

# SGR, and erasing to the end of the line, which grep and gcc send with it.
_MOVES_NOTHING = re.compile(r"\x1b\[(?:[0-9:;]*+m|K)")
_STYLED_TEXT = re.compile(r"(?:[^\x08-\x0f\x1b]++|\x1b\[[0-9:;]*+m)*+")
_TEXT_BYTES = bytes(set(range(0x20, 0x100)) - {0x7F}) + b"\t"
_RESET = "\x1b[0m"
_TAB_WIDTH = 8


def skip_unseen(screen: Grid, text: str) -> list[str]:
    """Pass over the lines that would scroll out of the history, and return those left to draw."""
    kept = 2 * screen.lines + screen.scrollback
    skipped, *lines = text.rsplit("\r\n", kept)
    if len(lines) < kept:
        return [skipped, *lines]
    if not _scrolls_simply(screen) or not _has_default_tabs(screen):
        return text.split("\r\n")
    visible = _only_text(skipped)
    if visible is None or _only_text(text[len(skipped) + 2 :]) is None:
        return text.split("\r\n")
    y = screen.cursor.y + _total_height(visible, screen.columns)
    screen.cursor.y = min(y, screen.lines - 1)
    screen.scrolled += y - screen.cursor.y
    if "\x1b" in skipped:
        screen.change_pen(*pen_masks(skipped[max(skipped.rfind(_RESET), 0) :]))
    return lines


def can_append(screen: Grid) -> bool:
    """Whether text would now go, as it is, to an empty last row."""
    return (
        screen.cursor.y == screen.lines - 1
        and screen.rows[-1] is EMPTY
        and not (screen.g0_charset or screen.charset)
        and _scrolls_simply(screen)
    )


def append(screen: Grid, lines: Iterable[str]) -> list[str]:
    """Scroll in lines of text, all in one go. Stop at any other line, and return it in a list."""
    rows, refused = screen.rows[:-1], []
    for line in lines:
        row = _log_row(screen, line) if screen.pen or not is_narrow(line) else Row(line)
        if row is None:
            refused = [line]
            break
        if len(row.cells) <= screen.columns:
            rows.append(row)
        else:
            rows += row.wrapped(screen.columns)
    rows.append(EMPTY)
    gone = len(rows) - screen.lines
    screen.history.extend(rows[:gone])
    screen.rows = rows[gone:]
    screen.scrolled += gone
    return refused


def _log_row(screen: Grid, line: str) -> Row | None:
    """Lay out a line and update the current style. None if it needs the full parser."""
    if len(line) > REMEMBERED_LENGTH or not _STYLED_TEXT.fullmatch(line):
        return None
    _, row, pen = lay_out_again(line, screen.pen, "")
    # A background colour spreads to the rows that scroll in while it is set.
    at_breaks = row.attributes[screen.columns - 1 :] if len(row.cells) > screen.columns else ()
    if pen & BACKGROUND or (at_breaks and any(style & BACKGROUND for style in at_breaks)):
        return None
    screen.pen = pen
    return row


def _scrolls_simply(screen: Grid) -> bool:
    modes = screen.mode
    return not screen.margins and DECAWM in modes and IRM not in modes and screen.columns > 1


def _has_default_tabs(screen: Grid) -> bool:
    stops = {stop for stop in screen.tabstops if stop < screen.columns}
    return stops == set(range(_TAB_WIDTH, screen.columns, _TAB_WIDTH))


def _only_text(text: str) -> str | None:
    """The text without its styling, or None if it has any other control but tabs and line ends."""
    if "\x1b" in text:
        text = _MOVES_NOTHING.sub("", text)
    controls = text.encode(errors="replace").translate(None, _TEXT_BYTES)
    if b"\r\r" in controls:  # A file with CR LF line ends gets a second CR from the PTY.
        text = (text + "\r\n").replace("\r\r\n", "\r\n")[:-2]
        controls = text.encode(errors="replace").translate(None, _TEXT_BYTES)
    return text if controls == b"\r\n" * text.count("\r\n") else None


def _total_height(text: str, columns: int) -> int:
    if text.isascii() and "\t" not in text:
        too_long = re.findall(rf"\n([^\r]{{{columns + 1},}})", "\n" + text)
        return text.count("\n") + 1 + sum((len(line) - 1) // columns for line in too_long)
    lines = text.split("\r\n")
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
