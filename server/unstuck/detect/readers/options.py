"""The ways in which programs draw a dialog's options."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import frozen

from unstuck.detect.rows import end_of, flat, indent
from unstuck.profiles.schema import Pick, Profile
from unstuck.terminal.view import ScreenView, StyledSpan

_MARKER = "[❯›>●▶►▸→➜➤◉»‣▷⟩]"
_NUMBERED = re.compile(
    rf" *+(?:(?P<marker>{_MARKER})|[↑↓○])? *+\[?(?P<number>\d{{1,3}})[.)\]] +(?=\S)"
)
_MARKED = re.compile(rf" *(?P<marker>{_MARKER}) +(?:✔ )?(?=\S)")
_UNMARKED = re.compile(r" *(?:[○◯↑↓] +)?")
_TICKED = re.compile(
    rf" *+(?P<marker>{_MARKER})? *+(?:\d\d?[.)]? +)?"
    r"(?:\((?P<radio>[ ●•◉○*])\)|\[[ xX*✓✔]\]|[●○◉◯◻◼☐☑☒]) +(?=\S)"
)
_LEAD = re.compile(r"\W*(?:\w[\]).:] +)?")
_BRACKETED = re.compile(r"< *(\w[\w ]*?) *>")
_ROWS_OF_AN_OPTION = 12
_ROWS_OF_A_HINT = 3
_ROWS_OF_BUTTONS = 5
_MOST_ANSWERS = 6
_LONGEST_BARE_LABEL = 50
_WIDEST_FRAME = 8


@frozen
class Option:
    number: str | None
    label: str
    selected: bool


_Found = tuple[int, int, tuple[Option, ...]]
"""The first row, the first row under the options, and the options."""


def candidates(
    rows: list[str], border: int, view: ScreenView, profile: Profile
) -> Iterator[_Found]:
    """What may be options in these unframed rows, the surest first."""
    under_the_border = [""] * border + rows[border:]
    # A CLI with a profile draws in one known style, so there the loose forms are only text.
    loose = () if profile.has_own_box else (_ticked, _answers)
    lists = (_numbered, _marked, *loose)
    # Where buttons are the CLI's way to ask, what looks like a list above them is the subject.
    ways = (_buttons, *lists) if profile.menus.pick is Pick.SIDEWAYS else (*lists, _buttons)
    for find in (*ways, _hint_alone):
        # Only numbers show that options on both sides of a border belong together.
        if found := find(rows if find is _numbered else under_the_border, view, profile):
            yield found


def _numbered(rows: list[str], view: ScreenView, profile: Profile) -> _Found | None:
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
        label = _label(rows[index:under], found.end(), view.cols)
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
    """An option's label with the rows that it wraps onto, but not a description beside or under."""
    label, described, _ = rows[0][column:].partition("  ")
    for row, following in pairwise(rows):
        if described or not _may_wrap(row, following, cols):
            break
        label += " " + following.strip()
    return label


def _may_wrap(row: str, following: str, cols: int) -> bool:
    return len(row) + len(following.split()[0]) >= cols - _WIDEST_FRAME


def _marked(rows: list[str], view: ScreenView, profile: Profile) -> _Found | None:
    """Options in a column, one marked. A wrapped message looks alike, so it takes more signs."""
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
    # If a row may be the rest of the option above it, the arrow keys cannot be counted.
    countable = not any(
        _may_wrap(rows[i - 1], rows[i], view.cols) for i in starts[1:] if i != selected
    )
    options = tuple(
        Option(None, flat(rows[i][column:]), countable and i == selected) for i in starts
    )
    answers = sum(
        any(words.fits(option.label) for words in (menus.allow_once, menus.reject))
        for option in options
    )
    above = next((row for row in reversed(rows[:first]) if row), "").strip()
    asked = first > 0 and (above.startswith(("? ", "◆ ")) or above.endswith(("?", ":")))
    is_last = not any(rows[under:])
    ends_there = is_last and mark["marker"] not in ">●→"
    hinted = menus.hint.search(flat(" ".join([above, *rows[under:]])))
    radio = any(row.lstrip().startswith(("○", "◯")) for row in rows[first:under])
    found = (first, under, options)
    bare = countable and is_last and _is_bare_list(view, profile, mark["marker"], found)
    if len(options) > 1 and (hinted or radio or answers > 1 or (asked and ends_there) or bare):
        return found
    return None


