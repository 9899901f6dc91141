"""`unstuck stop`: end the shared server and its agents, whatever its version or its state."""

from __future__ import annotations

import argparse
import contextlib
import socket
from functools import partial
from typing import TYPE_CHECKING

from unstuck.cli.client import daemon
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.client.connection import Connection, NoAnswer, ServerGone
from unstuck.cli.client.lookup import has_exited, resume_hint
from unstuck.cli.client.removing import confirming_task_loss
from unstuck.cli.printing import confirm, has_a_person
from unstuck.keeper import control
from unstuck.process import shared_socket

if TYPE_CHECKING:
    from unstuck.cli.client.wire import StopParams

_ANSWER_SECONDS = 5
_SHUTDOWN_SECONDS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="don't ask first")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    # Slow to import, and `--help` has no need of it.
    from unstuck.cli.web.process import stop_web

    stream = shared_socket.find_server()
    if stream is None:
        stop_web()
        return show(args, {"stopped": False}, "No shared server is running.")
    while stream:
        pid = _pid_behind(stream)
        if not _stop(args, stream):
            return 1
        stream = _displaced_server(pid)
    stop_web()
    return show(args, {"stopped": True}, f"Stopped. {resume_hint()}".rstrip())


def _displaced_server(stopped_pid: int | None) -> socket.socket | None:
    """Connect to an older server that has got its socket back. A newly started one is spared."""
    if stream := shared_socket.find_server():
        # psutil is slow to import.
        from unstuck.process.identity import is_older_than_this_process

        pid = _pid_behind(stream)
        if pid and pid != stopped_pid and is_older_than_this_process(pid):
            return stream
        stream.close()
    return None


def _pid_behind(stream: socket.socket) -> int | None:
    try:
        return shared_socket.peer_pid(stream)
    except OSError:
        # macOS does not tell once the other end has hung up.
        return None


def _stop(args: argparse.Namespace, stream: socket.socket) -> bool:
    """Stop one server and its keeper. False if the person declines."""
    keeper, asked = control.status(), False
    with Connection(stream) as connection, contextlib.suppress(ServerGone):
        try:
            agents = connection.call("agent/list", seconds=_ANSWER_SECONDS)["agents"]
            names = ", ".join(agent["name"] for agent in agents if not has_exited(agent))
            if names and not _confirm(args, f"This ends {names}. Stop?"):
                return False
            asked = True
            confirming_task_loss(
                partial(_stop_server, connection), agreed=args.yes or not has_a_person()
            )
            _await_end(connection)
        except NoAnswer:
            if not _confirm(args, "The server does not answer. Kill it and its agents?"):
                return False
            asked = True
            if not keeper:
                if not daemon.kill(stream):
                    raise
                _await_end(connection)
    # By now an editor may have started another keeper.
    if keeper and (left := control.status()) and left["pid"] == keeper["pid"]:
        if left["running"] and not (asked or _confirm(args, "The server is down. End its agents?")):
            return False
        _stop_keeper(list(left["running"]))
    return True


def _stop_server(connection: Connection, discard_tasks: bool) -> None:
    params: StopParams = {"discardTasks": True} if discard_tasks else {}
    connection.call("server/stop", params, _SHUTDOWN_SECONDS)


def _stop_keeper(runs: list[str]) -> None:
    # Slow to import.
    import asyncio

    from unstuck.process import process_tree

    control.stop()
    if runs:
        asyncio.run(process_tree.end_all([], runs))


def _confirm(args: argparse.Namespace, question: str) -> bool:
    return args.yes or confirm(question)


def _await_end(connection: Connection) -> None:
    """Raises ServerGone once the server exits, or NoAnswer if it does not exit in time."""
    while connection.receive_within(_SHUTDOWN_SECONDS):
        connection.dispatch()
    raise NoAnswer("server/stop", _SHUTDOWN_SECONDS)
