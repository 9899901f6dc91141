"""One client's pair of descriptors. A client that stops reading loses output, and delays nobody."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import os
import struct
import termios
from collections.abc import Callable, Mapping

from unstuck.agents.driver import after_tasks_begin
from unstuck.errors import UnstuckError
from unstuck.process.writer import NonBlockingWriter
from unstuck.rpc.decoding import RefusedCallError, RequestId, decode_call
from unstuck.rpc.dispatch import Dispatcher, Handler
from unstuck.wire.framing import FrameReader, encode

READ_BYTES = 32 * 1024
REPLY_BACKLOG_BYTES = 16 * 1024 * 1024
"""Past it, no more requests are read until the client has read its replies."""


class ServedConnection:
    def __init__(
        self,
        reading: int,
        writing: int,
        *,
        caught_up: Callable[[], None],
        ended: Callable[[int], None],
    ) -> None:
        """`ended` gets the exit status that LSP prescribes."""
        os.set_blocking(reading, False)
        self.writer = NonBlockingWriter(writing, self._drained, lambda: self._end(0))
        self._reading = reading
        self._caught_up, self._ended = caught_up, ended
        self._frames = FrameReader()
        self._loop = asyncio.get_running_loop()
        self._listening = self._closed = False
        self._flushed = asyncio.Event()
        self._received = 0
        self.handled = 0
        """How many bytes have been read, and their requests begun."""

    @property
    def sent(self) -> int:
        """How many bytes the client has sent, without those that will not be read for now."""
        unread = 0
        if self._listening:
            with contextlib.suppress(OSError):
                [unread] = struct.unpack(
                    "i", fcntl.ioctl(self._reading, termios.FIONREAD, bytes(4))
                )
        return self._received + unread

    def serve(self, handlers: Mapping[str, Handler]) -> None:
        self._dispatcher = Dispatcher(handlers, self.writer, self._end)
        self._listen()

    async def close(self, seconds: float) -> None:
        """Open requests get that long to finish, and are then answered as cancelled."""
        self._closed = True
        self._stop_listening()
        if requests := self._dispatcher.protocol.open_requests:
            await asyncio.wait(requests, timeout=seconds)
            for request in requests:
                request.cancel()
            await asyncio.wait(requests)
        if self.writer.backlog:
            self._flushed.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._flushed.wait(), seconds)
        self.writer.close()

    def _listen(self) -> None:
        if self._listening or self._closed:
            return
        self._listening = True
        try:
            self._loop.add_reader(self._reading, self._read)
        except OSError:
            # A regular file or /dev/null can't be waited on, and is always ready.
            self._loop.call_soon(self._read_file)

    def _stop_listening(self) -> None:
        if self._listening:
            self._listening = False
            self._loop.remove_reader(self._reading)

    def _read_file(self) -> None:
        if self._listening:
            self._read()
            self._loop.call_soon(self._read_file)

    def _read(self) -> None:
        try:
            data = os.read(self._reading, READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._end(0)
        received = self._received = self._received + len(data)
        try:
            for frame in self._frames.feed(data):
                if not self._closed:
                    self._handle(frame)
        finally:
            after_tasks_begin(lambda: setattr(self, "handled", received))
        if self.writer.backlog > REPLY_BACKLOG_BYTES:
            self._stop_listening()

    def _handle(self, frame: bytes | UnstuckError) -> None:
        if isinstance(frame, UnstuckError):
            self._refuse(None, frame)
            return
        try:
            if call := decode_call(frame):
                self._dispatcher.dispatch(call)
        except RefusedCallError as error:
            self._refuse(error.request_id, error)

    def _refuse(self, request_id: RequestId | None, error: UnstuckError) -> None:
        """Writes the error directly, since pygls leaves out the null id that JSON-RPC requires."""
        fault = {"code": error.code, "message": str(error)}
        self.writer.write(encode({"jsonrpc": "2.0", "id": request_id, "error": fault}))

    def _drained(self) -> None:
        self._flushed.set()
        self._listen()
        self._caught_up()

    def _end(self, status: int) -> None:
        if not self._closed:
            self._closed = True
            self._stop_listening()
            # Later, so that requests which came just before have begun.
            self._loop.call_soon(self._ended, status)
