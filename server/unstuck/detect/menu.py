"""Finds a drawn dialog at the live end of the screen, by its structure alone.

A dialog is a list of options of which one is marked, a row of buttons, or a panel that ends in a
key hint. It is live when nothing but hints and a status line stands under it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from attrs import frozen

from unstuck.detect.pattern import NOTHING
from unstuck.detect.profile import Profile
from unstuck.detect.rows import flat, indent, unframed
from unstuck.terminal.view import ScreenView

_MARKER = "[❯›>●▶►▸→➜➤◉]"
_NUMBERED = re.compile(rf" *(?:(?P<marker>{_MARKER})|[↑↓○])? *(?P<number>\d{{1,3}})[.)] +(?=\S)")
_MARKED = re.compile(rf" *(?P<marker>{_MARKER}) +(?=\S)")
_UNMARKED = re.compile(r" *(?:[○◯↑↓] +)?")
_INPUT_LINE = re.compile(r" ?[❯›>](?: |$)")
_ROWS_UNDER = 14
"""Hints, and a custom status line."""
_ROWS_UNDER_IN_PLAIN_OUTPUT = 3
_ROWS_OF_AN_OPTION = 12
_ROWS_OF_A_HINT = 3
_ROWS_ABOVE_WITHOUT_A_BORDER = 12


@frozen
class Option:
    number: str | None
    label: str
    selected: bool


@frozen
class Menu:
    top: int
    first: int
    """The row of the first option, or of the hint when there are no options."""
    under: int
    """The first row under the options."""
    end: int
    options: tuple[Option, ...]


def find_menu(view: ScreenView, profile: Profile, end: int) -> Menu | None:
    """`end` is the first row that can't be part of it."""
    rows = [unframed(row) for row in view.rows[:end]]
    for find in (_numbered, _marked, _buttons, _hint_alone):
        found = find(rows, profile)
        if found and _is_live(view, profile, rows, found[1]):
            first, under, options = found
            top = _top(view.rows, profile, first)
            return None if top is None else Menu(top, first, under, end, options)
    return None


_Found = tuple[int, int, tuple[Option, ...]]


def _numbered(rows: list[str], profile: Profile) -> _Found | None:
    """The lowest run of consecutive numbers in one column."""
    run: list[tuple[int, re.Match[str]]] = []
    for index in range(len(rows) - 1, -1, -1):
        if run and (run[0][1]["number"] == "1" or run[0][0] - index > _ROWS_OF_AN_OPTION):
            break
        found = _NUMBERED.match(rows[index])
        if found and (not run or _precedes(found, run[0][1])):
            run.insert(0, (index, found))
    if not run:
        return None
    stops = [index for index, _ in run[1:]] + [len(rows)]
    options, under = [], 0
    for (index, found), stop in zip(run, stops, strict=True):
        label, under = _label(rows, index, found.end(), stop)
        options.append(Option(found["number"], label, bool(found["marker"])))
    marked = sum(option.selected for option in options)
    below = flat(" ".join(rows[under:]))
    hinted = profile.menus.hint.search(below) or profile.menus.obstacle.search(below)
    if marked > 1 or marked + (len(run) > 1) + bool(hinted) < 2:
        return None
    if not marked and any(_MARKED.match(row) for row in rows[under:]):
        return None
    return run[0][0], under, tuple(options)


def _precedes(option: re.Match[str], following: re.Match[str]) -> bool:
    in_line = abs(option.end("number") - following.end("number")) <= 2
    return in_line and int(option["number"]) + 1 == int(following["number"])


def _label(rows: list[str], index: int, column: int, stop: int) -> tuple[str, int]:
    """An option's text with the rows that it wraps onto, and the row after those."""
    end = index + 1
    while end < stop and rows[end] and indent(rows[end]) >= column - 1:
        end += 1
    return flat(" ".join([rows[index][column:], *rows[index + 1 : end]])), end


