"""Writes to a descriptor without ever blocking the event loop."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable


class NonBlockingWriter:
    """`drained` is called when a backlog has cleared, and `broken` when the reader has gone."""

    def __init__(
        self,
        descriptor: int,
        drained: Callable[[], object] = lambda: None,
        broken: Callable[[], object] = lambda: None,
    ) -> None:
        os.set_blocking(descriptor, False)
        self.closed = False
        self._descriptor = descriptor
        self._drained, self._broken = drained, broken
        self._backlog = bytearray()
        self._loop = asyncio.get_running_loop()

    @property
    def backlog(self) -> int:
        return len(self._backlog)

    def write(self, data: bytes) -> None:
        if self.closed:
            return
        if not self._backlog:
            data = data[self._send(data) :]
            if not data or self.closed:
                return
            self._loop.add_writer(self._descriptor, self._flush)
        self._backlog += data

    def close(self) -> None:
        """The descriptor stays open: it belongs to the caller."""
        if not self.closed:
            self.closed = True
            self._backlog = bytearray()
            self._loop.remove_writer(self._descriptor)

    def _flush(self) -> None:
        sent = self._send(self._backlog)
        del self._backlog[:sent]
        if not self._backlog and not self.closed:
            self._loop.remove_writer(self._descriptor)
            self._drained()

    def _send(self, data: bytes | bytearray) -> int:
        try:
            return os.write(self._descriptor, data)
        except BlockingIOError:
            return 0
        except OSError:
            self.close()
            self._loop.call_soon(self._broken)
            return 0
