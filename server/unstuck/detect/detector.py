"""All that is known of one agent: its screen, its state, what it asks, and who has typed."""

from __future__ import annotations

import math
from collections.abc import Iterator

from unstuck.core.context import Context
from unstuck.core.host import Waiting
from unstuck.detect import keystrokes, scoring
from unstuck.detect.activity import ActivityTracker
from unstuck.detect.cpu import CpuMonitor
from unstuck.detect.prompts import PendingPrompt, PromptTracker
from unstuck.detect.reading import Dialog, Reading
from unstuck.detect.sampler import ScreenSampler
from unstuck.detect.turns import Turns
from unstuck.shapes import WORKING, State
from unstuck.terminal import Terminal

PROBE_MS = (50, 2000)
"""The least and the most time between looks at a program that asks but isn't reading yet."""


class Detector:
    def __init__(self, context: Context, cols: int, rows: int, numbers: Iterator[int]) -> None:
        self.sampler = ScreenSampler(context, cols, rows)
        self.prompts = PromptTracker(context.clock, numbers)
        self.activity = ActivityTracker(context.settings, context.clock.now)
        self.turns = Turns(context)
        self.dialog: Dialog | None = None
        """What seems to be asked, even if its score is still too low."""
        self.waiting = Waiting.UNKNOWN
        """Kept up to date while a question stands on a line."""
        self.typed_at = -math.inf
        self.typed_ahead = False
        """A person's unfinished line is waiting in the terminal, for whoever reads next."""
        self.edited_line: int | None = None
        """The line on which a person has pressed keys, with no Enter since."""
        self.typing = keystrokes.Typing()
        self.leaving = False
        """It is being ended or restarted."""
        self.is_agent = context.profile.has_own_box
        """It takes messages in a box of its own, as opposed to being a plain program."""
        self.has_shown_box = False
        self.exit_code: int | None = None
        self.failed = False
        self.notice: str | None = None
        """Says that the CLI's own mode keeps prompts from the guard."""
        self.broken: str | None = None
        """Set once a bug in the core has shown itself. No prompt is answered until a restart."""
        self.stranded: str | None = None
        """Why it could not be told to go on. It would otherwise look merely idle."""
        self.life = 0
        """Counts restarts."""
        self._context = context
        self._clock = context.clock
        self._cpu = CpuMonitor(context)
        self._read_dialog: Dialog | None = None
        self._entered: str | None = None
        self._observed: PendingPrompt | None = None

    @property
    def terminal(self) -> Terminal:
        return self.sampler.terminal

    @property
    def reading(self) -> Reading:
        return self.sampler.reading

    @property
    def prompt(self) -> PendingPrompt | None:
        return self.prompts.current

    @property
    def exited(self) -> bool:
        return self.exit_code is not None

    @property
    def working(self) -> bool:
        """By the latest screen, without hysteresis."""
        return self.reading.state in WORKING or self.reading.retrying

    @property
    def unrecognised(self) -> bool:
        reading = self.reading
        known = self.working or reading.state is State.ERROR or reading.input_box or self.prompt
        return not known and not self.exited

    @property
    def cut_off(self) -> str | None:
        """Why its last turn did not finish, while it rests."""
        return None if self.exited or self.working or self.prompt else self.turns.cut_off

    @property
    def background(self) -> str | None:
        count = 0 if self.exited else self.reading.background_shells
        return f"{count} background shell{'s' * (count > 1)} still running" if count else None

    @property
    def half_typed(self) -> bool:
        at_this_prompt = self.prompt is not None and self.typed_at >= self.prompt.since
        return bool(self.typing.line) and (self.typed_ahead or at_this_prompt)

    def feed(self, text: str) -> str:
        self.activity.note_output(self._clock.now)
        return self.sampler.feed(text)

    def update(self) -> None:
        if not self.exited:
            self._take_in(self.sampler.read_if_due())
            self._follow_tool()
            if self.working or self.prompt:
                self.stranded = None
            self.turns.update(self.activity.state, self.reading, asked=self.prompt is not None)

    def look(self) -> bool:
        """Read the screen this instant, as is done before any key. False if it is half drawn."""
        if not self.exited:
            self._context.host.pty.drain()
            self._take_in(self.sampler.read())
        return self.sampler.unread_since is None

    def note_person(self, keys: str) -> None:
        self.typed_at, self.stranded = self._clock.now, None
        self.note_keys(keys)
        self.edited_line = None if keystrokes.ends_the_line(keys) else self.sampler.cursor_line
        line = self._context.host.pty.line_settings()
        self.typed_ahead = bool(self.typing.line) and (line is None or line.line_mode)

    def note_keys(self, keys: str) -> None:
        """Anybody's keys, just before they are written."""
        self.activity.note_typing(self._clock.now)
        self.turns.note_keys(keys, self.prompt.dialog if self.prompt else None)
        self.typing.add(keys)
        if self.prompt and keystrokes.may_answer(keys, self.prompt.dialog):
            self.prompts.note_key()
            if not self.prompt.dialog.on_a_line:
                self.sampler.answered_menu = self.prompt.dialog
            elif keystrokes.ends_the_line(keys):
                self._entered = self.prompt.dialog.identity

    def resize(self, cols: int, rows: int) -> None:
        self.terminal.resize(cols, rows)
        self.expect_repaint()

    def expect_repaint(self) -> None:
        self.prompts.note_resize()
        self.activity.note_resize(self._clock.now)
        self.sampler.read_soon()

    def note_exit(self, code: int, *, failed: bool) -> None:
        self.sampler.read()
        self.exit_code, self.failed = code, failed
        self.prompts.forget()
        self.turns.note_seen()
        self.activity.note_exit(self._clock.now)

    def note_restart(self) -> None:
        self.sampler = ScreenSampler(self._context, self.terminal.cols, self.terminal.rows)
        self.stranded = self.exit_code = self.broken = self.dialog = self._read_dialog = (
            self._entered
        ) = None
        self.failed = self.typed_ahead = self.has_shown_box = self.leaving = False
        self.typing = keystrokes.Typing()
        self.edited_line = None
        self.life += 1
        self.prompts.forget()
        self.turns.note_restart()
        self.activity.note_restart(self._clock.now)

    def _take_in(self, fresh: bool) -> None:
        reading, now = self.reading, self._clock.now
        if fresh:
            self._read_dialog = scoring.with_learning(reading.dialog, self._context)
            if reading.input_box and reading.input_box.own:
                self.is_agent = self.has_shown_box = True
                self.sampler.answered_menu = None
            # A dialog hides the footer that shows the mode.
            self.notice = reading.notice or (None if reading.input_box else self.notice)
        if self.sampler.unread_since is None:
            # With output unread, the PTY would be ahead of the screen that it is weighed against.
            self.dialog = self._live_dialog()
        score = scoring.score(self.dialog, self.waiting) if self.dialog else 0
        self.prompts.update(self.dialog, score, self.sampler.changed_at, reading.content)
        last_prompt = self._observed
        if last_prompt and last_prompt is not self.prompt and last_prompt.keyed:
            self.activity.note_answer(now)
        if last_prompt is not self.prompt:
            self._clock.wake(now)
        if fresh or last_prompt is not self.prompt:
            self._observed = self.prompt
            self.activity.observe(reading, now, prompt=self.prompt is not None)
        self.activity.advance(now)
        self._clock.wake(self.activity.deadline())

    def _live_dialog(self) -> Dialog | None:
        dialog = scoring.hidden_read(self.reading, self.sampler.view, self._context)
        dialog = dialog or self._read_dialog
        if dialog and dialog.on_a_line and self.typing.is_echoed_as(dialog):
            dialog = None
        if dialog is None or not dialog.on_a_line:
            self.waiting, self._entered = Waiting.UNKNOWN, None
            return dialog
        self.waiting = self._context.host.pty.waiting()
        if self.waiting is Waiting.ELSEWHERE:
            least, most = PROBE_MS
            quiet = self._clock.now - self.sampler.changed_at
            self._clock.wake(self._clock.now + min(most, max(least, quiet)))
        # An answered question stays the last line while its program works in silence.
        read_again = dialog.at_cursor or (self.waiting.for_keys and not dialog.over_a_reply_line)
        return None if dialog.identity == self._entered and not read_again else dialog

    def _follow_tool(self) -> None:
        activity = self.activity
        if State.TOOL_EXECUTING not in (activity.state, activity.stalled_in):
            self._cpu.rest()
        elif self._cpu.is_busy(every_ms=min(5000, self._context.settings.tool_stall_ms / 4)):
            activity.note_tool_cpu(self._clock.now)
            activity.advance(self._clock.now)
