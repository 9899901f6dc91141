"""A blocking JSON-RPC client. It uses neither pygls nor asyncio, which are slow to import."""

from __future__ import annotations

import json
import select
import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

from unstuck.errors import Code, UnstuckError
from unstuck.wire.framing import FrameReader, encode

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Call, Notification, Reply

_REPLACED = "the server was replaced before it answered; its agents run on, as `unstuck ls` shows"
_RUN_GIT = tuple(
    f"agent/{verb}" for verb in ("spawn", "diff", "undo", "worktree", "remove", "land", "discard")
)
"""Methods that may take minutes. Their reply is awaited for as long as the server answers pings."""


class ServerGone(UnstuckError):
    def __init__(
        self, cause: str = "the server has ended; `unstuck resume` brings agents back"
    ) -> None:
        super().__init__(Code.INTERNAL_ERROR, cause)


class NoAnswer(UnstuckError):
    def __init__(self, method: str, seconds: float) -> None:
        cause = f"the server did not answer {method} in {seconds:g} s; `unstuck stop` ends it"
        super().__init__(Code.TIMED_OUT, cause)


class Connection:
    def __init__(self, stream: socket.socket) -> None:
        self.socket = stream
        self.call: Call = self.call_any
        self.listener: Callable[[Notification | Reply], None] = lambda _: None
        """Gets the notifications, and the replies to `request`, in order. It must not `call`."""
        self._inbox: deque[Notification | Reply] = deque()
        self._frames = FrameReader(limit=sys.maxsize // 2)
        self._last_id = 0
        self.keeper_pid: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.socket.close()
        if isinstance(error, ServerGone) and self.keeper_pid:
            from unstuck.keeper import control

            if (keeper := control.status()) and not keeper["leaving"]:
                raise ServerGone(_REPLACED) from None

    def switch_to(self, other: Connection) -> None:
        """Adopt the socket of `other`, a connection to the next server. The listener is kept."""
        self.socket.close()
        self.socket, self._frames, self._last_id = other.socket, other._frames, other._last_id
        self._inbox = other._inbox

    def fileno(self) -> int:
        return self.socket.fileno()

    def call_any(
        self, method: str, params: Mapping[str, object] | None = None, seconds: float | None = 60
    ) -> Any:
        """Send a request and return its result. Messages before the reply go to the listener."""
        request_id = self.request(method, params)
        deadline = time.monotonic() + (seconds or 0)
        ping_id = None
        while True:
            while self._inbox:
                message = self._inbox.popleft()
                # An error with no id is about a request that the server could not even read.
                if "method" not in message and message.get("id") in (request_id, None):
                    return result_of(message)
                if "method" not in message and message.get("id") == ping_id:
                    ping_id = None
                else:
                    self.listener(message)
            if seconds is None:
                self.receive()
            elif not self.receive_within(deadline - time.monotonic()):
                if ping_id or method not in _RUN_GIT:
                    raise NoAnswer(method, seconds)
                ping_id, deadline = self.request("server/info"), time.monotonic() + seconds

    def request(self, method: str, params: Mapping[str, object] | None = None) -> int:
        """Ask without waiting for the reply."""
        self._last_id += 1
        given = {name: value for name, value in (params or {}).items() if value is not None}
        self._send({"id": self._last_id, "method": method, "params": given})
        return self._last_id

    def notify(self, method: str, params: Mapping[str, object]) -> None:
        """Ask for no reply, not even a refusal."""
        self._send({"method": method, "params": params})

    def _send(self, message: Mapping[str, object]) -> None:
        try:
            self.socket.sendall(encode({"jsonrpc": "2.0", **message}))
        except ConnectionError:
            raise ServerGone from None

    def dispatch(self) -> None:
        """Give the listener all that has been received."""
        while self._inbox:
            self.listener(self._inbox.popleft())

    def receive(self) -> None:
        """Block until some bytes arrive."""
        try:
            data = self.socket.recv(1 << 18)
        except ConnectionError:
            data = b""
        if not data:
            raise ServerGone
        for body in self._frames.feed(data):
            if isinstance(body, UnstuckError):
                raise body
            self._inbox.append(json.loads(body))

    def receive_within(self, seconds: float) -> bool:
        readable, _, _ = select.select([self], [], [], max(seconds, 0))
        if readable:
            self.receive()
        return bool(readable)


def result_of(reply: Reply) -> Any:
    if error := reply.get("error"):
        known = error["code"] in list(Code)
        raise UnstuckError(Code(error["code"]) if known else Code.INTERNAL_ERROR, error["message"])
    return reply.get("result")
