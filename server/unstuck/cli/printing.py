"""Prints text that an agent may have written, so that it can't drive the user's terminal."""

from __future__ import annotations

import json
import sys

from unstuck.text.escaping import printable

__all__ = ["confirm", "has_a_person", "print_json", "printable", "warn"]


def print_json(value: object) -> None:
    """Print the value as one line of printable ASCII."""
    print(json.dumps(value).replace("\x7f", r"\u007f"))


def warn(message: str) -> None:
    print(f"unstuck: {printable(message)}", file=sys.stderr)


def confirm(question: str) -> bool:
    """Ask a yes/no question. Without a terminal, as in a script, the answer is yes."""
    if not has_a_person():
        return True
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()
