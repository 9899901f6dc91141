"""Reads a PTY's output: a little at once, and a flood in batches that delay no other agent.

While a CLI shows its input box, the frames of its spinner are held until the screen is next read.
Output is always read as it comes, so that a query in it is never held.
"""

from __future__ import annotations

import asyncio
import codecs
import os
import time
from collections.abc import Callable

from unstuck.core.clock import GRID_MS
from unstuck.terminal.queries import may_ask

BATCH_BYTES = (4096, 1024 * 1024)
BATCH_S = 0.008
"""A batch is sized to take about this long."""
FULL_READ_BYTES = 1024
FLOOD_BYTES = 16 * 1024
GATHER_S = 0.02
"""How long a flood is gathered for. The terminal skips what would scroll out of a big batch."""
LAST_OUTPUT_BYTES = 256 * 1024
FRAME_BYTES = 128
"""A read below this, with no new line and no erasing of the screen, is too little for a dialog."""
ENDING_LINES = 5
"""A repaint that ends with the same lines as the one before has drawn its input box again."""
LEAD_S = 0.02
"""Frames are passed on this long before a beat of the clock, so that it finds a screen at rest."""


class PtyReader:
    def __init__(
        self,
        descriptor: int,
        on_text: Callable[[str], None],
        on_end: Callable[[], None],
        read: Callable[[int, int], bytes] = os.read,
    ) -> None:
        self._descriptor, self._read_bytes = descriptor, read
        self._on_text, self._on_end = on_text, on_end
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._gathered = bytearray()
        self._batch_bytes = BATCH_BYTES[0]
        self._timer: asyncio.TimerHandle | None = None
        self._open = True
        self._may_hold = self._is_holding = False
        self._ending: list[bytearray] = []
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(descriptor, self._on_readable)

    @property
    def undelivered(self) -> bytes:
        return self._decoder.getstate()[0] + self._gathered

    def put_back(self, half_a_character: bytes) -> None:
        self._decoder.setstate((half_a_character, 0))

    def allow_holding(self, *, allowed: bool) -> None:
        self._may_hold = allowed
        if not allowed:
            self._ending = []
            if self._is_holding:
                self._loop.call_soon(self.release)

    def release(self) -> None:
        """Pass on the frames that are held."""
        if self._is_holding:
            self._deliver()

    def drain(self) -> None:
        self._read(self._batch_bytes)
        self._deliver()

    def close(self) -> None:
        """A descendant may write on for ever, so only so much more is taken."""
        self._read(len(self._gathered) + LAST_OUTPUT_BYTES)
        self._deliver()
        self._end()

    def _on_readable(self) -> None:
        # Most output is one short read, and asking for more would double the system calls.
        start = len(self._gathered)
        self._read(start + 1)
        if len(self._gathered) - start >= FULL_READ_BYTES or start >= FLOOD_BYTES:
            self._read(self._batch_bytes)
        size = len(self._gathered)
        if self._may_hold and size < FLOOD_BYTES and self._is_frame(self._gathered[start:]):
            if not self._is_holding:
                self._hold_until_the_beat()
        elif self._is_holding or not FLOOD_BYTES <= size < self._batch_bytes:
            self._deliver()
        elif self._timer is None:
            self._timer = self._loop.call_later(GATHER_S, self._deliver)

    def _is_frame(self, new: bytearray) -> bool:
        """Whether it can be neither a prompt nor a query."""
        if len(new) < FRAME_BYTES:
            is_same = b"\n" not in new and b"J" not in new
        else:
            before, self._ending = self._ending, new.rsplit(b"\n", ENDING_LINES)[1:]
            is_same = len(before) == ENDING_LINES and before == self._ending
        # The other half of a character may make it an 8-bit control.
        return is_same and not (may_ask(new) or self._decoder.getstate()[0])

    def _hold_until_the_beat(self) -> None:
        beat = GRID_MS / 1000
        due = ((self._loop.time() + LEAD_S) // beat + 1) * beat - LEAD_S
        self._is_holding, self._timer = True, self._loop.call_at(due, self._deliver)

    def _read(self, up_to: int) -> None:
        while self._open and len(self._gathered) < up_to:
            try:
                chunk = self._read_bytes(self._descriptor, 65536)
            except BlockingIOError:
                break
            except OSError:
                chunk = b""
            if not chunk:
                self._end()
            self._gathered += chunk

    def _deliver(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._is_holding = None, False
        data, self._gathered = self._gathered, bytearray()
        started = time.thread_time() if len(data) >= FULL_READ_BYTES else None
        if data and (text := self._decoder.decode(data)):
            self._on_text(text)
        if started is not None:
            fitting = len(data) * BATCH_S / max(time.thread_time() - started, 1e-6)
            least, most = BATCH_BYTES
            self._batch_bytes = int(max(least, min(most, fitting, self._batch_bytes * 2)))

    def _end(self) -> None:
        if self._open:
            self._open = False
            self._loop.remove_reader(self._descriptor)
            self._on_end()
