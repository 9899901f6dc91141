"""The one way to the PTY, and the one wait for the program to catch up with it.

Our keys, a person's, a terminal's reports and our replies to queries are written in order. Whatever
follows an Esc of ours waits until the program has taken that Esc, since it would read the two as
one key.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.pace import KEY_GAP_MS, PROBE_MS, QUIET_MS, REDRAW_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.readers.dialog import ESCAPE


class InputQueue:
    def __init__(self, context: Context, detector: Detector) -> None:
        self.behind_escape = False
        self._context, self._clock, self._detector = context, context.clock, detector
        self._waiting: list[Callable[[], None]] = []
        self._waiting_characters = 0
        self._escaped: PendingPrompt | None = None
        """The prompt that got the Esc. Only its end shows that a busy CLI has taken the key."""

    def send_keys(self, keys: str) -> None:
        """Unstuck's own keys."""
        self._write(keys)
        self._context.pace.note_key()
        if keys == ESCAPE and not self.behind_escape:
            self.behind_escape, self._escaped = True, self._detector.prompt
            self._context.routines.start(self._flush_once_taken(), self._reopen)

    def pass_on(self, data: str, *, by_person: bool) -> None:
        """What a client's terminal sends. A person does not wait for a prompt that stays."""
        self._write(data)
        if by_person:
            self._escaped = None

    def reply(self, text: str) -> None:
        """Answer a terminal query. The program may redraw nothing until it has the answer."""
        self._escaped = None
        if self._waiting_characters < limits.QUEUED_INPUT_BYTES:
            self._add(self._context.host.pty.reply, text)

    def is_read(self) -> bool:
        """Whether the program has read all that was written. True where the system doesn't tell."""
        unread = self._context.host.pty.has_unread_input()
        if unread:
            self._clock.wake(self._clock.now + PROBE_MS)
        return not unread

    def is_taken(self) -> bool:
        return not self.behind_escape and self.is_read()

    def settled(
        self, shows: Callable[[], object], within_ms: float = REDRAW_MS, quiet_ms: float = QUIET_MS
    ) -> Wait:
        """Wait until every key is taken, and whole frames have shown `shows` for a quiet time.

        Both times stretch with the program's measured delay.
        """
        return self._steadily(lambda: self.is_taken() and shows(), within_ms, quiet_ms)

    def _steadily(self, holds: Callable[[], object], within_ms: float, quiet_ms: float) -> Wait:
        clock, pace = self._clock, self._context.pace
        since: float | None = None

        def steady() -> bool:
            nonlocal since
            if not holds():
                since = None
                return False
            since = clock.now if since is None else since
            quiet = clock.reached(since + pace.stretched(quiet_ms))
            return quiet and self._detector.look() and bool(holds())

        return Wait(pace.stretched(within_ms + quiet_ms), steady)

    def _write(self, text: str) -> None:
        if self.behind_escape:
            waiting = self._waiting_characters + len(text)
            limits.require_within("queued input in bytes", waiting, limits.QUEUED_INPUT_BYTES)
        self._add(self._context.host.pty.write, text)

    def _add(self, write: Callable[[str], None], text: str) -> None:
        if self.behind_escape:
            self._waiting.append(partial(write, text))
            self._waiting_characters += len(text)
        else:
            write(text)

    def _flush_once_taken(self) -> Routine:
        detector, run = self._detector, self._detector.run

        def taken() -> bool:
            return self.is_read() and (not self._escaped or self._escaped is not detector.prompt)

        yield self._steadily(taken, REDRAW_MS, KEY_GAP_MS)
        if detector.run is run:
            for write in self._waiting:
                write()

    def _reopen(self, _error: Exception | None) -> None:
        self.behind_escape, self._waiting, self._waiting_characters = False, [], 0
