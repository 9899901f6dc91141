"""Moves each prompt through the phases: answers it once, then checks that the answer worked."""

from __future__ import annotations

from collections.abc import Callable

from unstuck.approve import ladder, readiness, timeouts
from unstuck.approve.attempt import STILL_ASKS, ApprovalAttempt
from unstuck.approve.gate import Gate, Hold
from unstuck.approve.learning import learn_from
from unstuck.approve.phases import TRANSITIONS, Event, phase_timeout_ms
from unstuck.approve.repaints import Repainter
from unstuck.approve.repeats import Repeats
from unstuck.core.carried import Carried
from unstuck.core.context import Context
from unstuck.core.routines import Task, is_running
from unstuck.detect import keystrokes
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import Objection
from unstuck.detect.reading import Dialog, Keys
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.messenger import Messenger
from unstuck.shapes import PERMISSIONS, Actor, Mode, Phase, PromptKind

STRAY_KEY_MS = 60_000
HOOK_LAG_MS = 1000
"""How long after a dialog is drawn its hook may still say that it is asked."""
MAX_LEARNED_KEYS = 16

_LASTING_OBJECTIONS: dict[Objection | None, str] = {
    Objection.REFUSED: "A person has refused it",
    Objection.CANCELLED: "A person cancelled the countdown",
    Objection.IN_DOUBT: "It was being answered when the server was replaced",
}


