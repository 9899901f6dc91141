"""Reads a question or a plan from one picture of its dialog."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from textwrap import dedent

from attrs import evolve

from unstuck.detect.form import REVIEW, SUBMIT, Form, FormEntry
from unstuck.detect.readers.menu import Menu
from unstuck.detect.rows import flat, indent, unframed
from unstuck.profiles.pattern import group
from unstuck.profiles.schema import Forms, Profile
from unstuck.shapes import OptionKind
from unstuck.terminal.view import ScreenView

_ENTRY = re.compile(
    r" *+(?:(?P<marker>[❯›●])|(?P<more>↑)|↓)? *+(?P<number>\d{1,2})\. +(?:\[(?P<box>.)\] *)?"
)
_BOX = re.compile(r"^\[.\] *")
_PREVIEW = re.compile(r"(?<=.{10}) {2,}[┌│└╭╰].*")
_ROWS_OF_AN_ENTRY = 40

_Starts = list[tuple[int, re.Match[str]]]
KindOf = Callable[[str], OptionKind]


def read_question(view: ScreenView, profile: Profile, menu: Menu, kind_of: KindOf) -> Form | None:
    rules, menu = profile.forms, _within_its_frame(view, menu)
    form, first = _options(view, profile, menu, kind_of)
    rows = [unframed(row) for row in view.rows[menu.top : first]]
    said = [flat(row) for row in rows if row and not rules.chrome.fits(row)]
    if rules.review.search("\n".join(view.rows[menu.top : menu.end])):
        form = evolve(form, question=REVIEW + "; ".join(said))
        submit = (FormEntry("1", "Submit answers"),)
        return form if form.entries else evolve(form, entries=submit, position="1")
    if not form.entries and form.field is not None:
        field = (FormEntry("1", "Type an answer", takes_text=True),)
        form = evolve(form, entries=field, position="1")
    return evolve(form, question=" ".join(said)) if form.entries else None


def read_plan(
    view: ScreenView, profile: Profile, menu: Menu, kind_of: KindOf, question: str
) -> Form | None:
    rules, menu = profile.forms, _within_its_frame(view, menu)
    form, first = _options(view, profile, menu, kind_of)
    rows = [unframed(row) for row in view.rows[:first]]
    # The plan is in the dialog, or else it is the last one in the transcript.
    places = (*range(menu.top, first), *reversed(range(menu.top)))
    heading = next((index for index in places if rules.plan.fits(rows[index])), None)
    rows = rows[menu.top if heading is None else heading + 1 :]
    said = [index for index, row in enumerate(rows) if row and not rules.chrome.fits(row)]
    plan = dedent("\n".join(rows[said[0] : said[-1] + 1])) if said else None
    form = evolve(form, question=question, plan=plan, cut=form.cut or heading is None)
    return form if form.entries else None


def _within_its_frame(view: ScreenView, menu: Menu) -> Menu:
    """A frame that has lost its top may stand right under the transcript."""
    top = menu.first
    while top > menu.top and view.rows[top - 1].startswith(("│", "╭")):
        top -= 1
    return evolve(menu, top=top) if top < menu.first else menu


def _options(view: ScreenView, profile: Profile, menu: Menu, kind_of: KindOf) -> tuple[Form, int]:
    """A form with no question yet, and the row where the question ends."""
    rules, drawn = profile.forms, view.rows[: menu.end]
    rows = [unframed(_PREVIEW.sub("", row)) for row in drawn]
    field_row = _field_row(rows, menu.top, rules)
    starts = _starts(rows[:field_row], menu.top, rules)
    under = starts[-1][0] + 1 if starts else menu.top
    submits = filter(None, map(rules.submit.search, rows[under:]))
    position = next((found["number"] for _, found in starts if found["marker"]), None)
    if position is None and any(group(found, "marker") for found in submits):
        position = SUBMIT
    lost_its_top = "".join(drawn[menu.top :]).startswith("│") or (
        menu.top == 0 and any(drawn[:1]) and not _is_a_top(drawn[0], profile)
    )
    scrolled = bool(starts) and starts[0][1]["number"] != "1"
    cut = lost_its_top or scrolled or bool(rules.hidden.search("\n".join(drawn[menu.top :])))
    entries = [_entry(rows, start, rules, menu, kind_of) for start in starts]
    if not cut and _last_is_a_field(entries):
        entries[-1] = evolve(entries[-1], takes_text=True)
    field = None
    if field_row is not None:
        first_row = group(rules.field.search(rows[field_row]), "text") or ""
        field = flat(" ".join([first_row, *takewhile(bool, rows[field_row + 1 :])]))
    first = starts[0][0] if starts else menu.first if field_row is None else field_row
    return Form("", tuple(entries), position, cut, field=field), first


def _field_row(rows: Sequence[str], top: int, rules: Forms) -> int | None:
    """The field is the last row with a pointer, which the selected option may have too."""
    marked = [index for index, found in _numbered(rows, top) if found["marker"]]
    last = max((i for i in range(top, len(rows)) if rules.field.fits(rows[i])), default=None)
    return None if last is None or (marked and marked[0] >= last) else last


def _is_a_top(row: str, profile: Profile) -> bool:
    return profile.menus.top.fits(row) or profile.menus.heading.fits(row)


def _starts(rows: Sequence[str], top: int, rules: Forms) -> _Starts:
    """The lowest run of consecutive numbers in one column. A plan above it has numbers too."""
    run: _Starts = []
    numbered = dict(_numbered(rows, top))
    for index in reversed(range(top, len(rows))):
        found = numbered.get(index)
        if run:
            row, below = run[0]
            at_the_top = below["number"] == "1" or below["more"] or rules.chrome.fits(rows[index])
            if at_the_top or row - index > _ROWS_OF_AN_ENTRY:
                break
            if not found or found.end("number") != below.end("number"):
                continue
            if int(found["number"]) + 1 != int(below["number"]):
                continue
        if found:
            run.insert(0, (index, found))
    # A numbered list in a question that takes only text is not a menu.
    marked = any(found["marker"] or found["box"] for _, found in run)
    return run if marked else []


def _numbered(rows: Sequence[str], top: int) -> Iterator[tuple[int, re.Match[str]]]:
    """Without the rows under an entry's label, where the model may write numbers and pointers."""
    above = None
    for index in range(top, len(rows)):
        if not (above and rows[index] and indent(rows[index]) > above.end("number")):
            above = _ENTRY.match(rows[index])
            if above:
                yield index, above


