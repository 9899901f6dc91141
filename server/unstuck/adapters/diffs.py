"""Unified diffs of what an edit would do, bounded in size and in the work that they take."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import compress, count, islice
from operator import ne

from attrs import frozen

from unstuck import limits
from unstuck.parsing.regular_files import open_regular
from unstuck.shapes import ChangeKind
from unstuck.shapes.prompts import FileChange

_CONTEXT = 3
_COMPARISONS = 100_000
_COMPARED_LINES = 30_000
"""Past these, what lies between the first and last change is shown as replaced."""
_SEARCHED_CHARACTERS = 100_000_000
"""Past it, replacements are shown without the text around them."""


@frozen
class Edit:
    """A file's text before and after, or as much of each as is known."""

    path: str
    kind: ChangeKind
    old: str | None
    """None if it can't be read."""
    new: str

    @classmethod
    def of_writing(cls, path: str, content: str) -> Edit:
        if os.path.lexists(path):
            return cls(path, ChangeKind.UPDATE, text_of(path), content)
        return cls(path, ChangeKind.ADD, "", content)

    @classmethod
    def of_replacing(cls, path: str, replacements: Sequence[tuple[str, str, bool]]) -> Edit:
        """Each is the old text, the new text, and whether to replace every occurrence."""
        if not any(old for old, _, _ in replacements):
            return cls.of_writing(path, "".join(new for _, new, _ in replacements))
        before = after = text_of(path)
        if len(replacements) * len(before or "") > _SEARCHED_CHARACTERS:
            after = None
        for old, new, everywhere in replacements:
            times = after.count(old) if after and old else 0
            if not after or not times or len(after) + times * len(new) > 2 * limits.USER_FILE_BYTES:
                olds, news = ("".join(f"{each[n]}\n" for each in replacements) for n in (0, 1))
                return cls(path, ChangeKind.UPDATE, olds, news)
            after = after.replace(old, new, -1 if everywhere else 1)
        return cls(path, ChangeKind.UPDATE, before, after or "")


def text_of(path: str) -> str | None:
    """None for a file that is missing, special, binary or too large."""
    try:
        with open(path, "rb", opener=open_regular) as file:
            data = file.read(limits.USER_FILE_BYTES + 1)
    except OSError:
        return None
    if len(data) > limits.USER_FILE_BYTES or b"\0" in data:
        return None
    return data.decode(errors="replace").replace("\r\n", "\n")


def changes_of(edits: Iterable[Edit]) -> tuple[FileChange, ...]:
    """Every file is listed, even when there is no room left for its diff."""
    changes, room = [], limits.ALL_DIFFS_CHARACTERS
    for edit in edits:
        diff, most = _diff(edit) if room else "", min(room, limits.DIFF_CHARACTERS)
        is_cut = not room or len(diff) > most or edit.old is None
        is_cut |= len(edit.new) > limits.USER_FILE_BYTES
        changes.append(FileChange(edit.path, edit.kind, diff[:most], is_cut))
        room -= len(changes[-1].diff)
    return tuple(changes)


def _diff(edit: Edit) -> str:
    before = "/dev/null" if edit.kind is ChangeKind.ADD else edit.path
    after = "/dev/null" if edit.kind is ChangeKind.DELETE else edit.path
    hunks = _hunks(_lines(edit.old or ""), _lines(edit.new.replace("\r\n", "\n")))
    return f"--- {before}\n+++ {after}\n{''.join(islice(hunks, limits.DIFF_CHARACTERS // 2))}"


def _lines(text: str) -> list[str]:
    *whole, last = text[: limits.USER_FILE_BYTES].split("\n")
    unended = [f"{last}\n\\ No newline at end of file"] if last else []
    return whole + unended


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    start = max(0, _shared(old, new) - _CONTEXT)
    old, new = old[start:], new[start:]
    end = max(0, _shared(old[::-1], new[::-1]) - _CONTEXT)
    old, new = old[: len(old) - end], new[: len(new) - end]
    groups: Iterable[Sequence[tuple[str, int, int, int, int]]]
    if len(old) + len(new) > _COMPARED_LINES:
        groups = [[("replace", 0, len(old), 0, len(new))]]
    else:
        groups = _Matcher(old, new).get_grouped_opcodes(_CONTEXT)
    for group in groups:
        first, last = group[0], group[-1]
        removed = _range(start + first[1], start + last[2])
        yield f"@@ -{removed} +{_range(start + first[3], start + last[4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            mark = " " if tag == "equal" else "-"
            yield from (f"{mark}{line}\n" for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line}\n" for line in new[new_start:new_end])


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    """difflib can take minutes. This stops looking for shared lines, so the diff is only longer."""

    b2j: dict[str, list[int]]

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._left = old, _COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if self._left > 0:
            self._left -= sum(1 + len(self.b2j.get(line, ())) for line in self._old[alo:ahi])
        if self._left <= 0:
            return Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)
