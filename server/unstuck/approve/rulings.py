"""Runs a check of the guard at once, and again with a look at the disk if it asked for one."""

from __future__ import annotations

from collections.abc import Callable

from attrs import define

from unstuck.core.context import Context
from unstuck.core.looks import GuardCheck
from unstuck.errors import UnstuckError
from unstuck.guard.disk import Disk


@define
class Ruling:
    reason: str | None
    made_at: float
    is_looking: bool = False
    """Until the look ends, `reason` is only what the text says."""


def rule(
    context: Context, check: GuardCheck, once_looked: Callable[[], None] = lambda: None
) -> Ruling:
    unseen = Disk()
    ruling = Ruling(check(unseen), context.clock.now)

    def looked(result: str | UnstuckError | None) -> None:
        ruling.reason = (
            unlooked(ruling.reason, result) if isinstance(result, UnstuckError) else result
        )
        ruling.is_looking = False
        once_looked()

    ruling.is_looking = unseen.was_asked and context.looks.start(check, looked)
    return ruling


def unlooked(reason: str | None, failure: UnstuckError) -> str:
    """A look that fails holds the call, whatever its text says."""
    return f"{reason or ''} The guard could not look at what it would touch. {failure}.".lstrip()
