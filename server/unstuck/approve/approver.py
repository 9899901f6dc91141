"""Moves each prompt through the phases: answers it once, then checks that the answer worked."""

from __future__ import annotations

from collections.abc import Callable

from unstuck.approve import ladder, readiness, timeouts
from unstuck.approve.attempt import STILL_ASKS, ApprovalAttempt
from unstuck.approve.gate import Gate
from unstuck.approve.held_calls import HeldCalls
from unstuck.approve.learning import learn_from
from unstuck.approve.phases import TRANSITIONS, PromptEvent, phase_timeout_ms
from unstuck.approve.repaints import Repainter
from unstuck.approve.repeats import Repeats
from unstuck.core.context import Context
from unstuck.core.routines import Task, is_running
from unstuck.core.saved import SavedAttempt
from unstuck.detect import keystrokes
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import Objection, PendingPrompt
from unstuck.detect.reading import Dialog, Keys
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.messenger import Messenger
from unstuck.shapes import PERMISSIONS, Actor, Mode, Phase, PromptKind

STRAY_KEY_MS = 60_000
HOOK_LAG_MS = 1000
"""How long after a dialog is drawn its hook may still say that it is asked."""
MAX_LEARNED_KEYS = 16

_ABOUT_TO_ANSWER = (Phase.COUNTDOWN, Phase.APPROVING)
_LASTING_OBJECTIONS: dict[Objection | None, str] = {
    Objection.REFUSED: "A person has refused it",
    Objection.CANCELLED: "A person cancelled the countdown",
    Objection.IN_DOUBT: "An answer to it may have been under way when the server was replaced",
}


