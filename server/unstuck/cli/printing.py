"""Prints text that an agent may have written, so that it can't drive the user's terminal."""

from __future__ import annotations

import json
import sys

from unstuck.text.escaping import printable

__all__ = ["print_json", "printable", "warn"]


def print_json(value: object) -> None:
    """One line of printable ASCII."""
    print(json.dumps(value).replace("\x7f", r"\u007f"))


def warn(message: str) -> None:
    print(f"unstuck: {printable(message)}", file=sys.stderr)


def agreed(question: str) -> bool:
    """Only a person at a terminal is asked. A script goes on."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
