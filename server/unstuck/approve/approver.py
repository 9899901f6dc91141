"""Takes each asking through the phases: one answer for each, checked afterwards."""

from __future__ import annotations

from collections.abc import Callable

from unstuck.approve import ladder, readiness, replies, timeouts
from unstuck.approve.attempt import STILL_ASKS, Case
from unstuck.approve.gate import Gate, Hold
from unstuck.approve.learning import learn_from
from unstuck.approve.phases import TRANSITIONS, Event, longest_stay
from unstuck.approve.repaints import Repainter
from unstuck.approve.repeats import Repeats
from unstuck.core.context import Context
from unstuck.core.routines import Task, is_running
from unstuck.detect.detector import Watch
from unstuck.detect.keystrokes import may_answer
from unstuck.detect.prompts import Objection
from unstuck.detect.reading import Keys
from unstuck.keys.keyboard import Deed, Keyboard
from unstuck.keys.messenger import Messenger
from unstuck.shapes import PERMISSIONS, Actor, Mode, Phase, PromptKind

STRAY_KEY_MS = 60_000
LONGEST_LESSON = 16

_LASTING_OBJECTIONS: dict[Objection | None, str] = {
    Objection.REFUSED: "A person has refused it",
    Objection.CANCELLED: "A person cancelled the countdown",
}