def _entry(
    rows: Sequence[str], start: tuple[int, re.Match[str]], rules: Forms, menu: Menu, kind_of: KindOf
) -> FormEntry:
    index, found = start

    def belongs(row: str) -> bool:
        ends = rules.submit.fits(row) or rules.chrome.fits(row)
        return indent(row) >= found.end() - 1 and not ends

    first_row = rows[index][found.end() :]
    words = flat(" ".join([first_row, *takewhile(belongs, rows[index + 1 :])]))
    labels = (flat(_BOX.sub("", o.label)) for o in menu.options if o.number == found["number"])
    label = next(filter(words.startswith, labels), None) or flat(first_row.partition("  ")[0])
    return FormEntry(
        id=found["number"],
        label=label,
        kind=kind_of(label),
        description=words.removeprefix(label).strip() or None,
        checked=found["box"] != " " if found["box"] else None,
        takes_text=rules.takes_text.fits(words),
        ticks_all=bool(found["box"]) and rules.ticks_all.fits(words),
    )


def _last_is_a_field(entries: Sequence[FormEntry]) -> bool:
    """Whether the last entry is a text field. Its label varies; it alone has no description."""
    if len(entries) < 3 or any(entry.takes_text for entry in entries):
        return False
    return not entries[-1].description and all(entry.description for entry in entries[:-1])
