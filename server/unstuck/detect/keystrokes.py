"""Tells a person's keys from what a terminal sends by itself."""

from __future__ import annotations

import regex

_NOT_A_PERSON = regex.compile(
    r"""
      \x1b\[[IO]                                       # focus
    | \x1b\[<(?:35|39|43|47|51|55|59|63);\d+;\d+[Mm]   # the mouse moving with no button down
    | \x1b\[M[CGKOSW\[_]..                             # the same, in the old encoding
    | \x1b\[(?:\??\d+;\d+(?:;\d+)?R | [?>][\d;]*[cun] | \d+n | \??[\d;]+\$y | [\d;]+t)
    | \x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)            # replies
    """,
    regex.VERBOSE | regex.DOTALL,
)
_NAVIGATION = regex.compile(
    r"\x1b[\[O][\d;]*[A-DFHZ]|\x1b\[[1-8](?:;\d+)?~|\x1b\[<6[4-7];\d+;\d+[Mm]|[\t\x7f\x08]"
)


def persons_keys(data: str) -> str:
    return _NOT_A_PERSON.sub("", data) if "\x1b" in data else data


def may_answer(keys: str) -> bool:
    """False for keys that only move about or rub out."""
    return bool(_NAVIGATION.sub("", keys))


def ends_the_line(keys: str) -> bool:
    return keys.endswith(("\r", "\n", "\x03", "\x04", "\x15"))
