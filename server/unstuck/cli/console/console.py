"""Puts the user's terminal in raw mode, and restores it however this process ends."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import termios
import time
import tty
from collections import deque
from collections.abc import Iterator
from typing import Any, Self

from unstuck.cli.client.connection import Connection
from unstuck.cli.console import queries
from unstuck.cli.console.keys import Key, KeyReader
from unstuck.errors import Code, UnstuckError

_STDIN, _STDOUT = 0, 1
_ESCAPE_SECONDS = 0.02
_REPLY_SECONDS = 0.3
_REPEAT_SECONDS = 0.12
"""Keyboards repeat a key that is held down every 30 to 90 ms."""
_FIRST_REPEAT_SECONDS = 0.7
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)

_MODES_OFF = (1, 5, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048)
_POP_KEYBOARD = "\x1b[<99u"
# Leaving the alternate screen restores a cursor, so enter it first, in case we are not in it.
_MAIN_SCREEN = f"\x1b[?1049h{_POP_KEYBOARD}\x1b[?1049l"
PLAIN_MODES = (
    _MAIN_SCREEN
    + f"\x1b7\x1b[r{_POP_KEYBOARD}\x1b8"
    + "".join(f"\x1b[?{mode}l" for mode in _MODES_OFF)
    + "\x1b[?7h\x1b[?25h\x1b[4l\x1b[>4m\x1b[0 q\x1b>\x1b(B\x0f\x1b]8;;\x1b\\\x1b[m"
)
"""Undoes what a program may have switched on, and leaves the main screen's cursor where it is."""
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


def is_interactive() -> bool:
    return os.isatty(_STDIN) and os.isatty(_STDOUT) and os.environ.get("TERM") != "dumb"


def require_terminal(command: str, hint: str) -> None:
    if not is_interactive():
        raise UnstuckError(Code.INVALID_PARAMS, f"{command} needs a terminal; {hint}")


def terminal_size() -> tuple[int, int]:
    """Columns and rows. A terminal whose size was never set reports 0, and gets 80x24."""
    size = os.get_terminal_size(_STDOUT)
    return size.columns or 80, size.lines or 24


def write(text: str) -> None:
    data = memoryview(text.encode(errors="replace"))
    while data:
        try:
            data = data[os.write(_STDOUT, data) :]
        except BlockingIOError:
            select.select([], [_STDOUT], [])


