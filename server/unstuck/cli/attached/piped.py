"""An agent with no terminal to show it in: its output goes to stdout, and stdin to its keyboard."""

from __future__ import annotations

import codecs
import os
import select

from unstuck.cli.attached.follower import Follower
from unstuck.cli.console.console import write
from unstuck.cli.printing import warn

_STDIN = 0
_END_OF_FILE = "\x04"


class Piped(Follower):
    def follow(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        sources, last_typed = [self._connection.fileno(), _STDIN], ""
        self._connection.dispatch()
        while not self.ended:
            ready, _, _ = select.select(sources, [], [])
            if self._connection.fileno() in ready:
                self._connection.receive()
                self._connection.dispatch()
            elif data := os.read(_STDIN, 1 << 14):
                last_typed = decoder.decode(data)
                self.type(last_typed)
            else:
                sources.remove(_STDIN)
                self.type(_end_of_input(last_typed))

    def show(self, data: str, *, reset: bool) -> None:
        write(data)

    def complain(self, message: str) -> None:
        warn(message)


def _end_of_input(last_typed: str) -> str:
    """An empty stdin types nothing, since Ctrl+D would make an agent CLI quit at its start."""
    if not last_typed:
        return ""
    # On a half-typed line the first one only hands that line over.
    return _END_OF_FILE * (1 if last_typed.endswith(("\n", "\r")) else 2)
