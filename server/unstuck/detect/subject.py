"""Reads the command, path or address that a dialog asks about."""

from __future__ import annotations

from itertools import pairwise

from attrs import frozen
from wcwidth import wcswidth

from unstuck.detect.pattern import NOTHING, group
from unstuck.detect.profile import DialogRule
from unstuck.detect.rows import squeezed
from unstuck.shapes import PromptKind
from unstuck.terminal.view import ScreenView

_ANCHOR_LETTERS = 16


@frozen
class Subject:
    text: str | None = None
    rows: tuple[str, ...] = ()
    width: int | None = None
    truncated: bool = False
    anchor: str = ""
    """As much of it as stays the same at any size of the terminal."""


def read_subject(view: ScreenView, rule: DialogRule, drawn: str) -> Subject:
    found = group(rule.subject.search(drawn), "subject")
    if not found:
        needs_one = (
            rule.kind in (PromptKind.COMMAND, PromptKind.EDIT) or rule.subject is not NOTHING
        )
        return Subject(truncated=needs_one)
    hidden = rule.hidden.search(drawn)
    rows = tuple(_without_gutter(rule, row) for row in found.rstrip("\n").split("\n"))
    width = view.cols - rule.margin
    if rule.kind is not PromptKind.COMMAND:
        text = _unwrapped_name(rows, width)
        return Subject(text, truncated=bool(hidden), anchor=squeezed(text)[-_ANCHOR_LETTERS:])
    text = _unwrapped_command(rows, width)
    anchor = squeezed(text)
    if hidden:
        lost_its_tail = group(hidden, "tail") is not None
        anchor = anchor[:_ANCHOR_LETTERS] if lost_its_tail else anchor[-_ANCHOR_LETTERS:]
    return Subject(text, rows, width, bool(hidden), anchor)


def _without_gutter(rule: DialogRule, row: str) -> str:
    found = rule.gutter.search(row)
    inside = group(found, "row")
    return (row if inside is None else inside).rstrip()


def _unwrapped_command(rows: tuple[str, ...], width: int) -> str:
    """The likeliest reading, for people. The guard judges every reading of the rows."""
    text = rows[0]
    for row, following in pairwise(rows):
        word = following.lstrip().partition(" ")[0]
        if wcswidth(row) + 1 + wcswidth(word) <= width or not word:
            text += "\n" + following
        elif wcswidth(row) >= width and wcswidth(row.rpartition(" ")[2] + word) > width:
            text += following
        else:
            text += " " + following.lstrip()
    return text.strip()


def _unwrapped_name(rows: tuple[str, ...], width: int) -> str:
    text = rows[0]
    for row, following in pairwise(rows):
        split_in_a_word = wcswidth(row) >= width or row.endswith(("/", "-"))
        text += following if split_in_a_word else " " + following.lstrip()
    return text.strip()
