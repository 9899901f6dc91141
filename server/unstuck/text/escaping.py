"""Spells out the characters with which an agent's text could drive a terminal or forge a line."""

from __future__ import annotations

import re

# C0 and C1 controls, line separators, whatever reorders or hides text, and lone surrogates.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ud800-\udfff]"
)


def printable(text: str) -> str:
    """One line, with each unsafe character spelt out: dropping one could disguise a command."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