class Approver:
    def __init__(
        self,
        context: Context,
        detector: Detector,
        keyboard: Keyboard,
        messenger: Messenger,
        repainter: Repainter,
        held_calls: HeldCalls,
    ) -> None:
        self.gate = Gate(context)
        self._context, self._clock = context, context.clock
        self._detector, self._keyboard, self._held_calls = detector, keyboard, held_calls
        self._messenger, self._repainter = messenger, repainter
        self._attempts: list[ApprovalAttempt] = []
        self._earlier: ApprovalAttempt | None = None
        """The attempt at the last prompt that has left the screen."""
        self._enlarged: PendingPrompt | None = None
        self._enlarging: Task | None = None
        self._rereading: Task | None = None
        self._typing: Task | None = None
        self.repeats = Repeats(self._clock, detector)

    @property
    def attempt(self) -> ApprovalAttempt | None:
        """The attempt at the prompt that people are shown."""
        return self.attempt_at(self._detector.asking)

    @property
    def phase(self) -> Phase:
        return attempt.phase if (attempt := self.attempt) else Phase.IDLE

    @property
    def due(self) -> float | None:
        return attempt.due if (attempt := self.attempt) else None

    @property
    def hold(self) -> str | None:
        """Why automation will not approve the prompt."""
        if (attempt := self.attempt) is None:
            return None
        waits = attempt.phase is Phase.HELD and self._context.mode is not Mode.MANUAL
        return self._lasting_hold(attempt) or (
            self._temporary_hold(attempt) if waits else attempt.prompt.dialog.obstacle
        )

    def attempt_at(self, prompt: PendingPrompt | None) -> ApprovalAttempt | None:
        return next((each for each in self._attempts if each.prompt is prompt), None)

    def is_guarded(self, prompt: PendingPrompt | None) -> bool:
        verdict = self.gate.judge(prompt) if prompt else None
        return bool(verdict and verdict.guarded)

    def update(self) -> None:
        self.follow_prompts()
        for attempt in list(self._attempts):
            self._forget_stray_key(attempt)
            self._enlarge_if_truncated(attempt.prompt)
            self._RULES[attempt.phase](self, attempt)
        answered = [bool(each.request or each.prompt.keyed) for each in self._attempts]
        runs_a_tool = any(answered) or self._detector.activity.runs_a_tool
        self._context.looks.note_doing(waits=not all(answered), runs_a_tool=runs_a_tool)

    def follow_prompts(self) -> None:
        pending = self._detector.prompts.pending
        for attempt in [each for each in self._attempts if each.prompt not in pending]:
            self._close(attempt)
        for prompt in pending:
            if not self.attempt_at(prompt):
                self._open(ApprovalAttempt(prompt))

    def answer(
        self, prompt: PendingPrompt, request: ActionRequest, keys: Keys, message: str | None = None
    ) -> str | None:
        """Answer a pending prompt. Returns the reason on failure, else None.

        A dialog gets the keys. A held call's hook gets the action, and a denial's `message`.
        """
        self.follow_prompts()
        attempt = self.attempt_at(prompt)
        assert attempt is not None
        attempt.guarded |= self.is_guarded(prompt)
        if prompt.held:
            attempt.failure = None
            self._held_calls.deliver(prompt, request, message)
        else:
            self._type(attempt, request, keys)
        if attempt.failure is None:
            self._note_answer(attempt, request, "".join(keys))
        elif attempt.phase is not Phase.HELD:
            self._move(attempt, PromptEvent.REFUSED)
        return attempt.failure

    def note_forced(self, request: ActionRequest) -> None:
        if attempt := self.attempt:
            self._note_answer(attempt, request, "\r")

    def note_person(self, keys: str) -> None:
        self.repeats.clear()
        detector = self._detector
        if attempt := self.attempt_at(detector.prompt):
            dialog, shown = attempt.prompt.dialog, attempt.prompt.absent_since is None
            attempt.typed = (attempt.typed + keys)[:MAX_LEARNED_KEYS]
            attempt.guarded |= self.is_guarded(attempt.prompt)
            if keystrokes.may_answer(keys, dialog) or attempt.phase in _ABOUT_TO_ANSWER:
                detector.prompts.note_objection(attempt.prompt, Objection.TOUCHED)
            refused = keystrokes.refuses(keys, dialog, attempt.typed)
            if refused or (shown and keystrokes.completes_an_answer(keys, dialog)):
                self._note_reply(attempt, refused=refused)
        elif keystrokes.cancels(keys) and not detector.prompt:
            # Esc is a no. A CLI may end the turn at it, but leave the hooks waiting.
            for prompt in detector.prompts.pending:
                self.answer(prompt, ActionRequest(Actor.PERSON, "deny", "A person answered"), ())
        elif "\r" in keys and detector.reading.input_box and not detector.is_asking:
            self.withdraw_objections()

    def withdraw_objections(self) -> None:
        """After a person's message or change of mode. The guard and an answer still stand."""
        if (shown := self.attempt) and shown.answered_by_person:
            return
        self._detector.prompts.withdraw_objections()
        self.repeats.clear()
        for index, old in enumerate(self._attempts):
            if old.phase is Phase.HELD:
                self._attempts[index] = ApprovalAttempt(old.prompt, old.phase, guarded=old.guarded)
                self._move(self._attempts[index], PromptEvent.RELEASED)

    def save(self) -> tuple[SavedAttempt, ...]:
        return tuple(each.save(self.gate.objection_to(each.prompt)) for each in self._attempts)

    def restore(self, attempts: tuple[SavedAttempt, ...]) -> None:
        prompts = {each.id: each for each in self._detector.prompts.pending}
        for saved in attempts:
            if prompt := prompts.get(saved.prompt_id):
                self._attempts.append(ApprovalAttempt.restored(prompt, saved, self._clock.now))
                if saved.guard_objection:
                    self.gate.keep_objection(prompt, saved.guard_objection)
                if saved.phase is Phase.COUNTDOWN:
                    # The countdown starts again, since nobody could cancel it meanwhile.
                    self._move(self._attempts[-1], PromptEvent.UNSTEADY)

    def _type(self, attempt: ApprovalAttempt, request: ActionRequest, keys: Keys) -> None:
        def done(error: Exception | None) -> None:
            attempt.failure = str(error) if error else attempt.failure

        prompt = attempt.prompt
        attempt.failure = readiness.what_would_misdirect(prompt, self._keyboard, self._context)
        if self._typing:
            self._typing.stop()
        if attempt.failure is None:
            typing = self._keyboard.answer(request, keys, prompt)
            self._typing = self._context.routines.start(typing, done)

    def _note_answer(self, attempt: ApprovalAttempt, request: ActionRequest, keys: str) -> None:
        attempt.request, attempt.keyed_at = request, self._clock.now
        allows = request.actor is Actor.PERSON and request.action in ("approve", "force")
        attempt.typed = keys if allows else ""
        if request.actor is Actor.PERSON:
            self._note_reply(attempt, refused=request.action == "deny")
        self._move(attempt, PromptEvent.KEY_SENT)

    def _note_reply(self, attempt: ApprovalAttempt, *, refused: bool) -> None:
        attempt.settled = not refused
        self.repeats.clear()
        if refused:
            self._detector.prompts.note_objection(attempt.prompt, Objection.REFUSED)

    def _forget_stray_key(self, attempt: ApprovalAttempt) -> None:
        if _touched(attempt) and self._clock.reached(self._detector.typed_at + STRAY_KEY_MS):
            self._detector.prompts.withdraw_objections(to=attempt.prompt)

    def _open(self, attempt: ApprovalAttempt) -> None:
        sampler = self._detector.sampler
        if self._earlier:
            attempt.follow(self._earlier, sampler.view, self._context.settings.approving_ms)
        attempt.failure = (
            attempt.failure or attempt.exhausted or self.repeats.why_to_stop(attempt.prompt)
        )
        self._attempts.append(attempt)
        self._move(attempt, PromptEvent.APPEARED)
        self._context.host.prompt_began(0 if attempt.prompt.held else sampler.lag_ms)

    def _close(self, attempt: ApprovalAttempt) -> None:
        self._attempts.remove(attempt)
        self._earlier = self._earlier if attempt.prompt.held else attempt
        self._move(attempt, PromptEvent.GONE)
        self._context.host.prompt_ended(attempt.prompt.dialog.kind, _outcome(attempt))
        learn_from(attempt, self._detector, self._keyboard, self._context)
        if attempt.settled:
            self._detector.prompts.withdraw_objections(to=attempt.prompt)

    def _while_detected(self, attempt: ApprovalAttempt) -> None:
        manual = self._context.mode is Mode.MANUAL
        looking = self.gate.is_looking(attempt.prompt)
        being_read = not manual and (
            looking or is_running(self._enlarging) or self._awaits_hook(attempt)
        )
        touched = _touched(attempt) and not attempt.prompt.keyed
        if not being_read and (manual or touched or self._lasting_hold(attempt)):
            self._move(attempt, PromptEvent.REFUSED)
        elif (block := self._temporary_hold(attempt)) is None and not self._lasting_hold(attempt):
            self._move(attempt, PromptEvent.ALLOWED)
        elif not looking and self._phase_timed_out(attempt):
            if block == readiness.TYPING:
                self._detector.prompts.note_objection(attempt.prompt, Objection.TOUCHED)
            self._move(attempt, PromptEvent.REFUSED)

    def _while_counting_down(self, attempt: ApprovalAttempt) -> None:
        if self._must_hold(attempt):
            self._move(attempt, PromptEvent.REFUSED)
            return
        attempt.due = self._key_due(attempt)
        if not self._clock.reached(attempt.due) or is_running(self._rereading):
            return
        if not self.gate.has_judged_since(attempt.prompt, attempt.due):
            return

        def press() -> None:
            if attempt in self._attempts and attempt.phase is Phase.COUNTDOWN:
                self._press_if_safe(attempt, otherwise=PromptEvent.UNSTEADY)

        if _must_be_redrawn(attempt) and self._final_check(attempt):
            rereading = self._repainter.answer_whole(attempt.prompt, press)
            self._rereading = self._context.routines.start(rereading)
        else:
            press()

    def _while_approving(self, attempt: ApprovalAttempt) -> None:
        if attempt.failure:
            self._move(attempt, PromptEvent.REFUSED)
        elif self._phase_timed_out(attempt):
            again = self._may_retry(attempt)
            if again and not self.gate.has_judged_since(attempt.prompt, attempt.keyed_at + 1):
                return
            attempt.failure = attempt.exhausted if again else STILL_ASKS
            if self._must_hold(attempt) or is_running(self._typing):
                self._move(attempt, PromptEvent.REFUSED)
            elif attempt.on_ladder:
                self._move(attempt, PromptEvent.NEXT_RUNG)
            else:
                self._press_if_safe(attempt, otherwise=PromptEvent.REFUSED)

    def _while_held(self, attempt: ApprovalAttempt) -> None:
        attempt.due = None
        if self._is_freed(attempt.prompt):
            # No key is typed, and the CLI's own rules still apply, so this holds in `manual` too.
            request = ActionRequest(Actor.COUNTDOWN, "approve", "Your new patterns pass it")
            self.answer(attempt.prompt, request, ())
        elif self._context.mode is Mode.MANUAL:
            return
        elif not self._lasting_hold(attempt) and not self._temporary_hold(attempt):
            self._move(attempt, PromptEvent.RELEASED)
        elif self._context.mode is Mode.UNATTENDED and not attempt.timed_out:
            self._refuse_when_due(attempt)

    _RULES: dict[Phase, Callable[[Approver, ApprovalAttempt], None]] = {  # noqa: RUF012
        Phase.PROMPT_DETECTED: _while_detected,
        Phase.COUNTDOWN: _while_counting_down,
        Phase.APPROVING: _while_approving,
        Phase.HELD: _while_held,
    }

    def _is_freed(self, prompt: PendingPrompt) -> bool:
        waits = not prompt.objection and self._held_calls.can_run(prompt)
        return bool(waits and prompt.held and self.gate.frees(prompt, prompt.held.call))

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
        if hold := self._detector.headway.why_to_hold(attempt.prompt):
            return hold
        if attempt.phase is not Phase.APPROVING and self._detector.repeats_trust(attempt.prompt):
            return "The question about this folder has been answered already"
        return None

    def _temporary_hold(self, attempt: ApprovalAttempt) -> str | None:
        if _touched(attempt):
            return "A person has typed at it"
        if is_running(self._enlarging):
            return "Its hidden part is being read"
        if self.gate.is_looking(attempt.prompt):
            return "The guard is looking at what it would touch"
        return readiness.what_blocks(attempt.prompt, self._detector, self._keyboard, self._context)

    def _key_due(self, attempt: ApprovalAttempt) -> float:
        settings = self._context.settings
        if not attempt.on_ladder:
            due = attempt.entered_at + settings.countdown_ms
        elif attempt.tries:
            due = attempt.keyed_at + ladder.gap_before(attempt.tries, settings)
        else:
            due = (
                min(self._detector.sampler.changed_at, attempt.entered_at) + settings.ladder_step_ms
            )
        return max(due, readiness.takes_keys_from(attempt.prompt, self._context))

    def _phase_timed_out(self, attempt: ApprovalAttempt) -> bool:
        settings = self._context.settings
        limit = phase_timeout_ms(attempt.phase, settings, on_ladder=attempt.on_ladder) or 0
        if attempt.phase is Phase.APPROVING and attempt.on_ladder and not is_running(self._typing):
            limit = min(limit, ladder.gap_before(attempt.tries, settings))
        return self._clock.reached(attempt.entered_at + limit)

    def _final_check(self, attempt: ApprovalAttempt) -> bool:
        """Read the screen once more, just before a key. True if the prompt can still take it."""
        whole = self._detector.look()
        return (
            whole and self._detector.prompt is attempt.prompt and not self._temporary_hold(attempt)
        )

    def _press_if_safe(self, attempt: ApprovalAttempt, otherwise: PromptEvent) -> None:
        dialog = attempt.prompt.dialog
        if not self._final_check(attempt) or self._must_hold(attempt) or _must_be_redrawn(attempt):
            self._clock.wake(self._clock.now)
            if self._detector.prompt is attempt.prompt:
                self._detector.prompts.note_unsteady(attempt.prompt)
                self._move(attempt, otherwise)
            return
        attempt.tries += 1
        self.repeats.count(attempt.prompt)
        if attempt.on_ladder:
            request = ActionRequest(
                Actor.LADDER, "approve", f"It names no key; try {attempt.tries} of the ladder"
            )
            self.answer(attempt.prompt, request, ladder.RUNGS[attempt.tries - 1])
        else:
            first = "guard passed" if dialog.kind in PERMISSIONS else "`unattended` accepts it"
            if attempt.prompt.call and any(c.approved_by_person for c in attempt.prompt.calls):
                first = "A person has approved its call"
            reason = first if attempt.tries == 1 else f"The key had no effect; try {attempt.tries}"
            self.answer(
                attempt.prompt,
                ActionRequest(Actor.COUNTDOWN, "approve", reason),
                attempt.prompt.dialog.approve or (),
            )

    def _refuse_when_due(self, attempt: ApprovalAttempt) -> None:
        prompt, detector = attempt.prompt, self._detector
        refusal = timeouts.refusal_for(prompt, self.gate.judge(prompt), detector)
        if refusal is None or prompt.dialog.obstacle:
            return
        waiting_since = max(attempt.entered_at, detector.typed_at)
        attempt.due = waiting_since + timeouts.patience_ms(prompt, self._context)
        if self._clock.reached(attempt.due) and (prompt.held or self._final_check(attempt)):
            attempt.timed_out = True
            failure = self.answer(prompt, refusal.request, refusal.keys, refusal.message)
            if not (failure or prompt.held):
                telling = timeouts.tell_why(
                    refusal, prompt, detector, self._keyboard, self._messenger
                )
                self._context.routines.start(telling, self._on_follow_up_done)

    def _on_follow_up_done(self, error: Exception | None) -> None:
        if error:
            self._detector.note_could_not_continue(error)

    def _enlarge_if_truncated(self, prompt: PendingPrompt) -> None:
        # Before automation acts on a hook's call, a taller screen may show that it is another.
        checks_hook = prompt.call is not None and self._context.mode is not Mode.MANUAL
        cut = prompt.fullest.truncated and (_may_need_more_rows(prompt.dialog) or checks_hook)
        busy = is_running(self._enlarging) or self._repainter.is_tall
        if cut and not (prompt is self._enlarged or prompt.keyed or prompt.held or busy):
            self._enlarged = prompt
            self._enlarging = self._context.routines.start(self._repainter.show_whole(prompt))

    def _move(self, attempt: ApprovalAttempt, event: PromptEvent) -> None:
        attempt.phase = TRANSITIONS[attempt.phase, event]
        attempt.entered_at, attempt.due = self._clock.now, None
        self._clock.wake(self._clock.now)


def _must_be_redrawn(attempt: ApprovalAttempt) -> bool:
    """A hook's word is enough only for a dialog that no screen has shown whole."""
    prompt = attempt.prompt
    return prompt.dialog.truncated and (prompt.whole is not None or prompt.call is None)


def _touched(attempt: ApprovalAttempt) -> bool:
    return attempt.prompt.objection is Objection.TOUCHED


def _outcome(attempt: ApprovalAttempt) -> str:
    if attempt.request is None and attempt.prompt.held:
        return "denied"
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
    out_of_view |= dialog.kind is PromptKind.TRUST
    return (dialog.kind is PromptKind.COMMAND or out_of_view) and not dialog.on_a_line
