"""Reads a PTY's output: a little at once, and a flood in batches that delay no other agent.

While a CLI shows its input box, the frames of its spinner are held until the screen is next read.
What may be a query is never held. While no query is expected, the PTY is also read only on the
tick, until one comes there after all.
"""

from __future__ import annotations

import asyncio
import codecs
import os
import sys
import time
from collections.abc import Callable

from unstuck.process.tick import Tick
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
BURST_BYTES = 10_000 if sys.platform == "linux" else 1000
"""A read of this much may have filled the PTY, whose program would then wait for each tick."""
ALERT_S = 0.3
"""How long a program is read and passed on at once after a key, a query or a burst."""


class PtyReader:
    def __init__(
        self,
        descriptor: int,
        tick: Tick,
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
        self._tick, self._alert_until = tick, 0.0
        self._is_on_tick = self._asks_at_work = False
        self._may_hold = self._is_holding = self._is_delivering = False
        self._ending: list[bytearray] = []
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(descriptor, self._on_readable)

    @property
    def undelivered(self) -> bytes:
        return self._decoder.getstate()[0] + self._gathered

    def put_back(self, half_a_character: bytes) -> None:
        self._decoder.setstate((half_a_character, 0))

    def allow_waiting(self, *, allowed: bool, on_tick: bool = False) -> None:
        """`allowed` is for frames that have been read, and `on_tick` for the reading itself."""
        self._may_hold = allowed and self._loop.time() >= self._alert_until
        if not self._may_hold:
            self._ending = []
            if self._is_holding:
                self._loop.call_soon(self._release)
        on_tick = self._may_hold and on_tick and not self._asks_at_work
        if on_tick != self._is_on_tick and self._open:
            self._is_on_tick = on_tick
            (self._loop if on_tick else self._tick).remove_reader(self._descriptor)
            (self._tick if on_tick else self._loop).add_reader(self._descriptor, self._on_readable)

    def stay_alert(self) -> None:
        self._alert_until = self._loop.time() + ALERT_S
        self.allow_waiting(allowed=False)

    def note_query(self) -> None:
        self._asks_at_work |= self._is_on_tick
        self.stay_alert()

    def catch_up(self) -> None:
        """Pass on what waits for a tick or a beat."""
        if self._is_on_tick or self._is_holding:
            self.drain()

    def drain(self) -> None:
        """Does nothing during a delivery, whose text the newer output would overtake."""
        if not self._is_delivering:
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
            self._read(start + BURST_BYTES if self._is_on_tick else self._batch_bytes)
        size = len(self._gathered)
        if size - start >= BURST_BYTES:
            self.stay_alert()
        if self._may_hold and size < FLOOD_BYTES and self._is_frame(self._gathered[start:]):
            if not self._is_holding:
                self._is_holding = True
                self._tick.call_before_the_beat(self._release)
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

    def _release(self) -> None:
        if self._is_holding:
            self._deliver()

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
            self._is_delivering = True
            try:
                self._on_text(text)
            finally:
                self._is_delivering = False
        if started is not None:
            fitting = len(data) * BATCH_S / max(time.thread_time() - started, 1e-6)
            least, most = BATCH_BYTES
            self._batch_bytes = int(max(least, min(most, fitting, self._batch_bytes * 2)))

    def _end(self) -> None:
        if self._open:
            self.allow_waiting(allowed=False)
            self._open = False
            self._loop.remove_reader(self._descriptor)
            self._on_end()
