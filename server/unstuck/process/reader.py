"""Reads a PTY's output: a little at once, and a flood in batches that delay no other agent.

A spinner's frames are held for a tick that all agents share, since work that is done together
costs far less. Output is always read as it comes, so that a query in it is never held.
"""

from __future__ import annotations

import asyncio
import codecs
import os
import time
from collections.abc import Callable

from unstuck.terminal.queries import may_ask

BATCH_BYTES = (4096, 1024 * 1024)
BATCH_S = 0.008
"""A batch is sized to take about this long."""
FULL_READ_BYTES = 1024
FLOOD_BYTES = 16 * 1024
GATHER_S = 0.02
"""How long a flood is gathered for. The terminal skips what would scroll out of a big batch."""
LAST_OUTPUT_BYTES = 256 * 1024
TICK_S, SLOW_TICK_S = 0.04, 0.1
SMALL_BYTES = 128
"""A read below this with no new line is too little for a dialog, and waits for the slow tick."""
TICK_LEAD_S = 0.02
"""Ticks come this long before the clock's beats, so that a reading finds its screen at rest."""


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
        self._may_hold = False
        self._held_until: float | None = None
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(descriptor, self._on_readable)

    @property
    def undelivered(self) -> bytes:
        return self._decoder.getstate()[0] + self._gathered

    def put_back(self, half_a_character: bytes) -> None:
        self._decoder.setstate((half_a_character, 0))

    def allow_holding(self, *, allowed: bool) -> None:
        self._may_hold = allowed
        if not allowed and self._held_until is not None:
            self._loop.call_soon(self.release)

    def release(self) -> None:
        """Pass on what is held for a tick."""
        if self._held_until is not None:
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
        before = len(self._gathered)
        self._read(before + 1)
        if len(self._gathered) - before >= FULL_READ_BYTES or before >= FLOOD_BYTES:
            self._read(self._batch_bytes)
        size = len(self._gathered)
        if self._may_hold and size < min(FLOOD_BYTES, self._batch_bytes):
            self._hold(bytes(self._gathered[before:]))
        elif self._held_until is not None or not FLOOD_BYTES <= size < self._batch_bytes:
            self._deliver()
        elif self._timer is None:
            self._timer = self._loop.call_later(GATHER_S, self._deliver)

    def _hold(self, new: bytes) -> None:
        if may_ask(new) or self._ends_in_half_a_character:
            self._deliver()
            return
        tick = SLOW_TICK_S if len(new) < SMALL_BYTES and b"\n" not in new else TICK_S
        if self._held_until is not None and tick == SLOW_TICK_S:
            return
        due = ((self._loop.time() + TICK_LEAD_S) // tick + 1) * tick - TICK_LEAD_S
        if self._held_until is None or due < self._held_until:
            if self._timer:
                self._timer.cancel()
            self._held_until, self._timer = due, self._loop.call_at(due, self._deliver)

    @property
    def _ends_in_half_a_character(self) -> bool:
        """The other half may make it an 8-bit control."""
        return bool(self._decoder.getstate()[0])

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
        self._timer = self._held_until = None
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
