"""Puts the server's refusal to drop queued tasks to the person."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TypeVar

from unstuck.cli.client.changes import has_a_person
from unstuck.cli.printing import confirm, warn
from unstuck.errors import Code, UnstuckError

T = TypeVar("T")


def add_discard_tasks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--discard-tasks", action="store_true", help="drop queued tasks too")


def minding_tasks(request: Callable[[bool], T], *, agreed: bool) -> T:
    """`request` is told whether tasks may go. That is true only after their text was printed."""
    try:
        return request(False)
    except UnstuckError as error:
        if error.code is not Code.TASKS_QUEUED:
            raise
        warn(str(error))
    if not (agreed or (has_a_person() and confirm("Drop these tasks?"))):
        hint = "" if has_a_person() else ". `--discard-tasks` drops them"
        raise UnstuckError(Code.TASKS_QUEUED, f"The tasks are kept{hint}")
    return request(True)
