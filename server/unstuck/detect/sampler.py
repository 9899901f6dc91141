"""Keeps a reading of the terminal fresh, and reads no more often than that needs.

Prompts appear at the live end of the screen. A change there is read within a few
milliseconds. Any other, such as a spinner or a growing answer, waits for the next sample.
While a CLI only goes on writing, samples fall on the clock's beats, and while only its spinner
and its counters move, on every fifth.
"""

from __future__ import annotations

import math
import re
from enum import Enum, auto

from attrs import evolve

from unstuck.core.clock import GRID_MS
from unstuck.core.context import Context
from unstuck.detect.readers.screen import read_screen
from unstuck.detect.reading import Dialog, Reading
from unstuck.detect.records import Records
from unstuck.shapes import WORKING, State
from unstuck.terminal import Terminal
from unstuck.terminal.view import ScreenView

GATHER_MS = 8
"""How long the rest of a repaint has to arrive."""
SAMPLE_MS = 200
OPEN_FRAME_MS = 250
LIVE_END_ROWS = 3
SKIPPED_BEATS = 4

_ERASES_THE_SCREEN = re.compile(r"\x1b\[(?:2J|(?:1;1)?H\x1b\[0?J)")
_NO_LETTERS = re.compile(r"[\W\d_]+")


class _Going(Enum):
    """How a CLI went on with the same work between the last two readings."""

    SPINNING = auto()
    STARTING_TO_WRITE = auto()
    """The first few characters may not show yet what is being written."""
    WRITING = auto()


