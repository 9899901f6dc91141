"""Works out which command lines could have been drawn as the given rows.

A CLI draws a wrap like a newline. A break is surely a newline where the next word would have
fitted. Elsewhere it may also be a space, or nothing at all if the row is full or ends where a word
may be split. With few such breaks every combination is a reading. With more, every combination of
any three breaks in a row is in some reading, and so is a newline before a longer wrapped command.
A reading is one such command line. A joint is what a break stands for: newline, space or nothing.
"""

import re
from collections.abc import Sequence
from itertools import chain, cycle, product
from math import prod

from wcwidth import wcswidth

from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.syntax import UnreadableError
from unstuck.guard.shell.tree import has_shell_form, quoted_spans, require_plain_text

MAX_COMBINATIONS = 36
NEIGHBOURS = 3
LONGEST_RUN = 8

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
        """The command lines that the rows may stand for, the likeliest first."""
        if prod(map(len, self._choices)) <= MAX_COMBINATIONS:
            return [self._text(joints) for joints in product(*self._choices)]
        start = self._parsing_start(budget)
        viable = self._viable(start, budget)
        mixed = dict.fromkeys(self._text(_repeated(turn, viable)) for turn in _TURNS)
        if not all(has_shell_form(text, budget) for text in mixed):
            raise UnreadableError("its rows can be read in too many ways")
        uniform = [self._text(_repeated((joint,), self._choices)) for joint in _ANY]
        return list(dict.fromkeys((self._text(start), *mixed, *uniform)))

    def _parsing_start(self, budget: Budget) -> _Joints:
        """Finds a reading that parses, in which all breaks are joined alike, or all but one."""
        uniform = [_repeated((joint,), self._choices) for joint in reversed(_ANY)]
        all_but_one = (
            _changed(joints, index, joint)
            for joints in uniform
            for index, choices in enumerate(self._choices)
            for joint in choices
            if joint != joints[index]
        )
        for joints in chain(uniform, all_but_one):
            if has_shell_form(self._text(joints), budget):
                return joints
        raise UnreadableError("its rows can be read in too many ways")

    def _viable(self, start: _Joints, budget: Budget) -> list[_Joints]:
        """For each break, the joints that keep the reading parsing. In quoted text all do."""
        quoted = quoted_spans(self._text(start), budget)
        viable, offset = [], 0
        for index, choices in enumerate(self._choices):
            offset += len(self._rows[index].encode())
            if len(choices) > 1 and not any(offset in span for span in quoted):
                others = (joint for joint in choices if joint != start[index])
                texts = {joint: self._text(_changed(start, index, joint)) for joint in others}
                failing = {j for j, text in texts.items() if not has_shell_form(text, budget)}
                choices = tuple(joint for joint in choices if joint not in failing)
            viable.append(choices)
            offset += len(start[index])
        return viable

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


def _repeated(turn: _Joints, choices: list[_Joints]) -> _Joints:
    """Repeat the pattern `turn` across all breaks, wherever a break allows that joint."""
    pairs = zip(cycle(turn), choices, strict=False)
    return tuple(joint if joint in allowed else allowed[0] for joint, allowed in pairs)


def _changed(joints: _Joints, index: int, joint: str) -> _Joints:
    return (*joints[:index], joint, *joints[index + 1 :])


def _cells(text: str) -> int:
    drawn = text.expandtabs()
    return max(len(drawn), wcswidth(drawn))


_ANY = ("", " ", "\n")
_TURNS = [
    *product(_ANY, repeat=NEIGHBOURS),
    *(_changed((" ",) * LONGEST_RUN, index, "\n") for index in range(LONGEST_RUN)),
]
