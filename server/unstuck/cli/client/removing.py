"""Removes an agent or its queued tasks, and asks the person first where work could be lost."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from unstuck.cli.client.connection import Connection
from unstuck.cli.client.lookup import id_of
from unstuck.cli.printing import confirm, has_a_person, warn
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot

T = TypeVar("T")


def remove_agent(connection: Connection, agent: Snapshot, discard_tasks: bool = False) -> None:
    """Remove the agent, and offer to remove its worktree too where that loses no work."""
    wanted = False
    will_go = discard_tasks or not agent["queue"]
    if will_go and agent["project"]["worktree"]:
        state = connection.call("agent/worktree", id_of(agent))
        if state["path"] and state["keep"]:
            warn(
                f"{state['path']} stays. {state['keep']}. See `unstuck land` and `unstuck discard`."
            )
        elif state["path"] and has_a_person():
            ignored = (
                f", with the ignored {', '.join(state['ignored'])}" if state["ignored"] else ""
            )
            wanted = confirm(f"{state['path']} is clean and merged. Remove it{ignored}?")
    connection.call(
        "agent/remove",
        {"agentId": agent["agentId"], "removeWorktree": wanted, "discardTasks": discard_tasks},
    )


def add_discard_tasks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--discard-tasks", action="store_true", help="drop queued tasks too")


def confirming_task_loss(request: Callable[[bool], T], *, agreed: bool) -> T:
    """Call `request(False)`. If tasks would be lost, print them, ask, and call `request(True)`."""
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
