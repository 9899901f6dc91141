"""Learns why a server could not start, from a pipe: a log may be unwritable, stale or off."""

from __future__ import annotations

import contextlib
import os
import signal

_STDERR = 2
_KEPT_BYTES = 4096
_SIGNALLED = 128
"""As in a shell, a status above this is that of a process which a signal ended."""


def status_of(returncode: int) -> int:
    return _SIGNALLED - returncode if returncode < 0 else returncode


def last_line(output: bytes) -> str:
    line = output.decode(errors="replace").strip().rpartition("\n")[2]
    return line.strip().removeprefix("unstuck: ")


class LastWords:
    """Reads the servers' stderr, and copies it to the keeper's own, which is the log."""

    def __init__(self) -> None:
        self._reading, self.pipe = os.pipe()
        os.set_blocking(self._reading, False)
        self._output = b""
        self._status = 0

    def fileno(self) -> int:
        return self._reading

    def read(self) -> None:
        with contextlib.suppress(OSError):
            output = os.read(self._reading, 1 << 16)
            self._output = (self._output + output)[-_KEPT_BYTES:]
            os.write(_STDERR, output)

    def forget(self) -> None:
        self.read()
        self._output, self._status = b"", 0

    def note_exit(self, returncode: int) -> None:
        self._status = status_of(returncode)

    def note(self, cause: str) -> None:
        """For a failure that only the keeper sees."""
        self.forget()
        self._output = cause.encode()

    def cause(self) -> str:
        self.read()
        if (number := self._status - _SIGNALLED) in signal.valid_signals():
            return f"it was ended by signal {number}, {signal.strsignal(number)}"
        return last_line(self._output) or f"it exited with status {self._status}"
