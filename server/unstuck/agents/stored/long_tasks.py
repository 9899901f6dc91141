"""Masks a long task in a child, so that storing it does not hold up the event loop."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from unstuck import limits
from unstuck.core.queue import masked_task, masking_of
from unstuck.errors import UnstuckError
from unstuck.process.forked import in_child
from unstuck.store.agent_list import StoredAgent

_LONG_CHARACTERS = 32 * 1024


async def mask_ahead(text: str, seconds: float = 30) -> None:
    """If this fails, the text is masked when it is stored."""
    if _LONG_CHARACTERS < len(text) <= limits.QUEUE_CHARACTERS and not masking_of(text).masked:
        with suppress(UnstuckError):
            masked = await in_child(partial(masked_task, text), seconds, must_finish=False)
            masking_of(text).masked = masked


def reuse_masks(entry: StoredAgent, *, stored: StoredAgent | None) -> None:
    """A new server need not mask again the tasks that the last one has stored."""
    if stored is None:
        return
    texts = {task.id: task.text for task in entry.queue.tasks} if entry.queue else {}
    for task in stored.queue.tasks if stored.queue else ():
        if task.text and task.id in texts:
            masking_of(texts[task.id]).masked = task.text
    masking_of(stored.handover.text).masked = stored.handover.text
