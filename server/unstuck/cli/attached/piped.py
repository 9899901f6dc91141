"""An agent with no terminal to show it in: its output goes to stdout, and stdin to its keyboard."""

from __future__ import annotations

import codecs
import contextlib
import os
import select
import termios
import tty
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unstuck.cli.attached.follower import Follower
from unstuck.cli.client.connection import ServerGone
from unstuck.cli.client.lookup import id_of
from unstuck.cli.console.console import write
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import InputParams, SnapshotParams

_STDIN = 0
_END_OF_FILE = "\x04"
_FULL_QUEUE_SECONDS = 0.05


class Piped(Follower):
    def follow(self) -> None:
        self._connection.dispatch()
        with _keys_unechoed():
            for keys in self._input():
                while not self.ended and not self._try_send(keys):
                    with self._reconnecting():
                        self._connection.receive_within(_FULL_QUEUE_SECONDS)
                    self._connection.dispatch()

    def show(self, data: str, *, reset: bool) -> None:
        write(data)

    def show_error(self, message: str) -> None:
        warn(message)

    def _input(self) -> Iterator[str]:
        """What comes on stdin until the agent has ended. Its output is shown meanwhile."""
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        sources, last_typed = [_STDIN], ""
        while not self.ended:
            ready, _, _ = select.select([self._connection.fileno(), *sources], [], [])
            if self._connection.fileno() in ready:
                with self._reconnecting():
                    self._connection.receive()
            elif data := os.read(_STDIN, 1 << 14):
                last_typed = decoder.decode(data)
                yield last_typed
            else:
                sources.remove(_STDIN)
                yield _end_of_input(last_typed)
            self._connection.dispatch()

    def _try_send(self, keys: str) -> bool:
        """False if the agent's input queue is full."""
        params: InputParams = {"agentId": self.agent["agentId"], "data": keys}
        try:
            with self._reconnecting():
                self._connection.call("agent/input", params)
        except UnstuckError as error:
            if error.code not in (Code.LIMIT_PASSED, Code.AGENT_EXITED, Code.UNKNOWN_AGENT):
                raise
            return error.code is not Code.LIMIT_PASSED
        self._record_keys(keys)
        return True

    @contextlib.contextmanager
    def _reconnecting(self) -> Iterator[None]:
        def attach() -> None:
            self._connection.call("agent/attach", id_of(self.agent))
            params: SnapshotParams = {"agentId": self.agent["agentId"]}
            self._update(self._connection.call("agent/snapshot", params))

        try:
            yield
        except ServerGone:
            self._rejoin(attach)
            warn("the server was replaced; output and input of that moment may be missing")


@contextlib.contextmanager
def _keys_unechoed() -> Iterator[None]:
    """If stdin is a terminal, turn its echo off, or a typed password would show."""
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):
            if os.tcgetpgrp(_STDIN) == os.getpgrp():
                undo.callback(termios.tcsetattr, _STDIN, termios.TCSANOW, termios.tcgetattr(_STDIN))
                tty.setcbreak(_STDIN, termios.TCSANOW)
        yield


def _end_of_input(last_typed: str) -> str:
    """An empty stdin types nothing, since Ctrl+D would make an agent CLI quit at its start."""
    if not last_typed:
        return ""
    # After an unfinished line, the first Ctrl+D only flushes that line.
    return _END_OF_FILE * (1 if last_typed.endswith(("\n", "\r")) else 2)
