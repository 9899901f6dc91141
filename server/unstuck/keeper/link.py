"""A server's side of the keeper. Calls block, as a fork would: the keeper answers at once."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import socket
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from unstuck.errors import Code, UnstuckError
from unstuck.keeper.channel import Channel, Message
from unstuck.process.identity import identity_of, is_running
from unstuck.process.inheritance import Inheritance
from unstuck.process.spawning import Process

UNKNOWN_EXIT = 255
"""The exit code of an agent that ends after its keeper, since only a parent learns the true one."""


class KeeperLink:
    """Once the keeper is lost, whatever is handed to it is dropped."""

    def __init__(self, channel: Channel) -> None:
        greeting = channel.call("hello", pid=os.getpid())
        self.pid: int = greeting.fields["pid"]
        self.listener = socket.socket(fileno=greeting.descriptors[0])
        self.lost = False
        self.on_loss: Callable[[], object] = bool
        self.exit_codes: dict[str, int | None] = {}
        """By name, for each process that the keeper holds, as of the last `refresh`."""
        self._channel = channel
        self._loop = asyncio.get_running_loop()
        # It never speaks unasked, so this means that it has gone.
        self._loop.add_reader(channel, self._lose)

    def tell(self, request: str, descriptors: Sequence[int] = (), /, **fields: object) -> Message:
        if not self.lost:
            try:
                return self._channel.call(request, descriptors, **fields)
            except TimeoutError:
                # If it woke up later, it would give a new server outdated journals.
                with contextlib.suppress(OSError):
                    os.kill(self.pid, signal.SIGKILL)
                self._lose()
            except OSError:
                self._lose()
        return Message({})

    def put(self, name: str, note: object = None, descriptors: Sequence[int] = ()) -> None:
        self.tell("put", descriptors, name=name, note=note)

    def note(self, name: str) -> Any:
        return self.tell("get", name=name).fields.get("note")

    def refresh(self) -> None:
        self.exit_codes = self.tell("exitCodes").fields.get("codes", self.exit_codes)

    def spawn(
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
        reply = self.tell("spawn", name=name, program={**program, "inheritance": inherited})
        if not reply.descriptors:
            self.tell("drop", name=name)
            cause = "the keeper has gone" if self.lost else "Too many open files"
            raise UnstuckError(Code.COULD_NOT_START, f"Could not start {command[0]}: {cause}")
        self.exit_codes[name] = None
        return _KeptProcess(self, name, reply)

    def adopt(self, name: str) -> Process:
        return _KeptProcess(self, name, self.tell("process", name=name))

    def _lose(self) -> None:
        if not self.lost:
            self.lost = True
            self._loop.remove_reader(self._channel)
            self._channel.close()
            self._loop.call_soon(self.on_loss)


class _KeptProcess:
    def __init__(self, link: KeeperLink, name: str, reply: Message) -> None:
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


def _ended_stream() -> int:
    """Stands in for a PTY that has been closed."""
    reading, writing = os.pipe()
    os.close(writing)
    return reading