class ScreenSampler:
    def __init__(self, context: Context, cols: int, rows: int) -> None:
        self.terminal = Terminal(
            cols, rows, colours=context.colours, kitty_keyboard=context.kitty_keyboard
        )
        self.view = self.terminal.view()
        self.reading = Reading()
        self.answered_menu: Dialog | None = None
        self.records = Records()
        self.fault: str | None = None
        """Set while reading the screen fails."""
        self.changed_at: float = context.clock.now
        """When the text last changed."""
        self.unread_since: float | None = None
        """When the oldest news that has not been read arrived, or else the latest output."""
        self.lag_ms = 0.0
        self.characters = 0
        """How much output there has been."""
        self._context = context
        self._clock = context.clock
        self._live_end = self.terminal.live_end(LIVE_END_ROWS)
        self._failure: Reading | None = None
        self._outdated = False
        self._going: _Going | None = None
        self._mark = self.terminal.mark()
        self._read_at = -math.inf
        self._next_read = math.inf
        self.incomplete_from: int | None = None
        """How far the screen had scrolled when output was missed."""

    @property
    def is_incomplete(self) -> bool:
        """Output was missed, and what is on screen has not all been drawn since."""
        return self.incomplete_from is not None

    @property
    def at_own_box(self) -> bool:
        """A known CLI shows its input box, which any dialog would replace."""
        box = self.reading.input_box
        return box is not None and box.own and self._context.profile.has_own_box

    @property
    def can_wait(self) -> bool:
        """The box is as it was last read, and nothing is half drawn."""
        calm = self.at_own_box and self._next_read > self._clock.now + GATHER_MS
        return calm and not self.terminal.is_mid_output

    @property
    def cursor_line(self) -> int:
        """Counted from the first line that was ever drawn, with a wrapped line as its first row."""
        view, row = self.view, self.view.cursor_row
        while row - 1 in view.wrapped:
            row -= 1
        return view.scrolled + row

    @property
    def kept_error(self) -> str | None:
        return self._failure.error if self._failure else None

    def keep_error(self, error: str) -> None:
        """The last server saw this error, which may have left the screen since."""
        self._failure = Reading(State.ERROR, "saved", 1.0, error=error)

    def feed(self, text: str) -> str:
        consumed = self.terminal.feed(text)
        now = self._clock.now
        self.characters += len(text)
        if self.is_incomplete and _ERASES_THE_SCREEN.search(consumed):
            self.incomplete_from = None
        if self.unread_since is None:
            if self._is_old_news():
                return consumed
            self.unread_since = now
            self._next_read = self._next_sample()
        if self._next_read > now + GATHER_MS:
            self._hurry_for_news(now)
        else:
            # Output that doesn't pause is a flood, and is read only once a sample.
            self._next_read = min(now + GATHER_MS, self.unread_since + self._sample_ms)
        self._clock.wake(self._next_read)
        return consumed

    def note_missed_output(self) -> None:
        """An outdated picture could show a prompt that has gone, so only the modes are kept."""
        self.feed("\x18\x1b[?2026l\x1b[H\x1b[2J")
        self.incomplete_from = self.terminal.view().scrolled

    def read_soon(self) -> None:
        self.unread_since, self._going = self._clock.now, None
        self._next_read = min(self._next_read, self._clock.now + GATHER_MS)

    def read_again(self) -> None:
        """The same screen may now mean something else."""
        self._outdated = True
        self.read_soon()

    def read_anew(self) -> None:
        """The profile has changed."""
        self._failure = self.answered_menu = None
        # Until the next reading, the last program's box would pass for the new one's.
        self.reading = evolve(self.reading, input_box=None)
        self.read_again()

    def read_if_due(self) -> bool:
        """A spinner is also read at any other wake-up, so that nothing acts on an old picture."""
        if self.unread_since is None:
            return False
        return (self._only_spins or self._clock.reached(self._next_read)) and self.read()

    def read(self) -> bool:
        """Read what has not been read, unless it is half drawn. True if there is a new reading."""
        if self.unread_since is None:
            return False
        view, now = self.terminal.view(), self._clock.now
        if view.in_frame and now < self.unread_since + OPEN_FRAME_MS + self._sample_ms:
            self._next_read = now + GATHER_MS
            self._clock.wake(self._next_read)
            return False
        if "".join(view.rows) != "".join(self.view.rows) or view.scrolled != self.view.scrolled:
            self.changed_at = now
        self.lag_ms = now - self.unread_since
        self._read_at, self._next_read, self.unread_since = now, math.inf, None
        if view is not self.view or self.fault or self._outdated:
            self._outdated = False
            self.view, self._mark = view, self.terminal.mark()
            self._live_end = self.terminal.live_end(LIVE_END_ROWS)
            old, self.reading = self.reading, self._interpret(view)
            self._going = self._going_since(old)
        if self.incomplete_from is not None:
            # A CLI draws each dialog in place of its box, and so draws all of it.
            at_box = self.reading.input_box and self.reading.input_box.own
            if at_box or view.scrolled > self.incomplete_from + len(view.rows):
                self.incomplete_from = None
        return True

    def _hurry_for_news(self, now: float) -> None:
        terminal = self.terminal
        if terminal.in_frame:
            self._next_read = min(self._next_read, self._clock.on_grid(now + GATHER_MS))
        elif terminal.live_end(LIVE_END_ROWS) != self._live_end:
            self._next_read, self.unread_since, self._going = now + GATHER_MS, now, None
        elif self._going is _Going.SPINNING:
            self.unread_since = now
            if self._has_new_words():
                self._going = None
                self._next_read = min(self._next_read, self._next_sample())

    def _has_new_words(self) -> bool:
        """A spinner and its counters change marks and digits, and no letters."""
        changes = [*self.terminal.changes_since(self._mark), (self.view.title, self.terminal.title)]
        return any(
            old != new and _NO_LETTERS.sub("", old) != _NO_LETTERS.sub("", new)
            for old, new in changes
        )

    def _going_since(self, old: Reading) -> _Going | None:
        new = self.reading
        if not (self._works and new.rule == old.rule):
            return None
        if new.content == old.content:
            return _Going.SPINNING
        wrote = self._going in (_Going.STARTING_TO_WRITE, _Going.WRITING)
        return _Going.WRITING if wrote else _Going.STARTING_TO_WRITE

    @property
    def _works(self) -> bool:
        return self.reading.state in WORKING and self.at_own_box

    @property
    def _only_spins(self) -> bool:
        """A tool may end with no more than a new mark or colour."""
        return self._going is _Going.SPINNING and self.reading.state is not State.TOOL_EXECUTING

    def _is_old_news(self) -> bool:
        """Some CLIs draw the same picture many times a second. A routine may await any output."""
        awaited = self._context.routines.any_running or self.is_incomplete
        return self.at_own_box and not awaited and self.terminal.still_shows(self.view)

    def _next_sample(self) -> float:
        soonest: float = self._clock.now + GATHER_MS
        if not self._works:
            return max(soonest, self._read_at + SAMPLE_MS)
        if self._only_spins and not self._context.routines.any_running:
            # A count of tokens is progress, which must be seen well before a stall is due.
            settings = self._context.settings
            stall_ms = min(settings.thinking_stall_ms, settings.stall_threshold_ms)
            soonest = max(soonest, self._read_at + min(SKIPPED_BEATS * GRID_MS, stall_ms / 4))
        return self._clock.on_grid(soonest + 1, self._sample_ms)

    @property
    def _sample_ms(self) -> int:
        return GRID_MS if self._going in (_Going.SPINNING, _Going.WRITING) else SAMPLE_MS

    def _interpret(self, view: ScreenView) -> Reading:
        try:
            reading = read_screen(view, self._context.profile, self.answered_menu)
        except Exception as error:
            if self.fault is None:
                self._context.host.fault(error)
            self.fault = f"Reading the screen failed ({type(error).__name__})"
            return Reading()
        self.fault = None
        return self._with_failure_kept(self.records.corrected(reading))

    def _with_failure_kept(self, reading: Reading) -> Reading:
        """An error may leave the screen, or lose its first row, which names the cause."""
        failure = self._failure
        tells_as_much = failure and failure.turn_end_off_screen and reading.state is State.ERROR
        if failure and reading.turn_end_off_screen and not tells_as_much:
            return evolve(
                failure, input_box=reading.input_box, content=reading.content, notice=reading.notice
            )
        if reading.state in WORKING:
            self._failure = failure if reading.at_aside else None
        # A draft may open a list of commands over the transcript.
        elif reading.input_box and not reading.input_box.draft:
            final = reading.state is State.ERROR and not reading.retrying
            self._failure = reading if final else None
        return reading
