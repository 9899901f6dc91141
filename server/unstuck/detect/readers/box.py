"""Finds a CLI's input box at the live end of the screen, and what is typed in it."""

from __future__ import annotations

import re

from attrs import frozen

from unstuck.detect.rows import flat, indent, unframed
from unstuck.profiles.pattern import NOTHING
from unstuck.profiles.schema import BoxRule, Profile
from unstuck.terminal.view import ScreenView

_FOOTER_ROWS = 30
"""A custom status line, a completion popup and a list of shortcuts all sit under the box."""
_FOOTER_ROWS_OF_ANY_CLI = 8
_SELECTED_OPTION = re.compile(r"[ │]*[❯›●>] +\d+\. ")


@frozen
class Box:
    rule: str
    top: int
    end: int
    """The first row under the box."""
    draft: str
    placeholder: str


def framed_box(view: ScreenView, profile: Profile, end: int) -> Box | None:
    """A box with borders. Whatever is above one is transcript, however it looks."""
    return _lowest(view, profile, end, [rule for rule in profile.box if rule.top is not NOTHING])


def bare_box(view: ScreenView, profile: Profile, end: int) -> Box | None:
    """A box with no borders. A sent message or a selected option may look the same."""
    return _lowest(view, profile, end, [rule for rule in profile.box if rule.top is NOTHING])


def has_keyboard(view: ScreenView, profile: Profile, box: Box) -> bool:
    """A CLI that draws its own cursor parks the real one in the box, or under all that it drew."""
    if not profile.has_own_box:
        return True
    return view.cursor_row >= box.top and (view.cursor_visible or not profile.shows_cursor)


def _lowest(view: ScreenView, profile: Profile, end: int, rules: list[BoxRule]) -> Box | None:
    rows = view.rows
    for first in range(end - 1, -1, -1) if rules else ():
        for rule in rules:
            if rule.prompt.fits(rows[first]) and (box := _box_at(view, rule, first, end)):
                return box if _is_live(view, profile, rule, box, end) else None
    return None


def _box_at(view: ScreenView, rule: BoxRule, first: int, end: int) -> Box | None:
    rows = view.rows
    if rule.top is NOTHING:
        last_known = _cursor_in_draft(view, first, end) or first
        stop = next((row for row in range(last_known + 1, end) if indent(rows[row]) < 2), end)
        top, under = first, stop
    elif first and rule.top.fits(rows[first - 1]):
        if first > 1 and rule.side.fits(rows[first - 2]):
            return None
        stop = next((row for row in range(first + 1, end) if rule.bottom.fits(rows[row])), 0)
        top, under = first - 1, stop + 1
    else:
        return None
    prompt = rule.prompt.search(rows[first])
    if not stop or not prompt:
        return None
    start = prompt.end()
    text = "\n".join(unframed(row)[start:] for row in rows[first:stop])
    drawn = text.rpartition("\n\n")[0] if rule.caption else text
    text = drawn.strip()
    if rule.scrolled:
        return Box(rule.name, top, under, f"…{text}", "")
    if text and _is_placeholder(view, rule, first, start, stop, drawn):
        return Box(rule.name, top, under, "", text)
    return Box(rule.name, top, under, text, "")


def _cursor_in_draft(view: ScreenView, first: int, end: int) -> int | None:
    """With no frame, only the cursor shows that a draft goes on after an empty line."""
    above_footer = view.cursor_visible and first < view.cursor_row < end - 1
    rows = view.rows[first + 1 : view.cursor_row + 1]
    is_text = above_footer and rows[-1] and all(indent(row) >= 2 for row in rows if row)
    return view.cursor_row if is_text and not view.in_frame else None


def _is_placeholder(
    view: ScreenView, rule: BoxRule, first: int, start: int, stop: int, drawn: str
) -> bool:
    """The cursor is still at the start, and the text is dim or one that the profile knows."""
    known = rule.placeholder.fits(drawn.strip()) or rule.placeholder.fits(drawn)
    in_the_box = first <= view.cursor_row < stop
    at_last_character = (
        view.cursor_row == stop - 1 and view.cursor_visible and not any(view.rows[stop:])
    )
    if in_the_box and (view.cursor_row, view.cursor_index) > (first, start):
        return at_last_character and known
    if known:
        return True
    offset, dim, by_colour = 0, [], rule.tinted.fits(drawn)
    for span in view.spans(first):
        typed = span.text[max(0, start - offset) :].strip(" │\xa0")
        offset += len(span.text)
        is_the_cursor = len(typed) == 1 and (span.inverse or (by_colour and span.bg != "default"))
        if typed and not is_the_cursor:
            dim.append(span.dim or (by_colour and span.fg != "default"))
    return bool(dim) and all(dim)


def _is_live(view: ScreenView, profile: Profile, rule: BoxRule, box: Box, end: int) -> bool:
    """False for a box left behind above a dialog, or above the shell that its CLI exited to."""
    footer = [row for row in view.rows[box.end : end] if row]
    if len(footer) > (_FOOTER_ROWS if profile.has_own_box else _FOOTER_ROWS_OF_ANY_CLI):
        return False
    if any(_SELECTED_OPTION.match(row) or profile.menus.top.fits(row) for row in footer):
        return False
    starts_an_entry = profile.transcript.entry.fits
    if rule.top is NOTHING and any(starts_an_entry(row) and not indent(row) for row in footer):
        return False
    if rule.not_above.fits(flat(" ".join(footer or view.rows[end - 1 : end]))):
        return False
    if rule.not_under.fits(flat(" ".join(view.rows[max(0, box.top - 2) : box.top]))):
        return False
    if not view.cursor_visible or view.cursor_row < box.end or view.in_frame:
        return True
    row = view.rows[view.cursor_row]
    just_drawn = view.cursor_row == end - 1 and view.cursor_index >= len(row)
    return just_drawn and not profile.transcript.shell.fits(row)
