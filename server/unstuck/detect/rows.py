"""Small facts about rows of text, shared by the parts that read a screen."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from textwrap import dedent

from wcwidth import wcwidth

_LEFT_FRAME = re.compile(r"^(?: *[│┃║▌](?= |$))+")
_RIGHT_FRAME = re.compile(r"(?<! )(?:(?: *[│┃║][█▄▀]?)+$| {2,}[█▄▀]$)")
_AROUND_A_TITLE = re.compile(r"^ *(?:[╭┌╰└]─*|[─━═╌▔]+) ?| ?(?<![─━═╌▔])[─━═╌▔]+[╮┐╯┘]?$|^ *[▲▼]$")
_BORDER = re.compile(r"[─━═╌┄▔▁▄▀█╭╮╰╯┌┐└┘╔╗╚╝├┤╹ ]*")


@lru_cache(2048)
def unframed(row: str) -> str:
    """A row without the frames around it, in the same columns. A border becomes blank."""
    row = _LEFT_FRAME.sub(lambda frame: " " * len(frame[0]), row)
    if row.endswith(("│", "┃", "║", "█", "▄", "▀")):
        row = _RIGHT_FRAME.sub("", row)
    return "" if _BORDER.fullmatch(row) else row.replace("\xa0", " ").rstrip()


@lru_cache(16)
def without_borders(text: str) -> str:
    """A dialog's words, for a place that draws its own frame."""
    rows = (_AROUND_A_TITLE.sub("", unframed(row)) for row in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", dedent("\n".join(rows))).strip("\n")


def indent(row: str) -> int:
    return len(row) - len(row.lstrip(" "))


def flat(text: str) -> str:
    """The text on one line, as it read before it was wrapped."""
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """The text without white space, so equal at any width, even where a wrap splits a word."""
    return "".join(text.split())


def end_of(rows: Sequence[str], end: int) -> int:
    """The end of the rows before `end`, less the blank ones that trail them."""
    while end > 0 and not rows[end - 1]:
        end -= 1
    return end


@lru_cache(1024)
def columns(row: str, left: int, right: int) -> str:
    """The part of a row that is drawn between two columns."""
    kept, column = [], 0
    for character in row:
        if left <= column < right:
            kept.append(character)
        column += max(0, wcwidth(character))
    return "".join(kept).rstrip()
