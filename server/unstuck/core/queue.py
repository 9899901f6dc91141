"""An agent's queue as plain data, so that it can be carried to a new server and stored."""

from __future__ import annotations

from functools import lru_cache

from attrs import define, evolve, frozen

from unstuck import limits
from unstuck.shapes import FindingKind
from unstuck.shapes.turns import QueuedTask
from unstuck.text.masking import MASK, mask_secrets


@frozen
class PassingCause:
    """Names a finding that stops the queue only for as long as it holds."""

    kind: FindingKind
    task: int | None


@frozen
class QueueState:
    tasks: tuple[QueuedTask, ...] = ()
    last_id: int = 0
    sending: bool = False
    """The first task is on its way. This is stored before any of it is typed."""
    after_unfinished: bool = False
    """The latest turn has not ended well, or not yet."""
    stopped: str | None = None
    """Why nothing more is sent until a person says so."""
    carrying: bool = False
    """The first task is one that a handover cut off, and goes whatever has stopped the others."""
    stopped_for: PassingCause | None = None
    """Set if the stop may end with its cause, and so without a person."""

    def stopped_by(self, reason: str, cause: PassingCause | None = None) -> QueueState:
        """The first reason stands, unless it may pass sooner. An empty queue never stops."""
        old = self.stopped_for
        gives_way = old and (cause is None or old.kind is FindingKind.CAP)
        if not self.tasks or (self.stopped and not gives_way):
            return self
        return evolve(self, stopped=reason, stopped_for=cause)

    def going_on(self) -> QueueState:
        return evolve(self, stopped=None, stopped_for=None)

    def with_tasks(self, tasks: tuple[QueuedTask, ...]) -> QueueState:
        """Those that are left. What was said of the first task goes with it."""
        same = tasks[:1] == self.tasks[:1]
        state = evolve(self, sending=self.sending and same, carrying=self.carrying and same)
        return evolve(state if tasks else state.going_on(), tasks=tasks)

    def in_doubt(self, cause: str) -> QueueState:
        reason = f"Task {self.tasks[0].id} may have been sent ({cause}). Remove it if it was"
        return evolve(self, sending=False, carrying=False, stopped=reason, stopped_for=None)


@define
class Masking:
    masked: str | None = None


@lru_cache(limits.QUEUED_TASKS * 10)
def masking_of(text: str) -> Masking:
    """Remembers a task's masked text. That of a long task is put here by whoever can wait."""
    return Masking()


def masked_task(text: str) -> str:
    """A task as it is stored."""
    if (masking := masking_of(text)).masked is None:
        masking.masked = mask_secrets(text)
    return masking.masked


def survives_storing(task: QueuedTask) -> bool:
    return all(is_whole(masked_task(each)) for each in (task.text, task.verify or " "))


def is_whole(stored_task: str) -> bool:
    """A masked task would be another task, so it is never sent."""
    return bool(stored_task) and MASK not in stored_task
