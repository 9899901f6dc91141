"""Queries to the user's terminal, and parsers for its replies."""

from __future__ import annotations

import re
from collections.abc import Iterable

COLOURS = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\"
KEYBOARD = "\x1b[?u"
CURSOR = "\x1b[6n"
LAST = "\x1b[c"
"""Sent after each query. Every terminal answers it, so its reply marks the end of the replies."""

REPLY = re.compile(r"\x1b\]1[01];[^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[(?:\?[\d;]*[cu]|(\d+);\d+R)")
LAST_REPLY = re.compile(r"\x1b\[\?[\d;]*c")

_ROLES = {"10": "foreground", "11": "background"}
_COLOUR = re.compile(r"(?i)\x1b\](1[01]);rgba?:([\da-f]{1,4})/([\da-f]{1,4})/([\da-f]{1,4})")


def colours_in(replies: Iterable[str]) -> dict[str, str]:
    """`foreground` and `background` as `#rrggbb`, by which an agent picks its theme."""
    return {
        _ROLES[found[1]]: "#" + "".join((channel * 2)[:2].lower() for channel in found.groups()[1:])
        for found in map(_COLOUR.match, replies)
        if found
    }


def has_kitty_keyboard(replies: Iterable[str]) -> bool:
    return any(re.fullmatch(r"\x1b\[\?\d*u", reply) for reply in replies)


def cursor_row_in(replies: Iterable[str]) -> int | None:
    """The row of the last cursor report, counted from 0."""
    rows = [found[1] for found in map(REPLY.match, replies) if found and found[1]]
    return int(rows[-1]) - 1 if rows else None
