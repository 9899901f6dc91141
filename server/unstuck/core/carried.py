"""Marks the state that a new shared server takes over from the last one.

    class Turns:
        open: Carried[bool]

        def taken_over(self) -> None: ...

The attribute must be plain data. An object with marks is found if it is an attribute of the agent,
of a session's parts, or of another such object. Its `taken_over`, if it has one, runs once all is
back: routines don't survive, so that is the place to deal with one that was cut short.

Marked state is saved before a key is written and before a snapshot is published. An attribute's
name is part of the format: after a rename or a removal, agents are taken over in `manual`.
"""

from __future__ import annotations

from typing import Annotated, TypeVar

T = TypeVar("T")

MARK = "carried"
Carried = Annotated[T, MARK]
