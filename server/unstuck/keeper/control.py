"""What commands ask of the keeper directly, so that it works when the server doesn't."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from unstuck.errors import Code, UnstuckError
from unstuck.keeper.channel import SOCKET_NAME, Channel
from unstuck.process import shared_socket


def status() -> dict[str, Any] | None:
    """None when there is no keeper."""
    with contextlib.suppress(OSError):
        if stream := shared_socket.connect(SOCKET_NAME):
            with stream:
                return Channel(stream).call("status").fields
    return None


def reload(command: Sequence[str], env: Mapping[str, str]) -> None:
    """Returns when the new server is ready. Raises UnstuckError with its last words if it fails."""
    stream = shared_socket.connect(SOCKET_NAME)
    if stream is None:
        raise UnstuckError(Code.INTERNAL_ERROR, "the keeper has ended")
    with stream:
        channel = Channel(stream)
        # The keeper gives up on a server that hangs.
        channel.socket.settimeout(None)
        channel.call("reload", command=command, env=env)


def stop() -> None:
    """Kill the server and end its agents. Returns when the keeper has gone."""
    if stream := shared_socket.connect(SOCKET_NAME):
        with stream, contextlib.suppress(ConnectionError):
            channel = Channel(stream)
            channel.call("stop")
            channel.receive()