def _marked(rows: list[str], profile: Profile) -> _Found | None:
    """Rows in one column, one of them marked. A wrapped message looks the same, so ask for more."""
    marks = ((index, _MARKED.match(rows[index])) for index in range(len(rows) - 1, -1, -1))
    selected, mark = next(((index, mark) for index, mark in marks if mark), (0, None))
    if mark is None:
        return None
    menus, column = profile.menus, mark.end()

    def is_option(index: int) -> bool:
        row = rows[index] if 0 <= index < len(rows) else ""
        return bool(row) and _text_column(row) >= column and not _is_only_a_hint(row, profile)

    first, under = selected, selected + 1
    while is_option(first - 1) and not rows[first - 1].endswith(("?", ":")):
        first -= 1
    while is_option(under):
        under += 1
    starts = [i for i in range(first, under) if i == selected or _text_column(rows[i]) == column]
    options = tuple(Option(None, flat(rows[i][column:]), i == selected) for i in starts)
    answers = sum(
        any(words.fits(option.label) for words in (menus.allow_once, menus.reject))
        for option in options
    )
    above = next((row for row in reversed(rows[:first]) if row), "").strip()
    asked = first > 0 and (above.startswith(("? ", "◆ ")) or above.endswith(("?", ":")))
    ends_there = not any(rows[under:]) and mark["marker"] not in ">●→"
    hinted = menus.hint.search(flat(" ".join([above, *rows[under:]])))
    radio = any(row.lstrip().startswith(("○", "◯")) for row in rows[first:under])
    if len(options) > 1 and (hinted or radio or answers > 1 or (asked and ends_there)):
        return first, under, options
    return None


def _text_column(row: str) -> int:
    found = _UNMARKED.match(row)
    return found.end() if found else 0


def _is_only_a_hint(row: str, profile: Profile) -> bool:
    found = profile.menus.hint.search(row)
    return found is not None and "(" not in row[: found.start() + 1]


def _buttons(rows: list[str], profile: Profile) -> _Found | None:
    """Answers side by side. Only colour says which is selected, so none counts as that."""
    for index in _last_filled(rows, _ROWS_UNDER_IN_PLAIN_OUTPUT + 2):
        if found := profile.menus.buttons.search(rows[index]):
            labels = [label.lstrip("●○❯›> ") for label in re.split(r" {2,}| / ", found[0].strip())]
            return index, index + 1, tuple(Option(None, label, False) for label in labels)
    return None


def _hint_alone(rows: list[str], profile: Profile) -> _Found | None:
    last = _last_filled(rows, _ROWS_OF_A_HINT)
    for index in last:
        if profile.menus.hint.search(flat(" ".join(rows[index:]))):
            return index, index, ()
    return None


def _last_filled(rows: list[str], count: int) -> list[int]:
    return [index for index in range(len(rows) - 1, -1, -1) if rows[index]][:count]


def _is_live(view: ScreenView, profile: Profile, rows: list[str], under: int) -> bool:
    below = [row for row in rows[under:] if row]
    if any(_INPUT_LINE.match(row) for row in view.rows[under : len(rows)]):
        return False
    cursor_below = view.cursor_visible and view.cursor_row >= under
    if cursor_below and profile.transcript.shell.fits(view.rows[view.cursor_row]):
        return False
    drawn = profile.has_own_box or view.alternate_screen or not cursor_below
    return len(below) <= (_ROWS_UNDER if drawn else _ROWS_UNDER_IN_PLAIN_OUTPUT)


def _top(raw: Sequence[str], profile: Profile, first: int) -> int | None:
    """Where the dialog starts. None if it turns out to be part of the transcript."""
    menus = profile.menus
    for index in range(first - 1, -1, -1):
        if menus.quoted.fits(raw[index]):
            return None
        if menus.top.fits(raw[index]):
            return index
        if menus.top is NOTHING and _ends_what_is_above(raw, profile, index, first):
            return index + 1
    return 0


def _ends_what_is_above(raw: Sequence[str], profile: Profile, index: int, first: int) -> bool:
    if profile.has_own_box:
        return profile.transcript.entry.fits(raw[index])
    return first - index > _ROWS_ABOVE_WITHOUT_A_BORDER
