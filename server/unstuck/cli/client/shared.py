"""Joins the user's shared server, and starts it if asked to."""

from __future__ import annotations

import os
import re
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from unstuck import __version__
from unstuck.cli.client.connection import Connection, ServerGone
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError
from unstuck.process import inheritance, shared_socket

if TYPE_CHECKING:
    from subprocess import Popen

    from unstuck.cli.client.wire import HelloParams, InheritParams, ServerInfo

# Importing the messages for these numbers would double the startup time of a command.
PROTOCOL_VERSION = 1
PROTOCOL_REVISION = 1
_HELLO_SECONDS = 30
_RETRY_SECONDS = 0.05
_HOW_TO_UPGRADE = "When its agents can spare a moment: `unstuck stop`, then `unstuck resume`."
_HOW_TO_RELOAD = "`unstuck reload` replaces it, and its agents run on."

T = TypeVar("T")


def join(
    *, quietly: bool = False, revision: int = PROTOCOL_REVISION, device: str | None = None
) -> Connection | None:
    """Connect, or return None if no server runs. A server older than `revision` is refused."""
    while stream := shared_socket.find_server():
        try:
            return _handshake(Connection(stream), revision, device, quietly=quietly)
        except ServerGone:
            if not _another_server_follows():
                break
    return None


def rejoin(connection: Connection) -> None:
    """Reconnect to the server that has taken over. Raises ServerGone if none has."""
    fresh = join(quietly=True) if connection.keeper_pid else None
    if fresh and fresh.keeper_pid == connection.keeper_pid:
        connection.switch_to(fresh)
        return
    if fresh:
        # Another keeper's server gives the same ids to other agents.
        fresh.socket.close()
    connection.keeper_pid = None
    raise ServerGone


def across_servers(connection: Connection, work: Callable[[], T]) -> T:
    """Begin `work` again whenever the server is replaced, so it must be safe to repeat."""
    while True:
        try:
            return work()
        except ServerGone:
            rejoin(connection)


def join_or_start(*, revision: int = PROTOCOL_REVISION) -> Connection:
    """Connect, starting a server if need be, and pass on the umask and limits for new agents."""
    connection = join(revision=revision) or _start()
    across_servers(connection, lambda: connection.call("server/inherit", _inheritance()))
    return connection


def _start() -> Connection:
    from unstuck.cli.client import daemon

    started: list[Popen[bytes]] = []
    deadline = time.monotonic() + _HELLO_SECONDS
    with ExitStack() as cleanup:

        def start(listener: socket.socket) -> None:
            started.append(cleanup.enter_context(daemon.start(listener)))

        # A server that is stopping still takes connections, and then hangs up.
        while time.monotonic() < deadline:
            try:
                return _handshake(Connection(shared_socket.connect_or_start(start)))
            except ServerGone:
                if started:
                    cause = daemon.why_not_started(started[0])
                    raise ServerGone(f"the shared server did not start: {cause}") from None
                time.sleep(_RETRY_SECONDS)
    raise ServerGone(f"the last shared server has not finished stopping in {_HELLO_SECONDS} s")


def _another_server_follows() -> bool:
    from unstuck.keeper import control

    keeper = control.status()
    if keeper is None or keeper["leaving"]:
        return False
    if keeper["failure"]:
        advice = "Its agents live on, unwatched. `unstuck reload` tries this version"
        cause = f"the shared server can't start: {keeper['failure']}. {advice}"
        raise UnstuckError(Code.INTERNAL_ERROR, f"{cause}, and `unstuck stop` ends them")
    return True


def _inheritance() -> InheritParams:
    umask, niceness, limits = inheritance.of_this_process()
    return {
        "umask": umask,
        "niceness": niceness,
        "limits": {name: {"soft": soft, "hard": hard} for name, (soft, hard) in limits.items()},
    }


def _handshake(
    connection: Connection,
    revision: int = PROTOCOL_REVISION,
    device: str | None = None,
    *,
    quietly: bool = False,
) -> Connection:
    hello: HelloParams = {"version": __version__, "cwd": _current_folder(), "env": dict(os.environ)}
    if device:
        hello["device"] = device
    try:
        server = connection.call("server/hello", hello, _HELLO_SECONDS)
        _compare_versions(server, revision, quietly=quietly)
        connection.keeper_pid = server["keeperPid"]
    except UnstuckError:
        connection.socket.close()
        raise
    return connection


def _current_folder() -> str | None:
    try:
        return str(Path.cwd())
    except FileNotFoundError:
        # With the deleted folder a spawn fails clearly, instead of starting in the server's.
        return os.environ.get("PWD")


def _compare_versions(server: ServerInfo, revision: int, *, quietly: bool) -> None:
    """Refuse an incompatible server, and warn of an older one. Neither is stopped."""
    both = f"the shared server is Unstuck {server['version']} and this is {__version__}"
    advice = _HOW_TO_RELOAD if server.get("keeperPid") else _HOW_TO_UPGRADE
    if server["protocolVersion"] != PROTOCOL_VERSION or "keeperPid" not in server:
        raise UnstuckError(Code.INVALID_REQUEST, f"{both}; they can't talk. {advice}")
    if server.get("protocolRevision", 0) < revision:
        cause = f"the running server, Unstuck {server['version']}, is too old for this command"
        raise UnstuckError(Code.INVALID_REQUEST, f"{cause}. {advice}")
    if _release(server["version"]) < _release(__version__) and not quietly:
        warn(f"{both}. {advice}")


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
