"""`unstuck reload`: replace the shared server with the installed version. Its agents run on."""

from __future__ import annotations

import argparse
from contextlib import suppress

from unstuck import __version__
from unstuck.cli.client import daemon
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.client.connection import Connection
from unstuck.cli.printing import warn
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.keeper import control
from unstuck.process import shared_socket

_ANSWER_SECONDS = 5
_NO_KEEPER = (
    "the shared server has no keeper, so its agents would end with it. When they can spare a"
    " moment: `unstuck stop`, then `unstuck resume`"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    stream = shared_socket.find_server()
    if stream is None:
        return show(args, {"reloaded": False}, "No shared server is running.")
    with Connection(stream) as connection:
        if control.status() is None:
            raise UnstuckError(Code.INVALID_REQUEST, _NO_KEEPER)
        # A server that hangs must still be replaced.
        with suppress(UnstuckError):
            _show_unstored_tasks(connection)
    try:
        control.reload(*daemon.server_program())
    except UnstuckError as error:
        if error.code is not Code.COULD_NOT_START:
            raise
        cause = f"the new server can't start: {error}. Agents run on"
        raise UnstuckError(Code.INTERNAL_ERROR, cause) from None
    result = {"reloaded": True, "version": __version__}
    return show(args, result, f"Reloaded. The shared server is Unstuck {__version__}.")


def _show_unstored_tasks(connection: Connection) -> None:
    """Another version goes on from the stored files, so this is the last chance to see these."""
    # Slow to import.
    from unstuck.core.queue import is_whole
    from unstuck.store.agent_list import AgentListStore

    store = AgentListStore(paths.state_folder())
    entries = filter(None, map(store.get, store.keys()))
    unstored = {
        (entry.name, task.id)
        for entry in entries
        for task in (entry.queue.tasks if entry.queue else ())
        if not is_whole(task.text)
    }
    if (
        not unstored
        or connection.call("server/info", {}, _ANSWER_SECONDS)["version"] == __version__
    ):
        return
    for agent in connection.call("agent/list")["agents"]:
        for task in connection.call("agent/queue", {"agentId": agent["agentId"]})["tasks"]:
            if (agent["name"], task["id"]) in unstored:
                advice = "was not stored, so queue it again if it is gone"
                warn(f"{agent['name']}: task {task['id']} {advice}: {task['text']}")
