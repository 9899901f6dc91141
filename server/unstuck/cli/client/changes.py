"""What the commands about an agent's files share."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection
from unstuck.cli.client.lookup import find_agent, id_of
from unstuck.cli.printing import confirm, warn

if TYPE_CHECKING:
    from unstuck.cli.client.wire import RemoveParams, Snapshot


@contextmanager
def agent_with_files(name: str) -> Iterator[tuple[Connection, str | None, str | None]]:
    """The `agentId` of an agent in the list, else the `name` of one that has only checkpoints."""
    with shared.join_or_start() as connection:
        agents = connection.call("agent/list")["agents"]
        if any(name in (each["agentId"], each["name"]) for each in agents):
            yield connection, find_agent(agents, name)["agentId"], None
        else:
            yield connection, None, name


def ordinal(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 on")
    return int(text)


def has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def remove_agent(connection: Connection, agent: Snapshot, discard_tasks: bool = False) -> None:
    """Offers to remove its worktree too, where that loses no work."""
    wanted = False
    will_go = discard_tasks or not agent["queue"]
    if will_go and ".worktrees/" in agent["project"]["root"]:
        state = connection.call("agent/worktree", id_of(agent))
        if state["path"] and state["keep"]:
            warn(f"{state['path']} stays. {state['keep']}.")
        elif state["path"] and has_a_person():
            ignored = (
                f", with the ignored {', '.join(state['ignored'])}" if state["ignored"] else ""
            )
            wanted = confirm(f"{state['path']} is clean and merged. Remove it{ignored}?")
    params: RemoveParams = {"agentId": agent["agentId"]}
    if wanted:
        params["removeWorktree"] = True
    if discard_tasks:
        params["discardTasks"] = True
    connection.call("agent/remove", params)
