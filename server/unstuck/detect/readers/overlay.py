"""Finds a dialog that is drawn over the middle of the screen, with the transcript on both sides.

The input box may still show under it, so only the hidden cursor tells it from quoted text.
"""

from __future__ import annotations

import re

from attrs import evolve
from wcwidth import wcswidth

from unstuck.detect.readers.dialog import read_dialog
from unstuck.detect.readers.menu import find_menu
from unstuck.detect.reading import Dialog
from unstuck.detect.rows import columns, end_of
from unstuck.profiles.schema import Profile
from unstuck.terminal.view import ScreenView

_PHRASE = re.compile(r"(?<=  )\S+(?: \S+)*")
_PADDING = 2
"""The columns between an overlay's edge and its text. The selection's marker stands there."""
_TRANSCRIPT_INDENT = 2


def find_overlay(view: ScreenView, profile: Profile, end: int) -> Dialog | None:
    if not profile.shows_cursor or view.cursor_visible:
        return None
    for index in range(end - 1, -1, -1):
        row = view.rows[index]
        for phrase in _PHRASE.finditer(row):
            left = wcswidth(row[: phrase.start()]) - _PADDING
            if not (0 <= left < view.cols / 2 and profile.menus.hint.fits(phrase[0])):
                continue
            # A quoted dialog stands at the transcript's indent, and its hint is not dim.
            if left > _TRANSCRIPT_INDENT or any(span.dim for span in view.spans(index)):
                return _above_its_hint(view, profile, left, index + 1)
    return None


def _above_its_hint(view: ScreenView, profile: Profile, left: int, end: int) -> Dialog | None:
    rows = tuple(columns(row, left, view.cols - left) for row in view.rows[:end])
    pane = evolve(view, rows=rows, cols=view.cols - 2 * left)
    menu = find_menu(pane, profile, end)
    if menu is None or not any(row[:1].strip() for row in rows[menu.first : menu.under]):
        return None
    top = end_of(rows, menu.first)
    while top and rows[top - 1]:
        top -= 1
    # An overlay's text may be mixed with the transcript's, so only a person answers it.
    return read_dialog(pane, evolve(profile, dialog=()), evolve(menu, top=top))