class Approver:
    phase: Carried[Phase]
    attempt: Carried[ApprovalAttempt | None]
    entered_at: Carried[float]
    _earlier: Carried[ApprovalAttempt | None]

    def __init__(
        self,
        context: Context,
        detector: Detector,
        keyboard: Keyboard,
        messenger: Messenger,
        repainter: Repainter,
    ) -> None:
        self.phase = Phase.IDLE
        self.attempt = None
        self.gate = Gate(context)
        self.due: float | None = None
        """When automation will send its next key, or None if none is planned."""
        self._context, self._clock = context, context.clock
        self._detector, self._keyboard = detector, keyboard
        self._messenger, self._repainter = messenger, repainter
        self.entered_at = 0.0
        self._earlier = None
        self._enlarged: ApprovalAttempt | None = None
        self._enlarging: Task | None = None
        self._rereading: Task | None = None
        self._typing: Task | None = None
        self._repeats = Repeats(self._clock, detector)

    @property
    def verdict(self) -> Hold | None:
        return self.gate.judge(self.attempt.prompt) if self.attempt else None

    @property
    def hold(self) -> str | None:
        """Why automation will not approve the prompt."""
        if self.attempt is None:
            return None
        waits = self.phase is Phase.HELD and self._context.mode is not Mode.MANUAL
        temporary = (
            self._temporary_hold(self.attempt) if waits else self.attempt.prompt.dialog.obstacle
        )
        return self._lasting_hold(self.attempt) or temporary

    def update(self) -> None:
        self.follow_prompt()
        if self.attempt:
            self._forget_stray_key(self.attempt)
            self._enlarge_if_truncated(self.attempt)
            self._RULES[self.phase](self, self.attempt)

    def follow_prompt(self) -> None:
        if self.attempt and self.attempt.prompt is not self._detector.prompt:
            self._close(self.attempt)
        if self.attempt is None and self._detector.prompt:
            self._open(ApprovalAttempt(self._detector.prompt))

    def answer(self, request: ActionRequest, keys: Keys) -> str | None:
        """Type an answer to the current prompt. Returns the reason on failure, else None."""
        self.follow_prompt()
        attempt = self.attempt
        assert attempt is not None
        attempt.failure = readiness.what_would_misdirect(
            attempt.prompt, self._keyboard, self._context
        )
        attempt.guarded |= bool(self.verdict and self.verdict.guarded)

        def done(error: Exception | None) -> None:
            attempt.failure = str(error) if error else attempt.failure

        if self._typing:
            self._typing.stop()
        if attempt.failure is None:
            typing = self._keyboard.answer(request, keys, attempt.prompt)
            self._typing = self._context.routines.start(typing, done)
        if attempt.failure is None:
            self.note_answer(request, "".join(keys))
        elif self.phase is not Phase.HELD:
            self._move(Event.REFUSED)
        return attempt.failure

    def note_answer(self, request: ActionRequest, keys: str) -> None:
        if self.attempt:
            self.attempt.request, self.attempt.keyed_at = request, self._clock.now
            allows = request.actor is Actor.PERSON and request.action in ("approve", "force")
            self.attempt.typed = keys if allows else ""
            if request.actor is Actor.PERSON:
                self._note_reply(self.attempt, refused=request.action == "deny")
            self._move(Event.KEY_SENT)

    def note_person(self, keys: str) -> None:
        self._repeats.clear()
        if attempt := self.attempt:
            dialog, shown = attempt.prompt.dialog, attempt.prompt.absent_since is None
            attempt.typed = (attempt.typed + keys)[:MAX_LEARNED_KEYS]
            attempt.guarded |= bool(self.verdict and self.verdict.guarded)
            if keystrokes.may_answer(keys, dialog) or self.phase in (
                Phase.COUNTDOWN,
                Phase.APPROVING,
            ):
                self._detector.prompts.note_objection(attempt.prompt, Objection.TOUCHED)
            refused = keystrokes.refuses(keys, dialog, attempt.typed)
            if refused or (shown and keystrokes.completes_an_answer(keys, dialog)):
                self._note_reply(attempt, refused=refused)
        elif "\r" in keys and self._detector.reading.input_box and not self._detector.prompt:
            self.withdraw_objections()

    def withdraw_objections(self) -> None:
        """After a person's message or change of mode. The guard and an answer still stand."""
        if self.attempt and self.attempt.answered_by_person:
            return
        self._detector.prompts.withdraw_objections()
        self._repeats.clear()
        if self.attempt and self.phase is Phase.HELD:
            self.attempt = ApprovalAttempt(self.attempt.prompt, guarded=self.attempt.guarded)
            self._move(Event.RELEASED)

    def taken_over(self) -> None:
        """A countdown starts again, since nobody could cancel it meanwhile."""
        if self.attempt:
            self.attempt.keyed_by_last_server = bool(self.attempt.request)
        if self.phase is Phase.COUNTDOWN:
            self._move(Event.UNSTEADY)
        elif self.phase is not Phase.HELD:
            self.entered_at = self._clock.now

    def _note_reply(self, attempt: ApprovalAttempt, *, refused: bool) -> None:
        attempt.settled = not refused
        self._repeats.clear()
        if refused:
            self._detector.prompts.note_objection(attempt.prompt, Objection.REFUSED)

    def _forget_stray_key(self, attempt: ApprovalAttempt) -> None:
        if _touched(attempt) and self._clock.reached(self._detector.typed_at + STRAY_KEY_MS):
            self._detector.prompts.withdraw_objections(to=attempt.prompt)

    def _open(self, attempt: ApprovalAttempt) -> None:
        if self._earlier:
            attempt.follow(
                self._earlier, self._detector.sampler.view, self._context.settings.approving_ms
            )
        attempt.failure = (
            attempt.failure or attempt.exhausted or self._repeats.why_to_stop(attempt.prompt)
        )
        self.attempt = attempt
        self._move(Event.APPEARED)
        self._context.host.prompt_began(self._detector.sampler.lag_ms)

    def _close(self, attempt: ApprovalAttempt) -> None:
        self.attempt, self._earlier = None, attempt
        self._move(Event.GONE)
        self._context.host.prompt_ended(attempt.prompt.dialog.kind, _outcome(attempt))
        learn_from(attempt, self._detector, self._keyboard, self._context)
        if attempt.settled:
            self._detector.prompts.withdraw_objections(to=attempt.prompt)

    def _while_detected(self, attempt: ApprovalAttempt) -> None:
        manual = self._context.mode is Mode.MANUAL
        being_read = not manual and (is_running(self._enlarging) or self._awaits_hook(attempt))
        touched = _touched(attempt) and not attempt.prompt.keyed
        if not being_read and (manual or touched or self._lasting_hold(attempt)):
            self._move(Event.REFUSED)
        elif (block := self._temporary_hold(attempt)) is None and not self._lasting_hold(attempt):
            self._move(Event.ALLOWED)
        elif self._phase_timed_out(attempt):
            if block == readiness.TYPING:
                self._detector.prompts.note_objection(attempt.prompt, Objection.TOUCHED)
            self._move(Event.REFUSED)

    def _while_counting_down(self, attempt: ApprovalAttempt) -> None:
        if self._must_hold(attempt):
            self._move(Event.REFUSED)
            return
        self.due = self._key_due(attempt)
        if not self._clock.reached(self.due) or is_running(self._rereading):
            return

        def press() -> None:
            if self.attempt is attempt and self.phase is Phase.COUNTDOWN:
                self._press_if_safe(attempt, otherwise=Event.UNSTEADY)

        if _must_be_redrawn(attempt) and self._final_check(attempt):
            rereading = self._repainter.answer_whole(attempt.prompt, press)
            self._rereading = self._context.routines.start(rereading)
        else:
            press()

    def _while_approving(self, attempt: ApprovalAttempt) -> None:
        if attempt.failure:
            self._move(Event.REFUSED)
        elif self._phase_timed_out(attempt):
            attempt.failure = attempt.exhausted if self._may_retry(attempt) else STILL_ASKS
            if self._must_hold(attempt) or is_running(self._typing):
                self._move(Event.REFUSED)
            elif attempt.on_ladder:
                self._move(Event.NEXT_RUNG)
            else:
                self._press_if_safe(attempt, otherwise=Event.REFUSED)

    def _while_held(self, attempt: ApprovalAttempt) -> None:
        self.due = None
        if self._context.mode is Mode.MANUAL:
            return
        if not self._lasting_hold(attempt) and not self._temporary_hold(attempt):
            self._move(Event.RELEASED)
        elif self._context.mode is Mode.UNATTENDED and not attempt.timed_out:
            self._refuse_when_due(attempt)

    _RULES: dict[Phase, Callable[[Approver, ApprovalAttempt], None]] = {  # noqa: RUF012
        Phase.PROMPT_DETECTED: _while_detected,
        Phase.COUNTDOWN: _while_counting_down,
        Phase.APPROVING: _while_approving,
        Phase.HELD: _while_held,
    }

    def _awaits_hook(self, attempt: ApprovalAttempt) -> bool:
        prompt = attempt.prompt
        unconfirmed = bool(prompt.calls) and not any(each.asked for each in prompt.calls)
        return unconfirmed and not self._clock.reached(prompt.since + HOOK_LAG_MS)

    def _must_hold(self, attempt: ApprovalAttempt) -> bool:
        manual = self._context.mode is Mode.MANUAL
        return manual or _touched(attempt) or bool(self._lasting_hold(attempt))

    def _may_retry(self, attempt: ApprovalAttempt) -> bool:
        """Retry only if the last key was provably read, or a second could hit the next prompt."""
        if attempt.keyed_by_last_server or self._detector.repeats_trust(attempt.prompt):
            return False
        automatic = attempt.request is not None and attempt.request.actor in (
            Actor.COUNTDOWN,
            Actor.LADDER,
        )
        # A truncated prompt may by now be another command whose visible part is the same.
        seen_whole = attempt.prompt.whole is None and not attempt.prompt.dialog.truncated
        return automatic and seen_whole and readiness.allows_a_retry(attempt.prompt, self._context)

    def _lasting_hold(self, attempt: ApprovalAttempt) -> str | None:
        if verdict := self.gate.judge(attempt.prompt):
            return verdict.reason
        if hold := _LASTING_OBJECTIONS.get(attempt.prompt.objection) or attempt.failure:
            return hold
        if self.phase is not Phase.APPROVING and self._detector.repeats_trust(attempt.prompt):
            return "The question about this folder has been answered already"
        return None

    def _temporary_hold(self, attempt: ApprovalAttempt) -> str | None:
        if _touched(attempt):
            return "A person has typed at it"
        if is_running(self._enlarging):
            return "Its hidden part is being read"
        return readiness.what_blocks(attempt.prompt, self._detector, self._keyboard, self._context)

    def _key_due(self, attempt: ApprovalAttempt) -> float:
        settings = self._context.settings
        if not attempt.on_ladder:
            due = self.entered_at + settings.countdown_ms
        elif attempt.tries:
            due = attempt.keyed_at + ladder.gap_before(attempt.tries, settings)
        else:
            due = min(self._detector.sampler.changed_at, self.entered_at) + settings.ladder_step_ms
        return max(due, readiness.takes_keys_from(attempt.prompt, self._context))

    def _phase_timed_out(self, attempt: ApprovalAttempt) -> bool:
        settings = self._context.settings
        limit = phase_timeout_ms(self.phase, settings, on_ladder=attempt.on_ladder) or 0
        if self.phase is Phase.APPROVING and attempt.on_ladder and not is_running(self._typing):
            limit = min(limit, ladder.gap_before(attempt.tries, settings))
        return self._clock.reached(self.entered_at + limit)

    def _final_check(self, attempt: ApprovalAttempt) -> bool:
        """Read the screen once more, just before a key. True if the prompt can still take it."""
        whole = self._detector.look()
        return (
            whole and self._detector.prompt is attempt.prompt and not self._temporary_hold(attempt)
        )

    def _press_if_safe(self, attempt: ApprovalAttempt, otherwise: Event) -> None:
        dialog = attempt.prompt.dialog
        if not self._final_check(attempt) or self._must_hold(attempt) or _must_be_redrawn(attempt):
            self._clock.wake(self._clock.now)
            if self._detector.prompt is attempt.prompt:
                self._detector.prompts.note_unsteady(attempt.prompt)
                self._move(otherwise)
            return
        attempt.tries += 1
        self._repeats.count(attempt.prompt)
        if attempt.on_ladder:
            request = ActionRequest(
                Actor.LADDER, "approve", f"It names no key; try {attempt.tries} of the ladder"
            )
            self.answer(request, ladder.RUNGS[attempt.tries - 1])
        else:
            first = "guard passed" if dialog.kind in PERMISSIONS else "`unattended` accepts it"
            if attempt.prompt.call and any(c.approved_by_person for c in attempt.prompt.calls):
                first = "A person has approved its call"
            reason = first if attempt.tries == 1 else f"The key had no effect; try {attempt.tries}"
            self.answer(
                ActionRequest(Actor.COUNTDOWN, "approve", reason),
                attempt.prompt.dialog.approve or (),
            )

    def _refuse_when_due(self, attempt: ApprovalAttempt) -> None:
        refusal = timeouts.refusal_for(attempt.prompt, self.verdict, self._detector)
        if refusal is None or attempt.prompt.dialog.obstacle:
            return
        waiting_since = max(self.entered_at, self._detector.typed_at)
        self.due = waiting_since + self._context.settings.hold_timeout_ms
        if self._clock.reached(self.due) and self._final_check(attempt):
            attempt.timed_out = True
            if self.answer(refusal.request, refusal.keys) is None:
                telling = timeouts.tell_why(
                    refusal, attempt.prompt, self._detector, self._keyboard, self._messenger
                )
                self._context.routines.start(telling, self._on_follow_up_done)

    def _on_follow_up_done(self, error: Exception | None) -> None:
        if error:
            self._detector.note_could_not_continue(error)

    def _enlarge_if_truncated(self, attempt: ApprovalAttempt) -> None:
        prompt = attempt.prompt
        # Before a hook's word is acted on, the screen gets its chance to contradict it.
        checks_hook = prompt.call is not None and self._context.mode is not Mode.MANUAL
        cut = prompt.fullest.truncated and (_may_need_more_rows(prompt.dialog) or checks_hook)
        tried = self._enlarged and self._enlarged.prompt is prompt
        busy = is_running(self._enlarging) or self._repainter.is_tall
        if cut and not tried and not prompt.keyed and not busy:
            self._enlarged = attempt
            self._enlarging = self._context.routines.start(self._repainter.show_whole(prompt))

    def _move(self, event: Event) -> None:
        self.phase = TRANSITIONS[self.phase, event]
        self.entered_at, self.due = self._clock.now, None
        self._clock.wake(self._clock.now)


def _must_be_redrawn(attempt: ApprovalAttempt) -> bool:
    """A hook's word is enough only for a dialog that no screen has shown whole."""
    prompt = attempt.prompt
    return prompt.dialog.truncated and (prompt.whole is not None or prompt.call is None)


def _touched(attempt: ApprovalAttempt) -> bool:
    return attempt.prompt.objection is Objection.TOUCHED


def _outcome(attempt: ApprovalAttempt) -> str:
    if attempt.request is None:
        return "answered_in_terminal" if attempt.prompt.keyed else "gone"
    if attempt.request.action in ("deny", "dismiss"):
        return "denied"
    return (
        "approved_by_person" if attempt.request.actor is Actor.PERSON else "approved_automatically"
    )


def _may_need_more_rows(dialog: Dialog) -> bool:
    """A path that shows in part is too long for the row, and what has scrolled away stays away."""
    out_of_view = dialog.kind is PromptKind.EDIT and not (dialog.subject and dialog.choices)
    return (dialog.kind is PromptKind.COMMAND or out_of_view) and not dialog.on_a_line
