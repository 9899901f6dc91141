"""Prints text that an agent may have written, so that it can't drive the user's terminal."""

from __future__ import annotations

import json
import sys

from unstuck.escaping import printable

__all__ = ["print_json", "printable", "warn"]


def print_json(value: object) -> None:
    """One line of printable ASCII."""
    print(json.dumps(value).replace("\x7f", r"\u007f"))


def warn(message: str) -> None:
    print(f"unstuck: {printable(message)}", file=sys.stderr)
