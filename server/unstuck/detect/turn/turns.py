"""Owns an agent's turn: moves it on by what is seen, typed and heard, and decides its outcome."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import evolve

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.core.pace import REACTION_MS, REDRAW_MS
from unstuck.core.saved import Message, SavedTurn, Sender, Signs
from unstuck.detect import keystrokes
from unstuck.detect.activity import ActivityTracker
from unstuck.detect.reading import Dialog
from unstuck.detect.rows import squeezed
from unstuck.detect.sampler import ScreenSampler
from unstuck.detect.turn.findings import Findings
from unstuck.detect.turn.log import TurnLog
from unstuck.detect.turn.phases import OPEN, TRANSITIONS, UNFINISHED, TurnEvent, TurnPhase
from unstuck.detect.turn.postscripts import Postscripts
from unstuck.detect.turn.screen import Situation, TurnScreen, is_of_a_turn
from unstuck.shapes import WORKING, FindingKind, Outcome, State
from unstuck.shapes.turns import Turn

ANSWER_ROWS = 8
ANSWER_CHARACTERS = 2000
BY_DENIAL = "Its turn was cut off by a denial"
BY_ERROR = "Its turn was cut off by an error"
BY_RESTART = "Its turn was cut off by a restart"
BY_SERVER = "Its turn was cut off when the server stopped"

_HEARD_ENDS = {
    HookKind.TURN_ENDED: Outcome.DONE,
    HookKind.TURN_FAILED: Outcome.ERROR,
    HookKind.TURN_INTERRUPTED: Outcome.INTERRUPTED,
}


class Turns:
    def __init__(self, context: Context, sampler: Callable[[], ScreenSampler]) -> None:
        self.phase = TurnPhase.STARTING
        self.log = TurnLog(context.clock, context.host.turn_changed)
        self.findings = Findings(context.clock, self.log)
        self.postscripts = Postscripts(context, self.log, self.findings)
        self.answer: str | None = None
        """The end of the last answer, until somebody looks."""
        self.cut_off: str | None = None
        """Why the last turn did not finish, until the next begins. It would just look idle."""
        self.cut_off_seen = False
        self.follow_ups = 0
        """How many messages are on their way that tell the agent to go on after a denial."""
        self._context, self._clock, self._sampler = context, context.clock, sampler
        self._entered_at = context.clock.now
        self._interrupted_at = math.inf
        self._signs = Signs()
        self._messages: tuple[Message, ...] = ()
        self._sending: Message | None = None
        self._screen = TurnScreen(context, sampler)

    @property
    def open(self) -> bool:
        return self.phase in OPEN

    @property
    def unfinished(self) -> bool:
        """The agent should go on when it is next resumed. After a denial it should not."""
        under_way = self.phase in UNFINISHED and not self._signs.denied
        return under_way or self.cut_off in (BY_RESTART, BY_SERVER)

    @property
    def waiting(self) -> list[str]:
        """A person's messages that were submitted, and have begun no turn."""
        own = (each.text for each in self._messages if not each.follows_up)
        return [text for text in own if text and not self._context.profile.is_command(text)]

    @property
    def refusal(self) -> str | None:
        """Why the CLI has not taken the message that Unstuck typed last. Typists see that."""
        if self.open:
            return self._screen.refusal_of(self.log.turns[-1].message)
        last = self._messages[-1] if self._messages else None
        return (
            self._screen.refusal_of(last.text) if last and last.sender != Sender.TERMINAL else None
        )

    @property
    def retries_for_now(self) -> bool:
        """The CLI is retrying by itself, and not yet for so long that a person should know."""
        since, most = self._signs.retrying_since, self._context.settings.default_stall_ms
        return since is not None and not self._clock.reached(since + most)

    def update(self, activity: ActivityTracker, dialog: Dialog | None) -> None:
        reading, asked = self._sampler().reading, dialog is not None
        event = self._screen.event(activity, dialog, self._situation)
        self._move(event)
        if not self.open and self.refusal:
            self._move(TurnEvent.ACCEPT)
        if reading.retrying and self._signs.retrying_since is None:
            self._signs.retrying_since = self._clock.now
        elif activity.state in (State.GENERATING, State.TOOL_EXECUTING) and not reading.retrying:
            self._signs.retrying_since = None
        if self.open and (asked or (reading.state in WORKING and not reading.at_aside)):
            self._signs.worked, self._signs.starts_by = True, 0
            self._signs.denied &= asked or activity.state not in WORKING
        if self._has_settled(event, activity.state):
            self._move(TurnEvent.SETTLED)

    def hear(self, event: HookEvent) -> None:
        """Take a hook's report of the start or the end of a turn."""
        if outcome := _HEARD_ENDS.get(event.kind):
            if self._went_on_after_esc():
                self._move(TurnEvent.NEXT)
            self._signs.end_heard = outcome
            self._signs.answer_heard = event.text if outcome is Outcome.DONE else None
            return
        if self._is_late_start(event):
            self._signs.start_heard = True
            return
        if self.open and self._signs.end_heard and event.text:
            self._move(TurnEvent.NEXT)
        elif not self.open:
            self._accept()
        if (
            self.open
            and event.text
            and not (self._signs.start_heard or self._signs.message_is_whole)
        ):
            self.log.name(event.text)
        self._signs.start_heard, self._signs.end_heard, self._signs.answer_heard = True, None, None

    def note_call(self) -> None:
        """A hook has reported a call, which may be too quick for the screen to show."""
        if self._awaits_end_hook:
            self._move(TurnEvent.GLIMPSE)

    def note_keys(self, keys: str, dialog: Dialog | None, *, has_text: bool) -> None:
        """`has_text` says that a line is being typed, which the screen may not show yet."""
        self.note_seen()
        of_a_turn = dialog is not None and is_of_a_turn(dialog)
        if dialog and of_a_turn and keystrokes.refuses(keys, dialog):
            self._signs.denied = True
        if keystrokes.cancels(keys) and not self._screen.is_picker(dialog, self._situation):
            self._signs.interrupted, self._interrupted_at = True, self._clock.now
        if "\r" not in keys:
            return
        reading = self._sampler().reading
        draft = reading.input_box.draft if reading.input_box else None
        if dialog is None and (self._sending or draft or has_text):
            self._submit(self._sending or Message(draft or None))
        elif not self.open and (dialog is None or dialog.on_a_line or of_a_turn):
            # An answer to a dialog such as that about trust begins no turn.
            self._move(TurnEvent.SUBMIT)
        elif dialog:
            self._signs.interrupted = False
        self._screen.content_before = reading.content

    def note_accepted(self) -> None:
        """A message has left the box. After a slash command, only work or a hook begins a turn."""
        profile = self._context.profile
        shows_work_at_once = profile.has_own_box and not profile.turn_start_ms
        if not (shows_work_at_once and _is_slash_command(self._sending)):
            self._accept()

    def note_exit(self, event: TurnEvent) -> None:
        """`event` is FINISH, QUIT, STOP or CRASH."""
        self.note_seen()
        self._move(event)

    def note_restart(self) -> None:
        self._move(TurnEvent.RESTART)
        self.answer, self._messages = None, ()

    def note_seen(self) -> None:
        self.answer, self.cut_off_seen = None, True

    def note_cut_off(self, reason: str) -> None:
        self.cut_off, self.cut_off_seen = reason, False

    def note_denied_by_automation(self) -> None:
        self._signs.denied_by_automation = True

    def note_sending(self, message: Message | None) -> None:
        """Unstuck is typing a message. The box may show a long one only in short."""
        self._sending = message

    @contextmanager
    def following_up(self) -> Iterator[None]:
        """A denial ends the turn, a moment before the message that follows it begins the next."""
        self.follow_ups += 1
        try:
            yield
        finally:
            self.follow_ups -= 1

    def save(self) -> SavedTurn:
        return SavedTurn(
            self.phase,
            self.answer,
            self.cut_off,
            self.cut_off_seen,
            self._messages,
            self._screen.content_before,
            evolve(self._signs),
            self.findings.without_turn,
            self.postscripts.about_undo,
        )

    def restore(self, saved: SavedTurn, turns: tuple[Turn, ...]) -> None:
        self.log.restore(turns)
        self.findings.restore(saved.findings)
        self.postscripts.about_undo = saved.undo_note
        self.phase, self.answer = TurnPhase(saved.phase), saved.answer
        self.cut_off, self.cut_off_seen = saved.cut_off, saved.cut_off_seen
        self._messages, self._screen.content_before = saved.messages, saved.content_before
        self._signs = saved.signs

    def continue_with(self, turns: tuple[Turn, ...]) -> None:
        """Go on from the stored turns alone."""
        running = bool(turns) and turns[-1].outcome is Outcome.RUNNING
        self.restore(SavedTurn(TurnPhase.RUNNING if running else TurnPhase.STARTING), turns)

    @property
    def _situation(self) -> Situation:
        after_a_command = any(map(_is_slash_command, self._messages[-1:]))
        return Situation(self.phase, self._entered_at, after_a_command, self._signs.start_heard)

    @property
    def _awaits_end_hook(self) -> bool:
        signs = self._signs
        has_ended = signs.end_heard or signs.interrupted or signs.denied
        return self.phase is TurnPhase.RESTING and signs.start_heard and not has_ended

    def _is_late_start(self, event: HookEvent) -> bool:
        """On a busy machine, the hook for a turn's start may come after that turn's end."""
        has_ended = bool(self._signs.end_heard) if self.open else bool(self.log.turns)
        if not has_ended or self._signs.start_heard or self._messages:
            return False
        message = self.log.turns[-1].message
        return self.open or (message is not None and _is_same(message, event.text or message))

    def _accept(self) -> None:
        self._move(TurnEvent.ACCEPT)
        profile, pace = self._context.profile, self._context.pace
        message = self.log.turns[-1].message if self.open else None
        is_for_the_model = profile.has_own_box and message and not profile.is_command(message)
        patience = pace.stretched(REACTION_MS) if is_for_the_model else 0
        self._signs.starts_by = self._clock.now + max(patience, profile.turn_start_ms)

    def _went_on_after_esc(self) -> bool:
        """At an Esc, Claude Code goes straight on to a queued message, and reports only its end."""
        waits = not all(map(_is_slash_command, self._messages))
        lasted = self._clock.now >= self._interrupted_at + self._context.settings.hysteresis_ms
        return self.phase is TurnPhase.RUNNING and self._signs.interrupted and waits and lasted

    def _has_settled(self, event: TurnEvent, state: State) -> bool:
        if self.phase not in (TurnPhase.RESTING, TurnPhase.FAILING, TurnPhase.FAILED):
            return False
        lasted = self._clock.reached(self._entered_at + self._context.settings.hysteresis_ms)
        if self.phase is TurnPhase.FAILING:
            return lasted
        at_rest = event is TurnEvent.REST and state in (State.WAITING, State.IDLE)
        if not (lasted and at_rest):
            return False
        return not (self._may_yet_start() or self._may_only_pause()) or bool(self.refusal)

    def _may_only_pause(self) -> bool:
        """A CLI may look at rest between two calls, and one with hooks reports its turn's end."""
        patience = self._context.pace.stretched(REDRAW_MS)
        return self._awaits_end_hook and not self._clock.reached(self._entered_at + patience)

    def _may_yet_start(self) -> bool:
        """On a busy machine a CLI rests for a while between taking a message and showing work."""
        signs = self._signs
        if signs.end_heard or signs.interrupted or self._clock.reached(signs.starts_by):
            return False
        return not self._screen.reply_to(self.log.turns[-1].message)

    def _submit(self, message: Message) -> None:
        self._move(TurnEvent.SUBMIT)
        self.postscripts.note_message(message)
        # During a turn, the CLI either adds the message to it or queues it for the next.
        waiting = self._messages[-limits.QUEUED_TASKS :] if self.open else ()
        self._messages, self.cut_off = (*waiting, message), None
        self._signs.denied = self._signs.interrupted = False
        self._signs.retrying_since = None

    def _move(self, event: TurnEvent) -> None:
        before, after = self.phase, TRANSITIONS.get((self.phase, event), self.phase)
        follows = event is TurnEvent.NEXT
        if after is before and not follows:
            return
        outcome = (
            self._outcome(event) if before in OPEN and (follows or after not in OPEN) else None
        )
        self.phase, self._entered_at = after, self._clock.now
        self._clock.wake(self._clock.now)
        if outcome:
            self._end(outcome, event)
        if after in OPEN and (follows or before not in OPEN):
            self._begin(follows=follows)
        elif after is TurnPhase.IDLE:
            self._come_to_rest(before)

    def _outcome(self, event: TurnEvent) -> Outcome:
        """The only place that decides how a turn has ended."""
        signs = self._signs
        if event in (TurnEvent.STOP, TurnEvent.RESTART):
            return Outcome.INTERRUPTED
        if not signs.end_heard and self._screen.refusal_of(self.log.turns[-1].message):
            return Outcome.REFUSED
        if event is TurnEvent.CRASH or self.phase is TurnPhase.FAILING:
            return Outcome.ERROR
        if signs.denied or signs.interrupted:
            return Outcome.INTERRUPTED
        if signs.end_heard:
            return signs.end_heard
        left_at_work = event is TurnEvent.QUIT and self.phase is TurnPhase.RUNNING and signs.worked
        return Outcome.INTERRUPTED if left_at_work else Outcome.DONE

    def _begin(self, *, follows: bool) -> None:
        message = self._messages[0] if self._messages else None
        # An Esc may come between a message's Enter and the first sign of its turn.
        sent = message is not None and not (follows or _is_slash_command(message))
        self._messages = self._messages[1:]
        self._signs = Signs(interrupted=sent and self._signs.interrupted)
        self._signs.message_is_whole = message is not None and message.sender != Sender.TERMINAL
        self.answer = self.cut_off = None
        new_task = message is not None and not message.follows_up
        self.log.begin(message.text if message else None, new_task=new_task)

    def _end(self, outcome: Outcome, event: TurnEvent) -> None:
        answer = self._signs.answer_heard
        if outcome is Outcome.DONE and not answer and event is not TurnEvent.NEXT:
            answer = self._screen.reply_to(self.log.turns[-1].message)
        if event is not TurnEvent.NEXT:
            self._messages = ()
        if outcome is Outcome.REFUSED:
            reason = self._screen.refusal_of(self.log.turns[-1].message)
            self.findings.add(FindingKind.REFUSED, "Its CLI refused the message", quote=reason)
        signs = self._signs
        by_a_key = not signs.denied_by_automation if signs.denied else signs.interrupted
        self.log.end(outcome, answer, on_purpose=outcome is Outcome.INTERRUPTED and by_a_key)

    def _come_to_rest(self, before: TurnPhase) -> None:
        """Leave what a person has to see, since every way to get here looks the same."""
        if before is TurnPhase.RESTING:
            last = self.log.turns[-1]
            if last.outcome is Outcome.DONE:
                self.answer = _end_of(last.answer or "")
            elif self._signs.denied and not last.on_purpose:
                self.note_cut_off(BY_DENIAL)
            elif last.outcome is Outcome.ERROR:
                self.note_cut_off(BY_ERROR)
        elif before is TurnPhase.FAILED and not self._messages:
            self.note_cut_off(BY_ERROR)
        elif before is TurnPhase.STIRRING and self.answer is not None:
            # A CLI says a few words by itself when a background shell ends.
            self.answer = _end_of(self._screen.reply_to(None))


def _is_same(message: str, heard: str) -> bool:
    """The screen may have shown only a mark for a paste, and a hook has the notes too."""
    return squeezed(heard).startswith(squeezed(message)) or message.startswith("[")


def _is_slash_command(message: Message | None) -> bool:
    return message is not None and (message.text or "").startswith("/")


def _end_of(answer: str) -> str:
    rows = [row for row in answer.split("\n") if row.strip()]
    return "\n".join(rows[-ANSWER_ROWS:])[-ANSWER_CHARACTERS:]