class Console:
    def __init__(self) -> None:
        self._keys = KeyReader()
        self._typed_ahead: deque[Key] = deque()
        self._consumed: Key | None = None
        self._consumed_until = 0.0
        self._needs_redraw = False
        self._undo = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as undo:
            self._cooked = termios.tcgetattr(_STDIN)
            self._watch_signals(undo)
            undo.callback(self._restore)
            tty.setraw(_STDIN, termios.TCSADRAIN)
            write(_SAVE_TITLE)
            self._fork_restorer(undo)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def capabilities(self) -> tuple[dict[str, str], bool]:
        """The terminal's colours, and whether it has the kitty keyboard protocol."""
        replies = self._ask(queries.COLOURS + queries.KEYBOARD)
        return queries.colours_in(replies), queries.has_kitty_keyboard(replies)

    def cursor_row(self) -> int | None:
        return queries.cursor_row_in(self._ask(queries.CURSOR))

    def wait(self, connection: Connection, seconds: float | None) -> Iterator[Key]:
        """Wait for keys, a resize, the server or the time. Messages go to the listener."""
        if not self._typed_ahead:
            self._typed_ahead += self._next_keys(connection, seconds)
        return self._take_keys()

    def skip_repeats(self, key: Key) -> bool:
        """Whether the key just taken is being held down. If so, wait until it is let go."""
        held, ahead = False, self._typed_ahead
        while ahead or select.select([_STDIN], [], [], _REPEAT_SECONDS)[0]:
            if not ahead:
                ahead += self._keys.feed(self._read())
            elif ahead[0] == key:
                held = True
                ahead.popleft()
            else:
                break
        return held

    def consume(self, key: Key) -> None:
        """Mark the key as handled, so that its auto-repeats are dropped while it is held down."""
        self._consumed, self._consumed_until = key, time.monotonic() + _FIRST_REPEAT_SECONDS

    def drop_keys(self) -> bool:
        """Discard what has been typed and not yet taken. True if there was a key."""
        while select.select([_STDIN], [], [], 0)[0]:
            self._typed_ahead += self._keys.feed(self._read())
        pressed = any(key.pressed for key in self._typed_ahead)
        self._typed_ahead.clear()
        return pressed

    def take_redraw_request(self) -> bool:
        """Whether the screen must be redrawn, after a resize or a suspend. Clears the flag."""
        disturbed, self._needs_redraw = self._needs_redraw, False
        return disturbed

    def _take_keys(self) -> Iterator[Key]:
        while self._typed_ahead:
            key, now = self._typed_ahead.popleft(), time.monotonic()
            if key == self._consumed and now < self._consumed_until:
                self._consumed_until = max(self._consumed_until, now + _REPEAT_SECONDS)
                continue
            if key.pressed:
                self._consumed = None
            yield key

    def _next_keys(self, connection: Connection, seconds: float | None) -> list[Key]:
        sources = [_STDIN, self._woken, connection.fileno()]
        if self._keys.is_ambiguous:
            sources, seconds = [_STDIN], _ESCAPE_SECONDS
        ready, _, _ = select.select(sources, [], [], None if seconds is None else max(seconds, 0))
        if self._woken in ready:
            os.read(self._woken, 1024)
        if connection.fileno() in ready:
            connection.receive()
            connection.dispatch()
        if _STDIN in ready:
            return self._keys.feed(self._read())
        return self._keys.after_pause()

    def _ask(self, query: str) -> list[str]:
        """Send a query and return its replies. Sends nothing while an earlier one is unanswered."""
        keys, deadline = self._keys, time.monotonic() + _REPLY_SECONDS
        if keys.open_queries:
            return []
        keys.replies, keys.open_queries = [], 1
        write(query + queries.LAST)
        while keys.open_queries:
            if not select.select([_STDIN], [], [], max(deadline - time.monotonic(), 0))[0]:
                break
            self._typed_ahead += keys.feed(self._read())
        return keys.replies

    def _read(self) -> bytes:
        with contextlib.suppress(OSError):
            if data := os.read(_STDIN, 1 << 16):
                return data
        raise SystemExit(128 + signal.SIGHUP)

    def _watch_signals(self, undo: contextlib.ExitStack) -> None:
        self._woken, waker = os.pipe()
        undo.callback(os.close, self._woken)
        undo.callback(os.close, waker)
        os.set_blocking(waker, False)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(waker, warn_on_full_buffer=False))
        for number in (*_ENDING_SIGNALS, signal.SIGWINCH, signal.SIGCONT):
            undo.callback(signal.signal, number, signal.signal(number, self._on_signal))

    def _on_signal(self, number: int, _: Any) -> None:
        if number in _ENDING_SIGNALS:
            raise SystemExit(128 + number)
        if number == signal.SIGCONT:
            with contextlib.suppress(termios.error):
                tty.setraw(_STDIN, termios.TCSANOW)
        self._needs_redraw = True

    def _restore(self) -> None:
        # The terminal may be gone.
        with contextlib.suppress(OSError, termios.error):
            write(PLAIN_MODES + _RESTORE_TITLE)
            termios.tcsetattr(_STDIN, termios.TCSADRAIN, self._cooked)

    def _fork_restorer(self, undo: contextlib.ExitStack) -> None:
        """Fork a child that restores the terminal if SIGKILL ends this process."""
        raw = termios.tcgetattr(_STDIN)
        read_end, write_end = os.pipe()
        if restorer := os.fork():
            os.close(read_end)
            undo.callback(os.close, write_end)
            undo.callback(os.waitpid, restorer, 0)
            undo.callback(os.kill, restorer, signal.SIGKILL)
            return
        try:
            os.setsid()
            os.close(write_end)
            os.read(read_end, 1)
            write(PLAIN_MODES + _RESTORE_TITLE + "\x1b[J")
            # A shell may have put in settings of its own by now.
            if termios.tcgetattr(_STDIN) == raw:
                termios.tcsetattr(_STDIN, termios.TCSANOW, self._cooked)
        finally:
            os._exit(0)
