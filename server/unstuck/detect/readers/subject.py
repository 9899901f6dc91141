"""Reads the command, path or address that a dialog asks about."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from attrs import frozen
from wcwidth import wcswidth

from unstuck.detect.rows import squeezed
from unstuck.profiles.pattern import NOTHING, Match, group
from unstuck.profiles.schema import DialogRule
from unstuck.shapes import PromptKind
from unstuck.terminal.view import ScreenView

_ANCHOR_LETTERS = 16
_ELLIPSIS = re.compile(r"…|(?<!\[)\.\.\.")


@frozen
class Subject:
    text: str | None = None
    truncated: bool = False
    anchor: str = ""
    """The part of the subject that stays the same at any size of the terminal."""
    rows: tuple[str, ...] = ()
    width: int | None = None
    more_paths: tuple[str, ...] = ()


def read_subject(view: ScreenView, rule: DialogRule, drawn: str, mentioned: str | None) -> Subject:
    """`mentioned` is the subject as the question names it, which may be only a part."""
    found = rule.subject.search(drawn)
    block = group(found, "subject")
    if not block:
        expected = rule.kind in (PromptKind.COMMAND, PromptKind.EDIT) or rule.subject is not NOTHING
        truncated = expected or bool(rule.hidden.search(drawn))
        return Subject(mentioned, truncated, squeezed(mentioned or "")[-_ANCHOR_LETTERS:])
    gutters = _gutters(rule, block)
    rooms = [wcswidth(room) for _, gutter in gutters if (room := group(gutter, "room"))]
    width = min(rooms, default=view.cols) - rule.margin - wcswidth(group(found, "lead") or "")
    hidden = rule.hidden.search(drawn)
    if rule.kind is not PromptKind.COMMAND:
        # An address has no spaces, so every break in what a tool names is taken as a split word.
        return _names(gutters, width if rule.kind is PromptKind.EDIT else 0, bool(hidden))
    text = unwrapped_command([row for row, _ in gutters], width)
    anchor = squeezed(text)
    if hidden:
        lost_its_tail = group(hidden, "tail") is not None
        anchor = anchor[:_ANCHOR_LETTERS] if lost_its_tail else anchor[-_ANCHOR_LETTERS:]
    judged = _gutters(rule, group(found, "judged") or block)
    truncated = bool(hidden) or not _agrees_with_copy(rule, drawn, text)
    return Subject(text, truncated, anchor, tuple(row for row, _ in judged), width)


def _agrees_with_copy(rule: DialogRule, drawn: str, command: str) -> bool:
    """Whether a second drawing of the command starts alike and adds nothing. It may be cut."""
    if rule.copy is NOTHING:
        return True
    copy, rest = group(rule.copy.search(drawn), "copy") or "", squeezed(command)
    rows = list(filter(None, map(squeezed, copy.split("\n"))))
    if not rows or not rest.startswith(rows[0]):
        return False
    for row in rows:
        _, found, rest = rest.partition(row)
        if not found:
            return False
    return True


_Row = tuple[str, Match | None]


def _gutters(rule: DialogRule, block: str) -> list[_Row]:
    matches = ((row, rule.gutter.search(row)) for row in block.rstrip("\n").split("\n"))
    return [
        ((group(found, "row") or "" if found else row).rstrip(), found) for row, found in matches
    ]


def _names(rows: Sequence[_Row], width: int, hidden: bool) -> Subject:
    names = [rows[0][0].strip()]
    for (row, _), (following, gutter) in pairwise(rows):
        if group(gutter, "next"):
            names.append(following.strip())
        elif wcswidth(row) >= width or row.endswith(("/", "-")) or not row:
            names[-1] += following
        else:
            names[-1] += " " + following.lstrip()
    shortened = any(map(_ELLIPSIS.search, names))
    text = _ELLIPSIS.split(names[0])[-1].removeprefix("/" if shortened else "") or names[0]
    anchor = "".join(squeezed(name)[-_ANCHOR_LETTERS:] for name in names)
    whole = anchor if hidden or shortened else squeezed("|".join(names))
    return Subject(text, hidden or shortened, whole, more_paths=tuple(names[1:]))


def unwrapped_command(rows: Sequence[str], width: int) -> str:
    """The likeliest reading, for people. The guard judges every reading of the rows."""
    text = rows[0]
    for row, following in pairwise(rows):
        word = following.lstrip().partition(" ")[0]
        if not word or wcswidth(row) + 1 + wcswidth(word) <= width:
            text += "\n" + following
        elif wcswidth(row) >= width and wcswidth(row.rpartition(" ")[2] + word) > width:
            text += following
        else:
            text += " " + following.lstrip()
    return text.strip()
