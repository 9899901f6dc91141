"""What becomes of queued tasks when their agent or its server goes. None may go untold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import evolve

from unstuck import limits
from unstuck.core.queue import QueueState, survives_storing
from unstuck.errors import Code, UnstuckError
from unstuck.shapes.turns import QueuedTask

_HINT_CHARACTERS = 200


def resumable(stored: QueueState) -> tuple[QueueState, str | None]:
    """The queue to go on with, and what a person must be told about it."""
    if stored.sending:
        stored = stored.in_doubt("the server stopped")
    lost = [each for each in stored.tasks if not survives_storing(each)]
    if not lost:
        return stored, stored.stopped
    hints = _listed(evolve(each, text=each.text[:_HINT_CHARACTERS]) for each in lost)
    loss = f"Queued tasks were not stored, for a secret in them or by `storeMessages`: {hints}"
    warning = f"{stored.stopped}. {loss}" if stored.stopped else loss
    left = tuple(each for each in stored.tasks if each not in lost)
    return stored.with_tasks(left).going_on().stopped_by(warning), warning


def require_no_tasks(tasks_of: Sequence[tuple[str, Sequence[QueuedTask]]], outcome: str) -> None:
    """Refuse a request that would drop these agents' tasks. The error gives their text."""
    queues = " ".join(f"{name}: {_listed(tasks)}." for name, tasks in tasks_of if tasks)
    if queues:
        cause = f"{outcome}. {queues}"[: limits.QUEUE_CHARACTERS]
        raise UnstuckError(Code.TASKS_QUEUED, cause)


def _listed(tasks: Iterable[QueuedTask]) -> str:
    return ", ".join(f'task {it.id} "{it.text}"' if it.text else f"task {it.id}" for it in tasks)