class Approver:
    def __init__(
        self,
        context: Context,
        watch: Watch,
        keyboard: Keyboard,
        messenger: Messenger,
        repainter: Repainter,
    ) -> None:
        self.phase = Phase.IDLE
        self.case: Case | None = None
        self.gate = Gate(context)
        self.due: float | None = None
        """When automation will next type, if it means to."""
        self._context, self._clock = context, context.clock
        self._watch, self._keyboard = watch, keyboard
        self._messenger, self._repainter = messenger, repainter
        self.entered_at = 0.0
        self._earlier: Case | None = None
        self._enlarged: Case | None = None
        self._enlarging: Task | None = None
        self._rereading: Task | None = None
        self._typing: Task | None = None
        self._repeats = Repeats(self._clock)

    @property
    def verdict(self) -> Hold | None:
        return self.gate.judge(self.case.asking) if self.case else None

    @property
    def hold(self) -> str | None:
        """Why automation will not approve the prompt."""
        if self.case is None:
            return None
        waits = self.phase is Phase.HELD and self._context.mode is not Mode.MANUAL
        passing = self._passing_hold(self.case) if waits else self.case.asking.dialog.obstacle
        return self._lasting_hold(self.case) or passing

    def update(self) -> None:
        self.follow_prompt()
        if self.case:
            self._forget_stray_key(self.case)
            self._enlarge_if_cut(self.case)
            self._RULES[self.phase](self, self.case)

    def follow_prompt(self) -> None:
        if self.case and self.case.asking is not self._watch.asking:
            self._close(self.case)
        if self.case is None and self._watch.asking:
            self._open(Case(self._watch.asking))

    def answer(self, deed: Deed, keys: Keys) -> str | None:
        """Type an answer to the current prompt. Returns why it could not be, if it could not."""
        self.follow_prompt()
        case = self.case
        assert case is not None
        case.failure = readiness.what_would_misdirect(case.asking, self._context)
        case.guarded |= bool(self.verdict and self.verdict.guarded)

        def done(error: Exception | None) -> None:
            case.failure = str(error) if error else case.failure

        if self._typing:
            self._typing.stop()
        if case.failure is None:
            typing = self._keyboard.answer(deed, keys, case.asking)
            self._typing = self._context.routines.start(typing, done)
        if case.failure is None:
            self.note_answer(deed, "".join(keys))
        elif self.phase is not Phase.HELD:
            self._move(Event.REFUSED)
        return case.failure

    def note_answer(self, deed: Deed, keys: str) -> None:
        if self.case:
            self.case.deed, self.case.keyed_at = deed, self._clock.now
            allows = deed.actor is Actor.PERSON and deed.action in ("approve", "force")
            self.case.typed = keys if allows else ""
            if deed.actor is Actor.PERSON:
                self._note_reply(self.case, refused=deed.action == "deny")
            self._move(Event.KEY_SENT)

    def note_person(self, keys: str) -> None:
        self._repeats.clear()
        if case := self.case:
            dialog, shown = case.asking.dialog, case.asking.absent_since is None
            case.typed = (case.typed + keys)[:LONGEST_LESSON]
            case.guarded |= bool(self.verdict and self.verdict.guarded)
            if may_answer(keys, dialog) or self.phase in (Phase.COUNTDOWN, Phase.APPROVING):
                self._watch.askings.note_objection(case.asking, Objection.TOUCHED)
            refused = replies.refuses(keys, case.typed, dialog)
            if refused or (shown and replies.completes_an_answer(keys, dialog)):
                self._note_reply(case, refused=refused)
        elif "\r" in keys:
            self.note_message()

    def note_message(self) -> None:
        """What is asked after a person's next message or command is asked anew."""
        if self._watch.reading.input_box and not self._watch.asking:
            self._watch.askings.withdraw_objections()
            self._repeats.clear()

    def note_mode_change(self) -> None:
        """Choosing a mode is a fresh instruction. It overrules neither the guard nor an answer."""
        if self.case and self.case.answered_by_person:
            return
        self._watch.askings.withdraw_objections()
        self._repeats.clear()
        if self.case and self.phase is Phase.HELD:
            self.case = Case(self.case.asking, guarded=self.case.guarded)
            self._move(Event.RELEASED)

    def _note_reply(self, case: Case, *, refused: bool) -> None:
        case.settled = not refused
        self._repeats.clear()
        if refused:
            self._watch.askings.note_objection(case.asking, Objection.REFUSED)

    def _forget_stray_key(self, case: Case) -> None:
        if _touched(case) and self._clock.reached(self._watch.typed_at + STRAY_KEY_MS):
            self._watch.askings.withdraw_objections(to=case.asking)

    def _open(self, case: Case) -> None:
        if self._earlier:
            case.follow(self._earlier, self._watch.sight.view, self._context.settings.approving_ms)
        case.failure = (
            case.failure or case.exhausted or self._repeats.why_to_stop(case.asking.dialog)
        )
        self.case = case
        self._move(Event.APPEARED)
        self._context.host.prompt_began(self._watch.sight.lag_ms)

    def _close(self, case: Case) -> None:
        self.case, self._earlier = None, case
        self._move(Event.GONE)
        self._context.host.prompt_ended(case.asking.dialog.kind, _outcome(case))
        learn_from(case, self._watch, self._keyboard, self._context)
        if case.settled:
            self._watch.askings.withdraw_objections(to=case.asking)

    def _while_detected(self, case: Case) -> None:
        manual = self._context.mode is Mode.MANUAL
        being_read = is_running(self._enlarging) and not manual
        touched = _touched(case) and not case.asking.keyed
        if not being_read and (manual or touched or self._lasting_hold(case)):
            self._move(Event.REFUSED)
        elif (block := self._passing_hold(case)) is None:
            self._move(Event.ALLOWED)
        elif self._time_is_up(case):
            if block == readiness.TYPING:
                self._watch.askings.note_objection(case.asking, Objection.TOUCHED)
            self._move(Event.REFUSED)

    def _while_counting_down(self, case: Case) -> None:
        if self._refuses(case):
            self._move(Event.REFUSED)
            return
        self.due = self._key_due(case)
        if not self._clock.reached(self.due) or is_running(self._rereading):
            return

        def press() -> None:
            if self.case is case and self.phase is Phase.COUNTDOWN:
                self._press_if_safe(case, otherwise=Event.UNSTEADY)

        if case.asking.dialog.truncated and self._stands_ready(case):
            rereading = self._repainter.answer_whole(case.asking, press)
            self._rereading = self._context.routines.start(rereading)
        else:
            press()

    def _while_approving(self, case: Case) -> None:
        if case.failure:
            self._move(Event.REFUSED)
        elif self._time_is_up(case):
            case.failure = case.exhausted if self._may_retry(case) else STILL_ASKS
            if self._refuses(case) or is_running(self._typing):
                self._move(Event.REFUSED)
            elif case.on_ladder:
                self._move(Event.NEXT_RUNG)
            else:
                self._press_if_safe(case, otherwise=Event.REFUSED)

    def _while_held(self, case: Case) -> None:
        self.due = None
        if self._context.mode is Mode.MANUAL:
            return
        if not self._lasting_hold(case) and not self._passing_hold(case):
            self._move(Event.RELEASED)
        elif self._context.mode is Mode.UNATTENDED and not case.timed_out:
            self._refuse_when_due(case)

    _RULES: dict[Phase, Callable[[Approver, Case], None]] = {  # noqa: RUF012
        Phase.PROMPT_DETECTED: _while_detected,
        Phase.COUNTDOWN: _while_counting_down,
        Phase.APPROVING: _while_approving,
        Phase.HELD: _while_held,
    }

    def _refuses(self, case: Case) -> bool:
        manual = self._context.mode is Mode.MANUAL
        return manual or _touched(case) or bool(self._lasting_hold(case))

    def _may_retry(self, case: Case) -> bool:
        """Only on proof that the last key was read. Else both would arrive, one unseen."""
        automatic = case.deed is not None and case.deed.actor in (Actor.COUNTDOWN, Actor.LADDER)
        # Behind a hidden part there may by now be another command that looks the same.
        seen_whole = case.asking.whole is None and not case.asking.dialog.truncated
        # A key that is known to be unread is refused with its own reason, in `answer`.
        return automatic and seen_whole and self._context.host.pty.has_unread_input() is not None

    def _lasting_hold(self, case: Case) -> str | None:
        if verdict := self.gate.judge(case.asking):
            return verdict.reason
        return _LASTING_OBJECTIONS.get(case.asking.objection) or case.failure

    def _passing_hold(self, case: Case) -> str | None:
        if _touched(case):
            return "A person has typed at it"
        if is_running(self._enlarging):
            return "Its hidden part is being read"
        return readiness.what_blocks(case.asking, self._watch, self._context)

    def _key_due(self, case: Case) -> float:
        settings = self._context.settings
        if not case.on_ladder:
            due = self.entered_at + settings.countdown_ms
        elif case.tries:
            due = case.keyed_at + ladder.gap_before(case.tries, settings)
        else:
            due = min(self._watch.sight.changed_at, self.entered_at) + settings.ladder_step_ms
        return max(due, readiness.takes_keys_from(case.asking, self._context))

    def _time_is_up(self, case: Case) -> bool:
        settings = self._context.settings
        stay = longest_stay(self.phase, settings, on_ladder=case.on_ladder) or 0
        if self.phase is Phase.APPROVING and case.on_ladder and not is_running(self._typing):
            stay = min(stay, ladder.gap_before(case.tries, settings))
        return self._clock.reached(self.entered_at + stay)

    def _stands_ready(self, case: Case) -> bool:
        """The last look, just before a key."""
        whole = self._watch.look()
        return whole and self._watch.asking is case.asking and not self._passing_hold(case)

    def _press_if_safe(self, case: Case, otherwise: Event) -> None:
        dialog = case.asking.dialog
        if not self._stands_ready(case) or self._refuses(case) or case.asking.dialog.truncated:
            self._clock.wake(self._clock.now)
            if self._watch.asking is case.asking:
                case.asking.steady_since = self._clock.now
                self._move(otherwise)
            return
        case.tries += 1
        self._repeats.count(dialog)
        if case.on_ladder:
            deed = Deed(Actor.LADDER, "approve", f"It names no key; try {case.tries} of the ladder")
            self.answer(deed, ladder.RUNGS[case.tries - 1])
        else:
            first = "guard passed" if dialog.kind in PERMISSIONS else "`unattended` accepts it"
            reason = first if case.tries == 1 else f"The key had no effect; try {case.tries}"
            self.answer(Deed(Actor.COUNTDOWN, "approve", reason), case.asking.dialog.approve or ())

    def _refuse_when_due(self, case: Case) -> None:
        refusal = timeouts.refusal_for(case.asking, self.verdict, self._watch)
        if refusal is None or case.asking.dialog.obstacle:
            return
        waiting_since = max(self.entered_at, self._watch.typed_at)
        self.due = waiting_since + self._context.settings.hold_timeout_ms
        if self._clock.reached(self.due) and self._stands_ready(case):
            case.timed_out = True
            if self.answer(refusal.deed, refusal.keys) is None:
                telling = timeouts.tell_why(
                    refusal, case.asking, self._watch, self._messenger, self._context
                )
                self._context.routines.start(telling, self._report_untold)

    def _report_untold(self, error: Exception | None) -> None:
        if error:
            self._watch.stranded = str(error)

    def _enlarge_if_cut(self, case: Case) -> None:
        asking = case.asking
        cut = asking.fullest.truncated and asking.dialog.kind is PromptKind.COMMAND
        tried = self._enlarged and self._enlarged.asking is asking
        busy = is_running(self._enlarging) or self._repainter.is_tall
        if cut and not tried and not asking.keyed and not busy:
            self._enlarged = case
            self._enlarging = self._context.routines.start(self._repainter.show_whole(asking))

    def _move(self, event: Event) -> None:
        self.phase = TRANSITIONS[self.phase, event]
        self.entered_at, self.due = self._clock.now, None
        self._clock.wake(self._clock.now)


def _touched(case: Case) -> bool:
    return case.asking.objection is Objection.TOUCHED


def _outcome(case: Case) -> str:
    if case.deed is None:
        return "answered_in_terminal" if case.asking.keyed else "gone"
    if case.deed.action in ("deny", "dismiss"):
        return "denied"
    return "approved_by_person" if case.deed.actor is Actor.PERSON else "approved_automatically"
