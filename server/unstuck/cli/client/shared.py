"""Joins the user's shared server, and starts it if asked to."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck import __version__
from unstuck.cli.client.connection import Connection, ServerGone
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError
from unstuck.process import shared_socket

if TYPE_CHECKING:
    from unstuck.cli.client.wire import HelloParams, ServerInfo

# Importing the messages for this one number would double the startup time of a command.
PROTOCOL_VERSION = 1
_HELLO_SECONDS = 30
_HOW_TO_UPGRADE = "When its agents can spare a moment: `unstuck stop`, then `unstuck resume`."


def join() -> Connection | None:
    """None when no server runs."""
    stream = shared_socket.find_server()
    try:
        return _handshake(Connection(stream)) if stream else None
    except ServerGone:
        return None


def join_or_start() -> Connection:
    if connection := join():
        return connection
    from unstuck.cli.client import daemon

    try:
        return _handshake(Connection(shared_socket.connect_or_start(daemon.start)))
    except ServerGone:
        raise ServerGone(f"the shared server did not start: {daemon.last_log_line()}") from None


def _handshake(connection: Connection) -> Connection:
    hello: HelloParams = {"version": __version__, "cwd": _current_folder(), "env": dict(os.environ)}
    try:
        _compare_versions(connection.call("server/hello", hello, _HELLO_SECONDS))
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


def _compare_versions(server: ServerInfo) -> None:
    """Refuse another protocol version, and warn of an older server. Neither is stopped."""
    both = f"the shared server is Unstuck {server['version']} and this is {__version__}"
    if server["protocolVersion"] != PROTOCOL_VERSION:
        raise UnstuckError(Code.INVALID_REQUEST, f"{both}; they can't talk. {_HOW_TO_UPGRADE}")
    if _release(server["version"]) < _release(__version__):
        warn(f"{both}. {_HOW_TO_UPGRADE}")


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
