"""An agent's queue in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unstuck.cli.client.wire import QueueStatus


def queue_summary(queue: QueueStatus) -> str:
    count = f"{queue['length']} task{'s' * (queue['length'] != 1)} queued"
    if queue["stopped"]:
        return f"{count}, and stopped. {queue['reason']}"
    return f"{count}. {queue['reason']}" if queue["reason"] else count


def unstored_notice(task_id: int) -> str:
    cause = "it seems to hold a secret, or `storeMessages` is off"
    return f"Task {task_id} is not stored, so it ends with the server: {cause}."
