"""What of a queue may go into an agent's record."""

from __future__ import annotations

from functools import lru_cache

from attrs import evolve

from unstuck import limits
from unstuck.core.queue import QueueState
from unstuck.text.masking import mask_secrets


def storable(queue: QueueState, *, with_text: bool) -> QueueState | None:
    """A masked task would be another task, so one with a secret is stored with no text at all."""
    if not queue.tasks:
        return None
    tasks = (
        each if with_text and not _holds_secret(each.text) else evolve(each, text="")
        for each in queue.tasks
    )
    return evolve(queue, tasks=tuple(tasks))


def resumable(stored: QueueState) -> tuple[QueueState, str | None]:
    """The queue to go on with, and what a person must be told about it."""
    if stored.sending:
        stored = stored.in_doubt("the server stopped")
    lost = ", ".join(str(each.id) for each in stored.tasks if not each.text)
    if not lost:
        return stored, stored.stopped
    loss = f"Queued tasks were not stored, for a secret in them or by `storeMessages`: {lost}"
    warning = f"{stored.stopped}. {loss}" if stored.stopped else loss
    left = tuple(each for each in stored.tasks if each.text)
    return evolve(stored, tasks=left, stopped=warning if left else None), warning


@lru_cache(limits.QUEUED_TASKS * 10)
def _holds_secret(text: str) -> bool:
    return mask_secrets(text) != text
