"""Prints text that an agent may have written, so that it can't drive the user's terminal."""

from __future__ import annotations

import json
import re
import sys

# C0 and C1 controls, line separators, whatever reorders or hides text, and lone surrogates.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ud800-\udfff]"
)


def printable(text: str) -> str:
    """One line, with each unsafe character spelt out: dropping one could disguise a command."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_json(value: object) -> None:
    """One line of printable ASCII."""
    print(json.dumps(value).replace("\x7f", r"\u007f"))


def warn(message: str) -> None:
    print(f"unstuck: {printable(message)}", file=sys.stderr)
