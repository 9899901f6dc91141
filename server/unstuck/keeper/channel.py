"""The keeper's protocol: JSON objects that may carry file descriptors, over a Unix socket.

A keeper outlives upgrades, so within a version the protocol only grows. Each `request` gets one
reply, which has `error` if it failed. Servers use an inherited socket, and commands SOCKET_NAME.

server (a socket)       The starter announces the next server.
hello (pid)             Replies as `status`, with the clients' listening socket.
ready                   The takeover is complete.
listen (a socket)       Replaces the listening socket, and makes SOCKET_NAME again.
put (name, note, files) Keeps any JSON and descriptors under a name. `get (name)` returns them.
spawn (name, program)   Starts an agent, and replies as `process`.
process (name)          Replies with `pid`, and the PTY if it is open.
exitCodes               Replies with `codes` by name. The server gets SIGCHLD when they change.
hangUp (name)           Closes the PTY of an agent that has exited.
drop (name)             Forgets the process, note and files of that name.
leave                   No server is to follow this one.
status                  Replies with `version`, `pid`, `running`, `failure` and `leaving`.
reload (command, env)   Starts a starter, and sends the server SIGUSR1 once that has loaded.
                        Replies when the next server is ready or has failed.
stop                    Kills the server, and ends the agents.
"""

from __future__ import annotations

import json
import os
import socket
import struct
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from unstuck.errors import Code, UnstuckError

VERSION = 1
SOCKET_NAME = "keeper.sock"
PATIENCE_S = 10

_HEAD = struct.Struct("!IB")
"""The length of the JSON that follows, and how many descriptors come with it."""
_MOST_DESCRIPTORS = 16


class KeeperMessage(NamedTuple):
    fields: dict[str, Any]
    descriptors: Sequence[int] = ()

    def encode(self) -> bytes:
        body = json.dumps(self.fields).encode()
        return _HEAD.pack(len(body), len(self.descriptors)) + body

    def error(self) -> UnstuckError | None:
        error = self.fields.get("error")
        return UnstuckError(Code(error["code"]), error["message"]) if error else None


class Channel:
    """Every method raises OSError when the other end has gone or doesn't respond."""

    def __init__(self, stream: socket.socket) -> None:
        stream.set_inheritable(False)
        stream.settimeout(PATIENCE_S)
        self.socket = stream
        self._received = bytearray()
        self._descriptors: deque[int] = deque()

    def fileno(self) -> int:
        return self.socket.fileno()

    def close(self) -> None:
        self.socket.close()
        while self._descriptors:
            os.close(self._descriptors.pop())

    def call(
        self, request: str, descriptors: Sequence[int] = (), /, **fields: object
    ) -> KeeperMessage:
        self.send(KeeperMessage({"request": request, **fields}, descriptors))
        while not (replies := self.receive()):
            pass
        if error := replies[0].error():
            raise error
        return replies[0]

    def send(self, message: KeeperMessage) -> None:
        data = message.encode()
        if message.descriptors:
            data = data[socket.send_fds(self.socket, [data], message.descriptors) :]
        if data:
            self.socket.sendall(data)

    def receive(self) -> list[KeeperMessage]:
        """Reads once, and returns the messages that this completes."""
        data, descriptors, _, _ = socket.recv_fds(self.socket, 1 << 16, _MOST_DESCRIPTORS)
        for each in descriptors:
            os.set_inheritable(each, False)
        self._descriptors += descriptors
        if not data:
            raise ConnectionResetError("the other end has gone")
        self._received += data
        messages = []
        while len(self._received) >= _HEAD.size:
            length, count = _HEAD.unpack_from(self._received)
            end = _HEAD.size + length
            if len(self._received) < end:
                break
            # Fewer arrive when this process has no descriptor left.
            taken = [self._descriptors.popleft() for _ in range(min(count, len(self._descriptors)))]
            messages.append(KeeperMessage(json.loads(self._received[_HEAD.size : end]), taken))
            del self._received[:end]
        return messages
