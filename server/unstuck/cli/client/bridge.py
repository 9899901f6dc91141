"""Joins stdio to a connection. Each direction has its thread, so neither can block the other."""

from __future__ import annotations

import contextlib
import os
import socket
import sys
import threading
from typing import TYPE_CHECKING

from unstuck.cli.client.connection import Connection, ServerGone
from unstuck.process import shared_socket
from unstuck.wire.framing import encode

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, Reply


def bridge(connection: Connection) -> None:
    """Returns once the server has closed the connection, which it does when stdin has ended."""
    threading.Thread(target=_forward_stdin, args=[connection.socket], daemon=True).start()
    connection.listener = _write_to_stdout
    with contextlib.suppress(ServerGone):
        while True:
            connection.dispatch()
            sys.stdout.buffer.flush()
            connection.receive()
    probe = shared_socket.connect()
    if probe is None:
        raise ServerGone
    probe.close()


def _write_to_stdout(message: Notification | Reply) -> None:
    sys.stdout.buffer.write(encode(message))


def _forward_stdin(stream: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := os.read(0, 1 << 16):
            stream.sendall(data)
    with contextlib.suppress(OSError):
        stream.shutdown(socket.SHUT_WR)
