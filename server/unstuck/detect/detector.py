"""Owns one agent's detection state: its screen, activity, prompts and turns, and who has typed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from attrs import define, field

from unstuck.core.context import Context
from unstuck.core.hooks import TURN_EVENTS, HookEvent, HookKind
from unstuck.core.host import Waiting
from unstuck.core.pace import PROBE_MS, REDRAW_MS, START_UP_MS
from unstuck.core.saved import HeldCall, OpenCall
from unstuck.core.spending import Entry
from unstuck.detect import keystrokes, scoring
from unstuck.detect.activity import ActivityTracker
from unstuck.detect.calls import OpenCalls
from unstuck.detect.cpu import CpuMonitor
from unstuck.detect.headway import Headway
from unstuck.detect.prompts import Objection, PendingPrompt, PromptTracker
from unstuck.detect.reading import Dialog, Reading
from unstuck.detect.sampler import ScreenSampler
from unstuck.detect.turn.phases import TurnEvent
from unstuck.detect.turn.turns import Turns
from unstuck.shapes import WORKING, PromptKind, State
from unstuck.terminal import Terminal
from unstuck.text.counting import counted


@define(eq=False)
class RunState:
    """What holds for one run of the program only. A restart replaces it."""

    sampler: ScreenSampler
    starting_since: float
    """When it was started, or when a dialog of its start last got a key."""
    dialog: Dialog | None = None
    """What seems to be asked, even if its score is still too low."""
    screen_dialog: Dialog | None = None
    """`dialog` by the screen alone, before the PTY and the typed keys are considered."""
    answered_line: str | None = None
    """The identity of the question on a line that last got an Enter."""
    typing: keystrokes.Typing = field(factory=keystrokes.Typing)
    typed_ahead: bool = False
    """A person's unfinished line is waiting in the terminal, for whoever reads next."""
    edited_line: int | None = None
    """The line on which a person has pressed keys, with no Enter since."""
    has_shown_box: bool = False
    trust_answered: set[str] = field(factory=set)
    """Each CLI and folder whose trust dialog has had a key that may have answered it."""
    ending: bool = False
    """The program is being ended or restarted."""
    exit_code: int | None = None
    failed: bool = False
    internal_fault: str | None = None
    """Set after a bug in the core. No prompt is answered automatically until a restart."""
    continue_error: str | None = None
    """Why the agent could not be told to go on. Without this it would just look idle."""


