"""Works out which command lines could have been drawn as the given rows.

A CLI draws a wrap like a newline. A break is surely a newline where the next word would have
fitted. Elsewhere it may also be a space, or nothing at all if the row is full or ends where a word
may be split. With few such breaks every combination is a reading. With more, every combination of
each run of neighbouring breaks is in some reading, since a command's own rows are neighbours.
"""

import re
from collections.abc import Sequence
from itertools import product
from math import prod

from wcwidth import wcswidth

from unstuck.approve.guard.shell.budget import Budget
from unstuck.approve.guard.shell.syntax import UnreadableError
from unstuck.approve.guard.shell.tree import has_shell_form, require_plain_text

MAX_COMBINATIONS = 36
NEIGHBOURS = 3
MAX_UNCLEAR_BREAKS = 60

_Joints = tuple[str, ...]


class Rows:
    def __init__(self, rows: Sequence[str], width: int | None) -> None:
        require_plain_text("\n".join(rows))
        self._rows = [row if width is None else row.rstrip(" ") for row in rows] or [""]
        pairs = zip(self._rows, self._rows[1:], strict=False)
        self._choices = [_joints(row, following, width) for row, following in pairs]

    def could_be(self, line: str) -> bool:
        """Whether the line is one of the readings, but for the blanks at the breaks."""
        rest = line
        for row, choices in zip(self._rows, [*self._choices, ("",)], strict=True):
            if not rest.startswith(row.strip()):
                return False
            after = rest.removeprefix(row.strip())
            rest = after.lstrip()
            gap = after.removesuffix(rest)
            if row.strip() and ("\n" if "\n" in gap else gap[:1]) not in choices:
                return False
        return not rest

    def readings(self, budget: Budget) -> list[str]:
        """The likeliest comes first."""
        if prod(map(len, self._choices)) <= MAX_COMBINATIONS:
            return [self._text(joints) for joints in product(*self._choices)]
        if sum(len(choices) > 1 for choices in self._choices) > MAX_UNCLEAR_BREAKS:
            raise UnreadableError("too many of its rows may or may not be wrapped")
        uniform = [tuple(_nearest(joint, each) for each in self._choices) for joint in _ANY]
        mixed = self._mixed(self._parsing_start(uniform, budget), budget)
        return list(dict.fromkeys(map(self._text, uniform + mixed)))

    def _parsing_start(self, uniform: list[_Joints], budget: Budget) -> _Joints:
        wrapped, _, broken = uniform
        # Long lines of a heredoc wrap, while its first and last lines have to stand alone.
        for joints in (broken, wrapped, *uniform):
            if has_shell_form(self._text(joints), budget):
                return joints
        raise UnreadableError("its rows can be read in too many ways")

    def _mixed(self, start: _Joints, budget: Budget) -> list[_Joints]:
        """Varies all breaks at once, in step with those a few rows away."""
        viable = [
            tuple(
                joint
                for joint in choices
                if joint == start[index]
                or has_shell_form(self._text((*start[:index], joint, *start[index + 1 :])), budget)
            )
            for index, choices in enumerate(self._choices)
        ]
        mixed = [
            tuple(_nearest(turn[index % NEIGHBOURS], each) for index, each in enumerate(viable))
            for turn in product(_ANY, repeat=NEIGHBOURS)
        ]
        return list(dict.fromkeys(mixed))

    def _text(self, joints: _Joints) -> str:
        return "".join(row + joint for row, joint in zip(self._rows, (*joints, ""), strict=True))


def _joints(row: str, following: str, width: int | None) -> _Joints:
    next_word = re.match(r"\s*\S+", following)
    if width is None or not row or not next_word:
        return ("\n",)
    room = width - _cells(row)
    if room > _cells(next_word[0]):
        return ("\n",)
    # A wide character may leave the last cell empty, and some CLIs also wrap after punctuation.
    may_split_word = room <= 1 or row[-1] in "-/|!?}" or not row[-1].isascii()
    return _ANY if may_split_word else (" ", "\n")


def _nearest(joint: str, choices: _Joints) -> str:
    return joint if joint in choices else choices[0]


def _cells(text: str) -> int:
    drawn = text.expandtabs()
    return max(len(drawn), wcswidth(drawn))


_ANY = ("", " ", "\n")
