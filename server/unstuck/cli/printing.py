"""Prints text that an agent may have written, so that it can't drive the user's terminal."""

from __future__ import annotations

import json
import sys

from unstuck.errors import Code, UnstuckError
from unstuck.text.escaping import printable

__all__ = [
    "confirm",
    "has_a_person",
    "print_json",
    "printable",
    "require_consent",
    "warn",
    "warn_of",
]

_QUOTING = (Code.COULD_NOT_START, Code.CONFLICT, Code.NEEDS_MENDING)


def print_json(value: object) -> None:
    """Print the value as one line of printable ASCII."""
    print(json.dumps(value).replace("\x7f", r"\u007f"))


def warn(message: str) -> None:
    print(f"unstuck: {printable(message)}", file=sys.stderr)


def warn_of(error: UnstuckError) -> None:
    """What a setup, a check or a hook has printed follows the cause, and is marked as quoted."""
    cause, *output = str(error).split("\n") if error.code in _QUOTING else [str(error)]
    warn(cause)
    for line in output:
        print(f"  | {printable(line)}", file=sys.stderr)


def confirm(question: str) -> bool:
    """Ask a yes/no question. Without a terminal, as in a script, the answer is yes."""
    if not has_a_person():
        return True
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def require_consent(question: str, undone: str) -> None:
    """For what a script too must ask for. `undone` says what a refusal has left undone."""
    if not has_a_person():
        raise UnstuckError(Code.INVALID_PARAMS, f"{undone}; add `--yes` to do it")
    if not confirm(question):
        raise UnstuckError(Code.CONFLICT, undone)


def has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()