class Detector:
    """Other packages may read its state and its trackers', but change it only through methods."""

    def __init__(self, context: Context, cols: int, rows: int, numbers: Iterator[int]) -> None:
        self.run = RunState(ScreenSampler(context, cols, rows), context.clock.now)
        self.prompts = PromptTracker(context.clock, context.pace, numbers)
        self.activity = ActivityTracker(context.settings, context.clock.now)
        self.turns = Turns(context, lambda: self.sampler)
        self.findings = self.turns.findings
        self.calls = OpenCalls(context.clock)
        self.turns.log.listen(self.calls.follow_turn)
        self.turns.log.listen(lambda _: self.sampler.records.forget())
        self.headway = Headway(context, self.turns, self.calls, self.activity)
        self.waiting = Waiting.UNKNOWN
        """Kept up to date only while a question is asked on a line."""
        self.typed_at = -math.inf
        self.persons_keys = 0
        """How many times a person has typed."""
        self.is_agent = context.profile.has_own_box
        """The program takes messages in a box of its own, unlike a plain program."""
        self.notice: str | None = None
        """A warning that the CLI's own mode skips prompts, so that the guard never sees them."""
        self.incident: str | None = None
        """Why a held call or a turn was ended without a person, until one has seen that."""
        self._context = context
        self._clock = context.clock
        self._cpu = CpuMonitor(context)
        self._observed: PendingPrompt | None = None

    @property
    def sampler(self) -> ScreenSampler:
        return self.run.sampler

    @property
    def terminal(self) -> Terminal:
        return self.sampler.terminal

    @property
    def reading(self) -> Reading:
        return self.sampler.reading

    @property
    def prompt(self) -> PendingPrompt | None:
        """The prompt that is on screen."""
        return self.prompts.current

    @property
    def asking(self) -> PendingPrompt | None:
        """The prompt that people are shown: the one on screen, or else a held call."""
        return self.prompts.current or next(iter(self.prompts.held), None)

    @property
    def blocked_since(self) -> float | None:
        """Since when it has waited for an answer, to a dialog or to a held call."""
        return self.asking.blocked_since if self.asking else None

    @property
    def is_asking(self) -> bool:
        return self.asking is not None

    @property
    def exited(self) -> bool:
        return self.run.exit_code is not None

    @property
    def working(self) -> bool:
        """By the latest screen, without hysteresis."""
        return self.reading.state in WORKING or self.reading.retrying

    @property
    def unrecognised(self) -> bool:
        reading = self.reading
        known = self.working or reading.state is State.ERROR or reading.input_box
        return not (known or self.is_asking or self.exited)

    @property
    def is_starting(self) -> bool:
        """A known CLI has yet to show its box. On a busy machine it draws nothing for long."""
        awaits_box = self._context.profile.has_own_box and not self.run.has_shown_box
        return awaits_box and not self._clock.reached(self.run.starting_since + START_UP_MS)

    @property
    def cut_off(self) -> str | None:
        """Why the last turn did not finish. None while it works, asks, or is told to go on."""
        goes_on = self.working or self.prompt or self.turns.follow_ups
        return None if self.exited or goes_on else self.turns.cut_off

    @property
    def is_retrying(self) -> bool:
        """The error that is reported is one that the CLI may yet get over by itself."""
        gave_up = self.reading.state is State.ERROR and not self.reading.retrying
        return self.activity.state is State.ERROR and not gave_up and self.turns.retries_for_now

    @property
    def background(self) -> str | None:
        count = 0 if self.exited else self.reading.background_shells
        return f"{counted(count, 'background shell')} still running" if count else None

    @property
    def has_just_had_a_key(self) -> bool:
        """A program that ends now was quit by the person who pressed it."""
        return self._clock.now < self.typed_at + REDRAW_MS

    @property
    def half_typed(self) -> bool:
        at_this_prompt = self.prompt is not None and self.typed_at >= self.prompt.since
        return bool(self.run.typing.line) and (self.run.typed_ahead or at_this_prompt)

    def repeats_trust(self, prompt: PendingPrompt) -> bool:
        """A CLI asks about a folder once, and may leave the dialog up while it restarts itself."""
        answered = self._cli_and_folder in self.run.trust_answered
        return answered and prompt.dialog.kind is PromptKind.TRUST

    @property
    def _cli_and_folder(self) -> str:
        return f"{self._context.profile.name}:{self._context.place.cwd}"

    @property
    def _clean_exit(self) -> TurnEvent:
        return TurnEvent.QUIT if self.run.has_shown_box else TurnEvent.FINISH

    def feed(self, text: str) -> str:
        self.activity.note_output(self._clock.now)
        self._context.pace.note_output()
        return self.sampler.feed(text)

    def update(self) -> None:
        if not self.exited:
            self._apply_reading(self.sampler.read_if_due())
            self._check_tool_cpu()
            if self.working or self.prompt:
                self.run.continue_error = None
            self.turns.update(self.activity, self.asking.dialog if self.asking else None)
            self.headway.update(self.reading, self.sampler.view, self.asking)

    def look(self) -> bool:
        """Read the screen this instant, as is done before any key. False if it is half drawn."""
        if not self.exited:
            self._context.host.pty.drain()
            self._apply_reading(self.sampler.read())
        return self.sampler.unread_since is None

    def hear(self, event: HookEvent) -> OpenCall | None:
        """Take a hook's event. Returns the call that it opens, if it is this agent's own."""
        if self.exited:
            return None
        if self.calls.adopt(event) and event.conversation:
            self._context.host.conversation_heard(event.conversation)
        if not self.calls.is_own(event):
            return None
        match event.kind:
            case HookKind.CALL if event.call:
                opened = self.calls.open(event, event.call)
                keyed = self.prompt.calls if self.prompt and self.prompt.keyed else ()
                self.calls.pass_on_answer(opened, keyed)
                self.headway.note_call(opened)
                self.sampler.records.note_call()
                if not event.subagent:
                    self.turns.note_call()
                return opened
            case HookKind.ASKED if event.call:
                self.calls.note_asked(event, event.call)
            case HookKind.CALL_ENDED:
                if ended := self.calls.note_ended(event):
                    self.activity.note_progress(self._clock.now)
                self.headway.note_ended(ended.call if ended else event.call, event)
            case HookKind.SUBAGENT_ENDED:
                self.calls.note_subagent_ended(event.subagent)
                self.activity.note_progress(self._clock.now)
            case kind if kind in TURN_EVENTS and not event.subagent:
                self.calls.forget_approvals()
                self.turns.hear(event)
        return None

    def note_recorded(self, entries: Sequence[Entry]) -> None:
        if self.turns.open:
            began = self.turns.log.turns[-1].started_at
            own, runs = [it for it in entries if it.at >= began], bool(self.calls.running_command)
            if self.sampler.records.take(own, self.reading, command_runs=runs):
                self.sampler.read_again()

    def note_person(self, keys: str) -> None:
        self.typed_at, self.run.continue_error = self._clock.now, None
        self.persons_keys += 1
        self.note_incident(None)
        self.note_keys(keys)
        self.run.edited_line = None if keystrokes.ends_the_line(keys) else self.sampler.cursor_line
        line = self._context.host.pty.line_settings()
        self.run.typed_ahead = bool(self.run.typing.line) and (line is None or line.line_mode)

    def note_keys(self, keys: str) -> None:
        """Call just before keys are written, whether a person's or automation's."""
        self.activity.note_typing(self._clock.now)
        dialog = self.prompt.dialog if self.prompt else None
        self.turns.note_keys(keys, dialog, has_text=bool(self.run.typing.line or keys.strip()))
        self.run.typing.add(keys)
        if self.prompt and keystrokes.refuses(keys, self.prompt.dialog):
            self.calls.note_refused(self.prompt.calls)
        if keystrokes.cancels(keys):
            self.headway.note_interrupt()
        if "\r" in keys:
            self.calls.note_enter()
        if self.prompt and keystrokes.may_answer(keys, self.prompt.dialog):
            self.prompts.note_key()
            self.run.starting_since = self._clock.now
            if self.prompt.dialog.kind is PromptKind.TRUST:
                self.run.trust_answered.add(self._cli_and_folder)
            if not self.prompt.dialog.on_a_line:
                self.sampler.answered_menu = self.prompt.dialog
            elif keystrokes.ends_the_line(keys):
                self.run.answered_line = self.prompt.dialog.identity

    def resize(self, cols: int, rows: int) -> None:
        self.terminal.resize(cols, rows)
        self.expect_repaint()

    def expect_repaint(self) -> None:
        self.prompts.note_resize()
        self.activity.note_resize(self._clock.now)
        self.sampler.read_soon()

    def note_exit(self, code: int, *, failed: bool) -> None:
        self.sampler.read()
        self.run.exit_code, self.run.failed = code, failed
        self.prompts.forget()
        unharmed = TurnEvent.STOP if code or self.run.ending else self._clean_exit
        self.turns.note_exit(TurnEvent.CRASH if failed else unharmed)
        self.activity.note_exit(self._clock.now)

    def note_ending(self) -> None:
        self.run.ending = True

    def note_ended_by_person(self) -> None:
        """Even an earlier crash stops counting as a failure, so that nothing restarts it."""
        self.run.ending, self.run.failed = True, False

    def note_fault(self, error: Exception) -> None:
        name = type(error).__name__
        self.run.internal_fault = f"An internal fault ({name}); see the server's log"

    def note_could_not_continue(self, error: Exception) -> None:
        self.run.continue_error = str(error)

    def hold_call(self, held: HeldCall) -> PendingPrompt:
        prompt = self.prompts.hold(held)
        self._note_held_calls()
        return prompt

    def release_call(self, prompt: PendingPrompt) -> None:
        self.prompts.release(prompt)
        self._note_held_calls()

    def note_incident(self, reason: str | None) -> None:
        self.incident = reason

    def note_settings_changed(self) -> None:
        self.activity.settings = self._context.settings

    def note_program_ended(self, *, mid_turn: bool) -> None:
        """A CLI has ended, and the shell or script that started it goes on."""
        self.turns.note_exit(TurnEvent.STOP if mid_turn else self._clean_exit)
        self.turns.note_restart()
        self.activity.note_restart(self._clock.now)
        self.sampler.reading = Reading()

    def note_new_profile(self) -> None:
        """Another program has the screen. Prompts are kept, and so is a person's no to one."""
        self.is_agent, self.notice = self._context.profile.has_own_box, None
        self.run.has_shown_box &= not self.is_agent
        self.run.starting_since = self._clock.now
        self.sampler.read_anew()

    def note_restart(self) -> None:
        sampler = ScreenSampler(self._context, self.terminal.cols, self.terminal.rows)
        self.run = RunState(sampler, self._clock.now)
        self.prompts.forget()
        self.calls.forget()
        self.turns.note_restart()
        self.activity.note_restart(self._clock.now)

    def note_missed_output(self) -> None:
        self.sampler.note_missed_output()
        if self.prompt and self.prompt.keyed:
            # Once it is drawn again, nothing would tell it from a new prompt.
            self.prompts.note_objection(self.prompt, Objection.IN_DOUBT)

    def _apply_reading(self, fresh: bool) -> None:
        reading, now = self.reading, self._clock.now
        if fresh:
            self.run.screen_dialog = scoring.with_learning(reading.dialog, self._context)
            if reading.input_box and reading.input_box.own and not self._is_plain_shell():
                self.is_agent = self.run.has_shown_box = True
                self.sampler.answered_menu = None
            # A dialog hides the footer that shows the mode.
            self.notice = reading.notice or (None if reading.input_box else self.notice)
        if self.sampler.unread_since is None:
            # With output unread, the PTY's state would be newer than the screen's.
            self.run.dialog = self._live_dialog()
        score = scoring.score(self.run.dialog, self.waiting) if self.run.dialog else 0
        self.prompts.update(self.run.dialog, score, self.sampler.changed_at, reading.content)
        last_prompt = self._observed
        if last_prompt and last_prompt is not self.prompt and last_prompt.keyed:
            self.activity.note_answer(now)
            self.calls.note_answered(last_prompt.calls)
            if not self.notice:
                self.headway.note_answered(last_prompt)
        self._tie_calls()
        if last_prompt is not self.prompt:
            self._clock.wake(now)
        if fresh or last_prompt is not self.prompt:
            self._observed = self.prompt
            self.activity.observe(reading, now, prompt=self.is_asking)
        self.activity.note_calls(now, running=self.calls.any_running)
        self.activity.advance(now)
        # Beside an input box the chrome decides the state, and the velocity is only reported.
        self._clock.wake(self.activity.deadline(with_velocity=reading.input_box is None))

    def _note_held_calls(self) -> None:
        now = self._clock.now
        if not self.prompt:
            self.activity.note_answer(now)
        self.activity.observe(self.reading, now, prompt=self.is_asking)
        self._clock.wake(now)

    def _is_plain_shell(self) -> bool:
        """A CLI that has ended may leave its box on screen."""
        context = self._context
        return context.identity.is_shell and not self.is_agent and context.host.pty.at_shell()

    def _tie_calls(self) -> None:
        prompt = self.prompt
        at_rest = not (prompt or self.working or self.turns.open)
        self.calls.update(dialog_shown=prompt is not None, at_rest=at_rest)
        if prompt:
            prompt.calls = self.calls.fitting(prompt.fullest)
            prompt.twin_follows = self.calls.has_only_twins_behind(prompt.calls)
            if prompt.form and prompt.form.cut and prompt.dialog.kind is PromptKind.QUESTION:
                prompt.form = prompt.form.completed(self.calls.questions)

    def _live_dialog(self) -> Dialog | None:
        dialog = scoring.secret_prompt(self.reading, self.sampler.view, self._context)
        dialog = dialog or self.run.screen_dialog
        if dialog and dialog.on_a_line and self.run.typing.is_echoed_as(dialog):
            dialog = None
        if dialog is None or not dialog.on_a_line:
            self.waiting, self.run.answered_line = Waiting.UNKNOWN, None
            return dialog
        self.waiting = self._context.host.pty.waiting()
        if self.waiting is Waiting.ELSEWHERE:
            quiet = self._clock.now - self.sampler.changed_at
            self._clock.wake(self._clock.now + min(REDRAW_MS, max(PROBE_MS, quiet)))
        # An answered question stays the last line while its program works in silence.
        read_again = dialog.at_cursor or (self.waiting.for_keys and not dialog.over_a_reply_line)
        return None if dialog.identity == self.run.answered_line and not read_again else dialog

    def _check_tool_cpu(self) -> None:
        activity = self.activity
        if not activity.runs_a_tool:
            self._cpu.rest()
        elif self._cpu.is_busy(every_ms=min(5000, self._context.settings.tool_stall_ms / 4)):
            activity.note_tool_cpu(self._clock.now)
            activity.advance(self._clock.now)