def _is_bare_list(view: ScreenView, profile: Profile, marker: str, found: _Found) -> bool:
    """With no question and no hint, only the cursor tells a list from a draft or a quotation."""
    first, under, options = found
    if profile.has_own_box or marker in "●→" or under - first != len(options):
        return False
    short = all(len(option.label) <= _LONGEST_BARE_LABEL for option in options)
    parked = not view.cursor_visible or (view.cursor_row >= under and marker != ">")
    return short and parked and (len(options) > 2 or not options[0].selected)


def _text_column(row: str) -> int:
    found = _UNMARKED.match(row)
    return found.end() if found else 0


def _is_only_a_hint(row: str, profile: Profile) -> bool:
    found = profile.menus.hint.search(row)
    return found is not None and "(" not in row[: found.start() + 1]


def _ticked(rows: list[str], view: ScreenView, profile: Profile) -> _Found | None:
    """Radio buttons or check boxes. A list of tasks has neither a pointer nor round buttons."""
    ticks = [_TICKED.match(row) for row in rows]
    first = under = max((index + 1 for index, tick in enumerate(ticks) if tick), default=0)
    while first and ticks[first - 1]:
        first -= 1
    run = list(filter(None, ticks[first:under]))
    pointed = sum(bool(tick["marker"]) for tick in run) == 1
    radios = [tick["radio"] for tick in run]
    one_is_on = all(radios) and sum(radio not in " ○" for radio in radios) == 1
    if len(run) < 2 or not (pointed or one_is_on):
        return None
    # Enter may tick a box or submit them all, so no key is known.
    return first, under, tuple(Option(None, flat(tick.string[tick.end() :]), False) for tick in run)


def _answers(rows: list[str], view: ScreenView, profile: Profile) -> _Found | None:
    """A question, then a row each for yes and no, however the selection is shown."""
    under = end_of(rows, len(rows))
    prompt = [index for index in range(under) if rows[index].endswith("?")]
    filled = [index for index in range(prompt[-1] + 1, under) if rows[index]] if prompt else []
    if len(filled) > _MOST_ANSWERS or not all(map(indent, rows[under - 1 : under])):
        return None
    labels = [flat(_LEAD.sub("", rows[index], count=1)) for index in filled]
    menus = profile.menus
    if any(map(menus.allow_once.fits, labels[:1])) and any(map(menus.reject.fits, labels[-2:])):
        return filled[0], under, tuple(Option(None, label, False) for label in labels)
    return None


def _buttons(rows: list[str], view: ScreenView, profile: Profile) -> _Found | None:
    """Answers side by side. Only colour says which is selected."""
    for index in _last_filled(rows, _ROWS_OF_BUTTONS):
        if found := profile.menus.buttons.search(rows[index]):
            spaced = (label.lstrip("●○❯›> ") for label in re.split(r" {2,}| / ", found[0].strip()))
            labels = _BRACKETED.findall(found[0]) or list(spaced)
            lit = _lit(labels, view.spans(index)) if profile.menus.pick is Pick.SIDEWAYS else None
            return index, index + 1, tuple(Option(None, label, label == lit) for label in labels)
    return None


def _lit(labels: list[str], spans: Sequence[StyledSpan]) -> str | None:
    """The one button whose background differs from that of the others, which are all alike."""
    looks = [
        next(((span.bg, span.inverse) for span in spans if label in span.text), None)
        for label in labels
    ]
    odd = [label for label, look in zip(labels, looks, strict=True) if looks.count(look) == 1]
    return odd[0] if len(odd) == 1 < len(labels) and None not in looks else None


def _hint_alone(rows: list[str], view: ScreenView, profile: Profile) -> _Found | None:
    last = _last_filled(rows, _ROWS_OF_A_HINT)
    for index in last:
        words = flat(" ".join(rows[index:]))
        if profile.menus.hint.search(words):
            return None if profile.menus.busy.search(words) else (index, index, ())
    return None


def _last_filled(rows: list[str], count: int) -> list[int]:
    return [index for index in range(len(rows) - 1, -1, -1) if rows[index]][:count]
