"""Finds a drawn dialog at the live end of the screen, by its structure alone.

A dialog is a list of options of which one is marked, a row of buttons, or a panel that ends in a
key hint. It is live when nothing but hints and a status line stands under it.
"""

from __future__ import annotations

import re

from attrs import frozen

from unstuck.detect.readers.options import Option, candidates
from unstuck.detect.rows import end_of, indent, unframed
from unstuck.profiles.pattern import NOTHING
from unstuck.profiles.schema import Profile
from unstuck.terminal.view import ScreenView

_INPUT_LINE = re.compile(r" ?[❯›>](?: |$)")
_ROWS_UNDER = 20
"""Room under a live menu for hints, a task list and a custom status line."""
_ROWS_UNDER_IN_PLAIN_OUTPUT = 3
_ROWS_ABOVE_WITHOUT_A_BORDER = 12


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
    """`end` is the first row that can't be part of the menu."""
    rows = [unframed(row) for row in view.rows[:end]]
    border = next((i for i in range(end - 1, -1, -1) if profile.menus.top.fits(view.rows[i])), 0)
    for first, under, options in candidates(rows, border, view, profile):
        if _is_live(view, profile, rows, under):
            top = _top(view, profile, first, under)
            if top is not None and not any(map(profile.menus.panel.fits, view.rows[under:end])):
                return Menu(top, first, under, end, options)
    if end and profile.menus.panel.fits(view.rows[border]):
        return Menu(border, end, end, end, ())
    if end == len(view.rows) and (cut := profile.menus.overflow.search("\n".join(view.rows))):
        return Menu(cut.string.count("\n", 0, cut.start()), end, end, end, ())
    return None


def _is_live(view: ScreenView, profile: Profile, rows: list[str], under: int) -> bool:
    below = [row for row in rows[under:] if row]
    bare_prompts = [rule.prompt for rule in profile.box if rule.top is NOTHING]
    for row in view.rows[under : len(rows)]:
        if _INPUT_LINE.match(row) or any(prompt.fits(row) for prompt in bare_prompts):
            return False
    cursor_below = view.cursor_visible and view.cursor_row >= under
    if cursor_below and profile.transcript.shell.fits(view.rows[view.cursor_row]):
        return False
    if profile.menus.not_above.fits("\n".join(view.rows[under : len(rows)])):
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
