"""An agent's running program, and the PTY that it runs in. Nothing here blocks."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import os
import re
import signal
import struct
import termios
from collections.abc import Callable

import psutil

from unstuck import limits
from unstuck.core.host import LineSettings, Waiting
from unstuck.errors import Code, UnstuckError
from unstuck.process import probes
from unstuck.process.reader import PtyReader
from unstuck.process.spawning import Process
from unstuck.process.terminal_name import terminal_name
from unstuck.process.work_meter import WorkMeter
from unstuck.process.writer import NonBlockingWriter

REPLY_BACKLOG_BYTES = 64 * 1024
REAP_S = 5
CONTINUE_AFTER_S = (0.3, 2)
"""When SIGCONT follows a Ctrl+Z: twice, since a busy CLI may be slow to suspend."""
_CTRL_Z = re.compile(r"\x1a+|\x1b\[(?:122;5(?::1)?u|27;5;122~)")


class Child:
    def __init__(self, process: Process, *, cli: str | None) -> None:
        self.pid: int = process.pid
        self.exit_code: int | None = None
        self._process = process
        self._descriptor = process.descriptor
        self.cli = cli
        self._work = WorkMeter(self.pid)
        self._terminal = terminal_name(self._descriptor)
        self._reaped = asyncio.Event()
        self._unsent = bytearray()
        self._unset_size: tuple[int, int] | None = None
        self._writer = NonBlockingWriter(self._descriptor)

    @property
    def undelivered(self) -> bytes:
        """Output that has been read, and not yet passed on."""
        return self._reader.undelivered

    def listen(
        self,
        on_output: Callable[[str], None],
        on_exit: Callable[[int], None],
        read: Callable[[int, int], bytes] = os.read,
    ) -> None:
        """Start reading. Call this once, before `drain` or `reap`."""
        self._on_exit = on_exit
        # Once the PTY has closed, retrying queued writes would spin the loop.
        self._reader = PtyReader(self._descriptor, on_output, self._writer.close, read)

    def put_back(self, half_a_character: bytes) -> None:
        self._reader.put_back(half_a_character)

    @property
    def needs_flush(self) -> bool:
        return bool(self._unsent or self._unset_size)

    def flush(self) -> None:
        """Keys and sizes wait for this, so that the state which they lead to can be saved first."""
        if self._unset_size and self.exit_code is None:
            with contextlib.suppress(termios.error):
                termios.tcsetwinsize(self._descriptor, self._unset_size[::-1])
        if self._unsent:
            self._writer.write(bytes(self._unsent))
        self._unsent, self._unset_size = bytearray(), None

    def write(self, keys: str) -> None:
        if self.exit_code is not None:
            raise UnstuckError(Code.AGENT_EXITED, "The agent has exited")
        try:
            # The old mouse encoding sends bytes that are not UTF-8.
            data = keys.encode(errors="surrogateescape")
        except UnicodeError:
            data = keys.encode(errors="replace")
        queued = self._writer.backlog + len(self._unsent) + len(data)
        limits.require_within("queued input in bytes", queued, limits.QUEUED_INPUT_BYTES)
        self._unsent += data
        if _CTRL_Z.fullmatch(keys):
            for seconds in CONTINUE_AFTER_S:
                asyncio.get_running_loop().call_later(seconds, self._undo_suspension)

    def reply(self, text: str) -> None:
        if self._writer.backlog + len(self._unsent) < REPLY_BACKLOG_BYTES:
            data = text.encode(errors="replace")
            if self._unsent:
                self._unsent += data
            else:
                self._writer.write(data)

    def allow_holding(self, *, allowed: bool) -> None:
        self._reader.allow_holding(allowed=allowed)

    def release(self) -> None:
        self._reader.release()

    def drain(self) -> None:
        self._reader.drain()

    def set_size(self, cols: int, rows: int) -> bool:
        self._unset_size = (cols, rows)
        return self.exit_code is None

    def line_settings(self) -> LineSettings | None:
        try:
            flags = termios.tcgetattr(self._descriptor)[3] if self.exit_code is None else None
        except termios.error:
            return None
        if flags is None:
            return None
        return LineSettings(bool(flags & termios.ICANON), bool(flags & termios.ECHO))

    def waiting(self) -> Waiting:
        group = self.foreground_group()
        if group is None or self._terminal is None:
            return Waiting.UNKNOWN
        return probes.waiting(self.pid, group, self._terminal)

    def reads_alone(self) -> bool:
        return self._terminal is not None and probes.reads_alone(self.pid, self._terminal)

    def has_unread_input(self) -> bool | None:
        if self._writer.backlog or self._unsent:
            return True
        if self._terminal and self.exit_code is None:
            with contextlib.suppress(OSError):
                other_end = os.open(self._terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
                try:
                    return _ioctl_int(other_end, termios.FIONREAD) > 0
                finally:
                    os.close(other_end)
        return None

    def foreground_group(self) -> int | None:
        try:
            return (os.tcgetpgrp(self._descriptor) or None) if self.exit_code is None else None
        except OSError:
            return None

    def at_shell(self) -> bool:
        group = self.foreground_group()
        if group is None:
            return False
        try:
            return probes.is_interactive_shell(psutil.Process(group).cmdline())
        except (psutil.Error, OSError):
            return False

    def work_seconds(self) -> float | None:
        if self.exit_code is not None:
            return None
        return self._work.seconds(self.cli)

    async def until_reaped(self) -> None:
        """A process looks dead a moment before its last thread has gone and it can be reaped."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._reaped.wait(), REAP_S)

    def reap(self) -> None:
        """Take an ended program's last output and close its terminal, as a hang-up would."""
        if self.exit_code is not None or (code := self._process.poll()) is None:
            return
        self._reader.close()
        self.exit_code = code
        self._process.close()
        self._reaped.set()
        self._on_exit(self.exit_code)

    def _undo_suspension(self) -> None:
        """After Ctrl+Z a CLI waits for a shell's `fg`, and here there is no shell."""
        if group := self.foreground_group():
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGCONT)


def _ioctl_int(descriptor: int, request: int) -> int:
    answer: int = struct.unpack("i", fcntl.ioctl(descriptor, request, bytes(4)))[0]
    return answer
