"""Asks the terminal for its colours, by which an agent picks a light or a dark theme."""

from __future__ import annotations

import re
from collections.abc import Iterable

# Every terminal answers the last query, which shows that no answer to the others is coming.
QUERY = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[c"
LAST_REPLY = "\x1b[?"

_ROLES = {"10": "foreground", "11": "background"}
_COLOUR = re.compile(r"(?i)\x1b\](1[01]);rgba?:([\da-f]{1,4})/([\da-f]{1,4})/([\da-f]{1,4})")


def colours_in(replies: Iterable[str]) -> dict[str, str]:
    """`foreground` and `background` as `#rrggbb`, as far as the terminal has told them."""
    return {
        _ROLES[found[1]]: "#" + "".join((channel * 2)[:2].lower() for channel in found.groups()[1:])
        for found in map(_COLOUR.match, replies)
        if found
    }
