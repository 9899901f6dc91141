"""Finds a drawn dialog at the live end of the screen, by its structure alone.

A dialog is a list of options of which one is marked, a row of buttons, or a panel that ends in a
key hint. It is live when nothing but hints and a status line stands under it.
"""

from __future__ import annotations

import re
from itertools import pairwise

from attrs import frozen

from unstuck.detect.pattern import NOTHING
from unstuck.detect.profile import Profile
from unstuck.detect.rows import end_of, flat, indent, unframed
from unstuck.terminal.view import ScreenView

_MARKER = "[❯›>●▶►▸→➜➤◉]"
_NUMBERED = re.compile(
    rf" *(?:(?P<marker>{_MARKER})|[↑↓○])? *\[?(?P<number>\d{{1,3}})[.)\]] +(?=\S)"
)
_MARKED = re.compile(rf" *(?P<marker>{_MARKER}) +(?:✔ )?(?=\S)")
_UNMARKED = re.compile(r" *(?:[○◯↑↓] +)?")
_INPUT_LINE = re.compile(r" ?[❯›>](?: |$)")
_ROWS_UNDER = 20
"""Hints, a task list and a custom status line."""
_ROWS_UNDER_IN_PLAIN_OUTPUT = 3
_ROWS_OF_AN_OPTION = 12
_ROWS_OF_A_HINT = 3
_WIDEST_FRAME = 8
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
    border = next((i for i in range(end - 1, -1, -1) if profile.menus.top.fits(view.rows[i])), 0)
    under_the_border = [""] * border + rows[border:]
    for find in (_numbered, _marked, _buttons, _hint_alone):
        # Only numbers show that options on both sides of a border belong together.
        found = find(rows if find is _numbered else under_the_border, view.cols, profile)
        if found and _is_live(view, profile, rows, found[1]):
            first, under, options = found
            top = _top(view, profile, first, under)
            if top is not None and not any(map(profile.menus.panel.fits, view.rows[under:end])):
                return Menu(top, first, under, end, options)
    if end and profile.menus.panel.fits(view.rows[border]):
        return Menu(border, end, end, end, ())
    return None


_Found = tuple[int, int, tuple[Option, ...]]


def _numbered(rows: list[str], cols: int, profile: Profile) -> _Found | None:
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
        under = _end_of_option(rows, index, found.end(), stop)
        label = _label(rows[index:under], found.end(), cols)
        options.append(Option(found["number"], label, bool(found["marker"])))
    marked = sum(option.selected for option in options)
    below = flat(" ".join([row for row in rows[under:] if row][:_ROWS_OF_A_HINT]))
    hinted = profile.menus.hint.search(below) or profile.menus.obstacle.search(below)
    if marked > 1 or marked + (len(run) > 1) + bool(hinted) < 2:
        return None
    if not marked and any(_MARKED.match(row) for row in rows[under:]):
        return None
    return run[0][0], under, tuple(options)


def _precedes(option: re.Match[str], following: re.Match[str]) -> bool:
    in_line = abs(option.end("number") - following.end("number")) <= 2
    return in_line and int(option["number"]) + 1 == int(following["number"])


def _end_of_option(rows: list[str], index: int, column: int, stop: int) -> int:
    end = index + 1
    while end < stop and rows[end] and indent(rows[end]) >= column - 1:
        end += 1
    return end


def _label(rows: list[str], column: int, cols: int) -> str:
    """With the rows that it wraps onto, but not a description beside it or under it."""
    label, described, _ = rows[0][column:].partition("  ")
    for row, following in pairwise(rows):
        if described or not _may_wrap(row, following, cols):
            break
        label += " " + following.strip()
    return label


def _may_wrap(row: str, following: str, cols: int) -> bool:
    return len(row) + len(following.split()[0]) >= cols - _WIDEST_FRAME


def _marked(rows: list[str], cols: int, profile: Profile) -> _Found | None:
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
    # If a row may be the rest of the option above it, there is no counting arrow keys.
    countable = not any(_may_wrap(rows[i - 1], rows[i], cols) for i in starts[1:] if i != selected)
    options = tuple(
        Option(None, flat(rows[i][column:]), countable and i == selected) for i in starts
    )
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


def _buttons(rows: list[str], cols: int, profile: Profile) -> _Found | None:
    """Answers side by side. Only colour says which is selected, so none counts as that."""
    for index in _last_filled(rows, _ROWS_UNDER_IN_PLAIN_OUTPUT + 2):
        if found := profile.menus.buttons.search(rows[index]):
            labels = [label.lstrip("●○❯›> ") for label in re.split(r" {2,}| / ", found[0].strip())]
            return index, index + 1, tuple(Option(None, label, False) for label in labels)
    return None


def _hint_alone(rows: list[str], cols: int, profile: Profile) -> _Found | None:
    last = _last_filled(rows, _ROWS_OF_A_HINT)
    for index in last:
        words = flat(" ".join(rows[index:]))
        if profile.menus.hint.search(words):
            return None if profile.menus.busy.search(words) else (index, index, ())
    return None


def _last_filled(rows: list[str], count: int) -> list[int]:
    return [index for index in range(len(rows) - 1, -1, -1) if rows[index]][:count]


def _is_live(view: ScreenView, profile: Profile, rows: list[str], under: int) -> bool:
    below = [row for row in rows[under:] if row]
    bare_prompts = [rule.prompt for rule in profile.box if rule.top is NOTHING]
    for row in view.rows[under : len(rows)]:
        if _INPUT_LINE.match(row) or any(prompt.fits(row) for prompt in bare_prompts):
            return False
    cursor_below = view.cursor_visible and view.cursor_row >= under
    if cursor_below and profile.transcript.shell.fits(view.rows[view.cursor_row]):
        return False
    says_so = any(map(profile.menus.live.fits, below))
    drawn = profile.has_own_box or view.alternate_screen or not cursor_below or says_so
    return len(below) <= (_ROWS_UNDER if drawn else _ROWS_UNDER_IN_PLAIN_OUTPUT)


def _top(view: ScreenView, profile: Profile, first: int, under: int) -> int | None:
    """Where the dialog starts. None if it turns out to be part of the transcript."""
    menus, rows = profile.menus, view.rows
    if menus.top is NOTHING:
        return _top_without_a_border(view, profile, first)
    for index in range(first - 1, -1, -1):
        if menus.quoted.fits(rows[index]) and not any(map(menus.live.fits, rows[under:])):
            return None
        if menus.top.fits(rows[index]):
            return index
    return 0


def _top_without_a_border(view: ScreenView, profile: Profile, first: int) -> int:
    if not profile.has_own_box:
        return max(0, first - _ROWS_ABOVE_WITHOUT_A_BORDER)
    entries = [index for index in range(first) if profile.transcript.entry.fits(view.rows[index])]
    # A command may hold a row like a heading or an indented entry, but not one at the margin.
    margin = next((index for index in reversed(entries) if not indent(view.rows[index])), 0)
    headings = [i for i in range(margin, first) if profile.menus.heading.fits(view.rows[i])]
    bold = [index for index in headings if any(span.bold for span in view.spans(index))]
    if headings:
        return (bold or headings)[0]
    start = entries[-1] + 1 if entries else 0
    text_end = end_of(view.rows, first)
    gaps = (i for i in range(text_end - 1, start, -1) if not view.rows[i - 1] + view.rows[i - 2])
    return next(gaps, start)
