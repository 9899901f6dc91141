"""Knows when a turn has ended or was cut off, and whether anybody has looked since."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from unstuck.core.carried import Carried
from unstuck.core.context import Context
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.detect.reading import Dialog, Reading
from unstuck.detect.reply import reply_on
from unstuck.detect.turn_log import TurnLog
from unstuck.shapes import PERMISSIONS, WORKING, OptionKind, Outcome, PromptKind, State
from unstuck.terminal.view import ScreenView

ANSWER_ROWS = 8
ANSWER_CHARACTERS = 2000
BY_DENIAL = "Its turn was cut off by a denial"
BY_ERROR = "Its turn was cut off by an error"
BY_RESTART = "Its turn was cut off by a restart"
BY_SERVER = "Its turn was cut off when the server stopped"

_INTERRUPTS = ("\x1b", "\x03")
_ASKED_BY_A_TURN = {*PERMISSIONS, PromptKind.PLAN, PromptKind.QUESTION}


class Turns:
    _asking: Carried[bool]
    _starts_by: Carried[float]
    _worked_since_answer: Carried[bool]
    open: Carried[bool]
    finished: Carried[int]
    answer: Carried[str | None]
    cut_off: Carried[str | None]
    cut_off_seen: Carried[bool]
    _denied: Carried[bool]
    _expected: Carried[bool]
    _interrupted: Carried[bool]
    _failure_heard: Carried[bool]
    _content_before: Carried[tuple[str, ...]]

    def __init__(self, context: Context) -> None:
        self.open = False
        """A turn has begun and not finished. An error or a crash leaves it open."""
        self.finished = 0
        self.log = TurnLog(context.clock)
        self.answer = None
        """The end of the last answer, until somebody looks."""
        self.cut_off = None
        """Why the last turn did not finish, until the next begins. It would just look idle."""
        self.cut_off_seen = False
        self.follow_ups = 0
        """How many messages are on their way that tell the agent to go on after a denial."""
        self._context = context
        self._denied = False
        self._asking = False
        """It is at a prompt that only a turn asks, even if nothing else showed that turn."""
        self._worked_since_answer = False
        """Even if too briefly to count as a turn."""
        self._expected = False
        self._interrupted = False
        self._resting_since: float | None = None
        self._failing_since: float | None = None
        self._failed = False
        """An error has ended the turn, and nothing was submitted or done since."""
        self._failure_heard = False
        """A hook has said that the turn failed, whatever the screen shows."""
        self._starting_up = True
        self._starts_by = 0.0
        """Until then, a message that has shown no work yet may still start some."""
        self._draft: str | None = None
        self._sending: str | None = None
        self._content: tuple[str, ...] = ()
        self._content_before = ()

    @property
    def unfinished(self) -> bool:
        """It should go on when it is next resumed. After a denial it should not."""
        under_way = self.open or self._asking
        return (under_way and not self._denied) or self.cut_off in (BY_RESTART, BY_SERVER)

    def update(self, state: State, reading: Reading, view: ScreenView, *, asked: bool) -> None:
        self._content = reading.content
        self._draft = reading.input_box.draft if reading.input_box else None
        if not asked or reading.dialog:
            self._asking = asked and reading.dialog is not None and _is_of_a_turn(reading.dialog)
        # A turn can be shorter than the hysteresis, so after a message one reading is enough.
        begun = asked or (reading.state in WORKING and not reading.at_aside)
        if begun:
            self._starts_by, self._failed = 0, False
        if begun or self._expected or (reading.input_box and state not in WORKING):
            self._starting_up = False
        # A CLI's banner is output like any other, but no turn.
        banner = self._starting_up and self._context.profile.has_own_box
        if (state in WORKING and not banner) or (self._expected and begun):
            self.open = True
        # A CLI takes up work by itself when a background shell ends, often only for a moment.
        self.open |= asked and self.answer is not None
        self._update_log(state, reading, begun=begun)
        if reading.state in WORKING or asked:
            self._worked_since_answer = True
            self.answer = None if self.open else self.answer
        if state in WORKING and reading.state in WORKING:
            self.cut_off, self._denied = None, False
        at_rest = reading.input_box and reading.state is State.WAITING and not asked
        if at_rest and self._worked_since_answer and self.answer is not None:
            self._take_answer(view)
        if not (self.open and at_rest):
            self._resting_since = None
            return
        clock = self._context.clock
        if self._resting_since is None:
            self._resting_since = clock.now
        rested = clock.reached(self._resting_since + self._context.settings.hysteresis_ms)
        if rested and clock.reached(self._starts_by) and state in (State.WAITING, State.IDLE):
            error_has_left = self._failed and reading.turn_end_off_screen
            self._finish(view, failed=error_has_left or self._failure_heard)

    def note_message(self) -> None:
        """The agent has accepted a message."""
        self.open, self._interrupted, self._resting_since = True, False, None
        self._failing_since = None
        self._starts_by = self._context.clock.now + self._context.profile.turn_start_ms
        self.log.begin()
        self.cut_off, self._denied = None, False

    def note_heard(self, event: HookEvent) -> None:
        """A hook has reported the start or the end of a turn."""
        self._failure_heard = event.kind is HookKind.TURN_FAILED and not self._interrupted
        if event.kind is HookKind.TURN_STARTED:
            self.log.start_heard(event.text)
        elif event.kind is HookKind.TURN_ENDED:
            self.log.end_heard(event.text)

    def note_sending(self, message: str | None) -> None:
        """A message is being typed for a client. The box may show a long one only in short."""
        self._sending = message

    def note_keys(self, keys: str, dialog: Dialog | None, view: ScreenView) -> None:
        self.note_seen()
        if dialog and _refuses(keys, dialog):
            self._denied = self.open
        if "\r" in keys and dialog is None:
            self._note_submit(view)
        if "\r" in keys:
            # An answer to a dialog such as that about trust begins no turn.
            self._expected |= dialog is None or dialog.on_a_line or _is_of_a_turn(dialog)
            self._interrupted = self._failed = self._failure_heard = False
            self._content_before = self._content
            if dialog is None:
                self.cut_off, self._denied = None, False
        elif keys in _INTERRUPTS:
            self._interrupted = self.open

    @contextmanager
    def resuming(self) -> Iterator[None]:
        """While a resumed CLI starts up, its empty input box must not count as a turn's end."""
        self.open = False
        try:
            yield
        finally:
            self.open = True

    @contextmanager
    def following_up(self) -> Iterator[None]:
        """A denial ends the turn, a moment before the message that follows it begins the next."""
        self.follow_ups += 1
        try:
            yield
        finally:
            self.follow_ups -= 1

    def note_seen(self) -> None:
        self.answer, self.cut_off_seen = None, True

    def note_cut_off(self, reason: str) -> None:
        self.cut_off, self.cut_off_seen = reason, False

    def note_exit(self, outcome: Outcome, view: ScreenView) -> None:
        self.note_seen()
        self.log.end(outcome, self._shown_reply(view) if outcome is Outcome.DONE else None)

    def note_restart(self) -> None:
        self.log.end(Outcome.INTERRUPTED)
        self.open = self._expected = self._interrupted = self._denied = False
        self._failed = self._failure_heard = False
        self.answer, self._starting_up = None, True

    def _update_log(self, state: State, reading: Reading, *, begun: bool) -> None:
        """An error ends the turn in the log, so that whatever follows it is a new one."""
        if self.open and (begun or (state in WORKING and reading.state is not State.WAITING)):
            self.log.begin()
        clock = self._context.clock
        if reading.state is not State.ERROR or reading.retrying or not self.log.running:
            self._failing_since = None
            return
        if self._failing_since is None:
            self._failing_since = clock.now
        # The last turn's error stays on screen for a moment after the next message.
        if clock.reached(self._failing_since + self._context.settings.hysteresis_ms):
            self.log.end(Outcome.ERROR)
            self._failed = True

    def _note_submit(self, view: ScreenView) -> None:
        message = self._sending or self._draft or None
        if message and self._failing_since is not None:
            self.log.end(Outcome.ERROR)
        elif message and self._resting_since is not None:
            cut_short = self._denied or self._interrupted
            outcome = Outcome.INTERRUPTED if cut_short else Outcome.DONE
            self.log.end(outcome, self._shown_reply(view))
        self.log.expect(message)

    def _finish(self, view: ScreenView, *, failed: bool) -> None:
        """`failed` says that it ended in an error, which the screen does not show."""
        if self._denied or self._interrupted:
            self.log.end(Outcome.INTERRUPTED)
        if self._denied:
            self.note_cut_off(BY_DENIAL)
        elif failed:
            self.log.end(Outcome.ERROR)
            self.note_cut_off(BY_ERROR)
        elif not self._interrupted:
            self._take_answer(view)
            self.finished += 1
        self.open = self._expected = self._interrupted = self._denied = False

    def _take_answer(self, view: ScreenView) -> None:
        whole = self.log.end(Outcome.DONE, self._shown_reply(view)) or ""
        rows = [row for row in whole.split("\n") if row.strip()]
        self.answer = "\n".join(rows[-ANSWER_ROWS:])[-ANSWER_CHARACTERS:]
        self._worked_since_answer = False

    def _shown_reply(self, view: ScreenView) -> str:
        message = self.log.running.message if self.log.running else None
        return reply_on(view, self._context.profile, self._content, self._content_before, message)


def _is_of_a_turn(dialog: Dialog) -> bool:
    return not dialog.on_a_line and dialog.kind in _ASKED_BY_A_TURN


def _refuses(keys: str, dialog: Dialog) -> bool:
    if not _is_of_a_turn(dialog):
        return False
    refusals = [each.keys for each in dialog.choices if each.kind is OptionKind.REJECT]
    return keys in _INTERRUPTS or (keys,) in (dialog.deny, *refusals)
