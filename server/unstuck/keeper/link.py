"""A server's side of the keeper. Requests don't block, and are handled in their order."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import socket
from collections import deque
from collections.abc import Callable, Mapping, Sequence

from unstuck.errors import Code, UnstuckError
from unstuck.keeper.channel import PATIENCE_S, Channel, KeeperMessage
from unstuck.process.identity import identity_of, is_running
from unstuck.process.inheritance import Inheritance
from unstuck.process.spawning import Process

UNKNOWN_EXIT = 255
"""The exit code of an agent that ends after its keeper, since only a parent learns the true one."""

_NOTES = ("agents", "prompts", "dropped", "paused", "socket", "alerts")
_MOST_UNREAD = 16


class KeeperLink:
    """Once the keeper is lost, every request is dropped and gets an empty reply."""

    def __init__(self, channel: Channel) -> None:
        # These calls block, but no agent or client is served yet.
        greeting = channel.call("hello", pid=os.getpid())
        self.notes = {name: channel.call("get", name=name).fields["note"] for name in _NOTES}
        """What the last server left for this one."""
        self.pid: int = greeting.fields["pid"]
        self.listener = socket.socket(fileno=greeting.descriptors[0])
        self.lost = False
        self.on_loss: Callable[[], None] = lambda: None
        self.exit_codes: dict[str, int | None] = {}
        """By name, for each process that the keeper holds, as of the last `refresh`."""
        self._channel = channel
        self._unsent: deque[tuple[bytes, list[int]]] = deque()
        self._unanswered: deque[asyncio.Future[KeeperMessage]] = deque()
        self._timeout: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        channel.socket.setblocking(False)
        self._loop.add_reader(channel, self._receive)

    def tell(
        self, request: str, descriptors: Sequence[int] = (), /, **fields: object
    ) -> asyncio.Future[KeeperMessage]:
        """Sends a request, whose reply need not be awaited."""
        reply: asyncio.Future[KeeperMessage] = self._loop.create_future()
        if self.lost:
            reply.set_result(KeeperMessage({}))
            return reply
        # Copies, since the caller may close its own before the request is sent.
        copies = [os.dup(each) for each in descriptors]
        self._unsent.append(
            (KeeperMessage({"request": request, **fields}, copies).encode(), copies)
        )
        self._unanswered.append(reply)
        self._timeout = self._timeout or self._loop.call_later(PATIENCE_S, self._on_timeout)
        self._send()
        if len(self._unanswered) > _MOST_UNREAD and not self.lost:
            # The keeper gives up on a server that leaves it no room to reply, as in a takeover.
            self._receive()
        return reply

    async def ask(self, request: str, /, **fields: object) -> KeeperMessage:
        reply = await self.tell(request, **fields)
        if error := reply.error():
            raise error
        return reply

    def put(self, name: str, note: object = None, descriptors: Sequence[int] = ()) -> None:
        self.tell("put", descriptors, name=name, note=note)

    async def refresh(self) -> None:
        self.exit_codes = (await self.ask("exitCodes")).fields.get("codes", self.exit_codes)

    async def spawn(
        self,
        name: str,
        command: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        cols: int,
        rows: int,
        inheritance: Inheritance | None,
    ) -> Process:
        program = {"command": command, "cwd": cwd, "env": env, "cols": cols, "rows": rows}
        inherited = inheritance._asdict() if inheritance else None
        reply = await self.ask("spawn", name=name, program={**program, "inheritance": inherited})
        if not reply.descriptors:
            self.tell("drop", name=name)
            cause = "the keeper has gone" if self.lost else "Too many open files"
            raise UnstuckError(Code.COULD_NOT_START, f"Could not start {command[0]}: {cause}")
        self.exit_codes[name] = None
        return _KeptProcess(self, name, reply)

    async def adopt(self, name: str) -> Process:
        return _KeptProcess(self, name, await self.ask("process", name=name))

    def _send(self) -> None:
        stream = self._channel.socket
        try:
            while self._unsent:
                data, copies = self._unsent[0]
                sent = socket.send_fds(stream, [data], copies) if copies else stream.send(data)
                _close_all(self._unsent.popleft()[1])
                if sent < len(data):
                    self._unsent.appendleft((data[sent:], []))
        except BlockingIOError:
            self._loop.add_writer(self._channel, self._send)
        except OSError:
            self._lose()
        else:
            self._loop.remove_writer(self._channel)

    def _receive(self) -> None:
        try:
            replies = self._channel.receive()
        except BlockingIOError:
            return
        except OSError:
            self._lose()
            return
        for reply in replies:
            self._answer(reply)
        if self._timeout:
            self._timeout.cancel()
        self._timeout = None
        if self._unanswered:
            self._timeout = self._loop.call_later(PATIENCE_S, self._on_timeout)

    def _answer(self, reply: KeeperMessage) -> None:
        if (waiting := self._unanswered.popleft()).cancelled():
            _close_all(reply.descriptors)
        else:
            waiting.set_result(reply)

    def _on_timeout(self) -> None:
        """A silent keeper starts no agent and reports no exit, so the server goes on without it."""
        expired = self._timeout
        # The server itself may have been suspended, with the reply waiting.
        self._receive()
        if self._timeout is expired and not self.lost:
            with contextlib.suppress(OSError):
                os.kill(self.pid, signal.SIGKILL)
            self._lose()

    def _lose(self) -> None:
        self.lost = True
        self._loop.remove_reader(self._channel)
        self._loop.remove_writer(self._channel)
        self._channel.close()
        if self._timeout:
            self._timeout.cancel()
        while self._unsent:
            _close_all(self._unsent.pop()[1])
        while self._unanswered:
            self._answer(KeeperMessage({}))
        self._loop.call_soon(self.on_loss)


class _KeptProcess:
    def __init__(self, link: KeeperLink, name: str, reply: KeeperMessage) -> None:
        self.pid: int = reply.fields["pid"]
        self.descriptor = reply.descriptors[0] if reply.descriptors else _ended_stream()
        self._link, self._name = link, name
        self._identity = identity_of(self.pid)

    def poll(self) -> int | None:
        code = self._link.exit_codes.get(self._name)
        if code is None and self._link.lost and not is_running(self._identity):
            return UNKNOWN_EXIT
        return code

    def close(self) -> None:
        os.close(self.descriptor)
        self._link.tell("hangUp", name=self._name)


def _close_all(descriptors: Sequence[int]) -> None:
    for each in descriptors:
        os.close(each)


def _ended_stream() -> int:
    """Stands in for a PTY that has been closed."""
    reading, writing = os.pipe()
    os.close(writing)
    return reading
