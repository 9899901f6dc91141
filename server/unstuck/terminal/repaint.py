"""Writes the output that brings another terminal of the same size to a screen's state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

from pyte.modes import DECOM
from pyte.screens import Margins

from unstuck.terminal.grid import CHARSETS
from unstuck.terminal.row import FILLER, Row
from unstuck.terminal.screen import (
    ANSI_MODES,
    APPLICATION_KEYPAD,
    BLINKING_CURSOR,
    ORIGIN,
    PRIVATE_MODES,
    WHEEL_SENDS_KEYS,
    SavedCursor,
    Screen,
)
from unstuck.terminal.style import sgr_parameters

_DESIGNATORS = {table: code for code, table in CHARSETS.items()}
# A terminal's user may have chosen these modes, so they are never turned off.
_PREFERENCES = (BLINKING_CURSOR, WHEEL_SENDS_KEYS)
# What drawing relies on: no margins, origin or insert mode; autowrap, ASCII, the default style.
_PLAIN = "\x1b[r\x1b[?6l\x1b[4l\x1b[?7h\x1b(B\x0f\x1b[0m"
_POP_KEYBOARD_FLAGS = "\x1b[<99u"
# CAN ends a sequence that was cut off. Each screen has its own keyboard flags.
_START = f"\x18\x1b[?25l{_POP_KEYBOARD_FLAGS}\x1b[?1049l{_PLAIN}\x1b[H\x1b[2J\x1b[3J"


def repaint(screen: Screen) -> str:
    return "".join(_pieces(screen))


def live_cursor(screen: Screen) -> Iterator[str]:
    """Put the cursor in place, with its pen, character sets and any pending wrap."""
    state = screen.cursor_state()
    if DECOM in screen.mode:
        yield f"\x1b[?{ORIGIN}h"
        state = state._replace(y=max(state.y - screen.region()[0], 0))
    if state.x < screen.columns:
        yield _cursor(state)
        return
    # Only writing the last column leaves a wrap pending.
    row = screen.rows[screen.cursor.y]
    start = screen.columns - (2 if row.cells[screen.columns - 1 :] == FILLER else 1)
    last = row.part(start, screen.columns)
    yield f"\x1b[{state.y + 1};{start + 1}H{_sgr(last.style_at(0))}"
    yield last.text_before(screen.columns - start) + _pen_and_charsets(state)


def _pieces(screen: Screen) -> Iterator[str]:
    yield _START
    yield _tab_stops(screen)
    if main := screen.main:
        yield from _rows([*main.history, *main.rows], screen.columns)
        yield _margins(main.margins) + _keyboard_flags(main.keyboard_flags) + _cursor(main.saved)
        yield f"\x1b[?1049h{_PLAIN}\x1b[2J"
    yield from _rows([*screen.history, *screen.rows], screen.columns)
    yield _cursor(screen.saved) + "\x1b7" + _PLAIN
    yield _margins(screen.margins) + _keyboard_flags(screen.keyboard_flags)
    yield from live_cursor(screen)
    yield f"\x1b]0;{screen.title}\x07\x1b[{screen.cursor_style} q"
    yield f"\x1b[>4;{screen.modify_other_keys}m" if screen.modify_other_keys else "\x1b[>4m"
    yield from _modes(screen)


def _rows(rows: list[Row], columns: int) -> Iterator[str]:
    yield "\x1b[H"
    for index, row in enumerate(rows):
        if index and row.continues:
            yield _wrap_from(rows[index - 1], columns)
        elif index:
            yield "\r\n"
        yield from _styled(row.runs())
        yield from _erased_tail(row)


def _wrap_from(above: Row, columns: int) -> str:
    """Get to the next row by wrapping, so that the terminal treats the two as one line."""
    if len(above.cells) == columns:
        return " \r\x1b[X"
    # Write the last column only to wrap from it, then erase it again.
    erase = f"\x1b[A\x1b[{columns}G{_sgr(above.style_at(columns - 1))}\x1b[X\x1b[0m\x1b[B"
    return f"\x1b[{columns}G  {erase}\r\x1b[X"


def _styled(runs: Iterable[tuple[str, int]]) -> Iterator[str]:
    pen = 0
    for text, style in runs:
        yield text if style == pen else _sgr(style) + text
        pen = style
    if pen:
        yield _sgr(0)


def _erased_tail(row: Row) -> Iterator[str]:
    """Background colours past the end of the text."""
    column = len(row.cells)
    for style, cells in groupby(row.attributes[column:]):
        count = len(list(cells))
        if style:
            yield f"\x1b[{column + 1}G{_sgr(style)}\x1b[{count}X{_sgr(0)}"
        column += count


def _cursor(state: SavedCursor) -> str:
    return f"\x1b[{state.y + 1};{state.x + 1}H{_pen_and_charsets(state)}"


def _pen_and_charsets(state: SavedCursor) -> str:
    g0, g1 = _DESIGNATORS[state.g0_charset], _DESIGNATORS[state.g1_charset]
    return f"{_sgr(state.pen)}\x1b({g0}\x1b){g1}" + ("\x0e" if state.charset else "\x0f")


def _modes(screen: Screen) -> Iterator[str]:
    # Resetting one mouse mode resets the others, so resets go first.
    for mode in sorted(PRIVATE_MODES, key=screen.is_set):
        if mode != ORIGIN and (screen.is_set(mode) or mode not in _PREFERENCES):
            yield f"\x1b[?{mode}{'h' if screen.is_set(mode) else 'l'}"
    yield "\x1b=" if screen.is_set(APPLICATION_KEYPAD) else "\x1b>"
    for mode in ANSI_MODES:
        yield f"\x1b[{mode}{'h' if mode in screen.mode else 'l'}"


def _tab_stops(screen: Screen) -> str:
    """Set or clear each tab stop. Clearing all would also take those that a wider window needs."""
    stops = ("\x1bH" if x in screen.tabstops else "\x1b[g" for x in range(screen.columns))
    return "\x1b[C".join(stops)


def _margins(margins: Margins | None) -> str:
    return f"\x1b[{margins.top + 1};{margins.bottom + 1}r" if margins else ""


def _keyboard_flags(stack: list[int]) -> str:
    base = f"\x1b[={stack[0]}u" if stack[0] else ""
    return _POP_KEYBOARD_FLAGS + base + "".join(f"\x1b[>{flags}u" for flags in stack[1:])


def _sgr(style: int) -> str:
    return f"\x1b[{sgr_parameters(style)}m"
