"""How a reminder, an interrupt and a restart are carried out."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import regex

from unstuck.approve import readiness
from unstuck.approve.approver import Approver
from unstuck.core.context import Context
from unstuck.core.pace import REACTION_MS, REDRAW_MS, REST_MS, START_UP_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Choice, Keys
from unstuck.detect.turn import turns
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.lease import LeaseLost
from unstuck.keys.messenger import Messenger
from unstuck.shapes import PERMISSIONS, Actor, Outcome, PromptKind, State

_KEEPS_THE_MODEL = r"(?i)^keep (?:the )?current model\b(?!.*\b(?:never|again)\b)"
_WAYS_TO_WAIT = (
    r"(?i)\bwait\b",
    r"(?i)\b(?:keep trying|try again|retry)\b",
    r"(?i)^stop\b",
    _KEEPS_THE_MODEL,
)
_REPEATED = "Your work on this message was cut off. Check what is done already:"
_STOPPED = (
    "{reason}, so Unstuck interrupted it. Do not run it that way again: put it in the background,"
    " or give it a time limit and no need of input. Then carry on with the task."
)
_STOP_IT = (
    "{reason}, and your turn can't end until it does. Stop that background shell. If it has to run"
    " on, start it again detached."
)
_SPENDS = regex.compile(
    r"(?i)upgrad|\bbuy|purchas|\bpa(?:y|id)|credit|billing|extra|overage|fund|top.?up|switch"
    r"|\bplan\b|subscri|api key|request more|admin|[$€£]"
)


class Steps:
    def __init__(
        self,
        context: Context,
        detector: Detector,
        keyboard: Keyboard,
        messenger: Messenger,
        approver: Approver,
    ) -> None:
        self._context, self._detector, self._keyboard = context, detector, keyboard
        self._messenger, self._approver = messenger, approver
        self._restart_outcomes: list[UnstuckError | None] = []

    @property
    def has_draft(self) -> bool:
        return bool(self._messenger.draft)

    def why_no_reminder(self) -> str | None:
        detector = self._detector
        if detector.prompt:
            safe = detector.prompt.dialog.kind is PromptKind.LIMIT and _way_to_wait(detector.prompt)
            return None if safe else "its dialog offers no option that only waits"
        if not detector.is_agent:
            return "it has no input box for a message"
        if detector.reading.state is State.TOOL_EXECUTING and not detector.reading.lingers:
            return "a tool is running"
        return "a draft is in its input box" if self._messenger.draft else None

    def remind(self, actor: Actor, reason: str) -> Routine:
        detector, request = self._detector, ActionRequest(actor, "remind", reason)
        detector.look()
        if obstacle := self.why_no_reminder():
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"It can't be reminded: {obstacle}")
        message = self._with_task(self._context.settings.remind_message)
        if detector.prompt:
            # An offer of a cheaper model also follows a good turn, which needs no reminder.
            mere_offer = _only_keeps_the_model(detector.prompt) and not detector.reading.error
            yield from self._leave_limit_dialog(detector.prompt, actor)
            if detector.working or detector.prompt or mere_offer:
                return
        elif detector.working:
            yield from self.interrupt(actor, reason)
            if self._messenger.draft:
                # The box was empty before our Esc, so this is the message that was cut short.
                self._keyboard.record(
                    ActionRequest(actor, "remind", f"{reason}; sent its message again"), "\r"
                )
                yield from self._messenger.send_draft_again(request)
                return
        yield from self._messenger.send(message, request)

    def why_no_interrupt(self) -> str | None:
        detector = self._detector
        if not (detector.is_agent and self._context.profile.interrupt):
            return "no key is known that interrupts it"
        if detector.is_asking:
            return "it waits for an answer, so deny that instead"
        if detector.exited or not detector.working:
            return "it is not at work"
        if detector.reading.awaits_shells:
            return "it only waits for its background shells, so tell it to stop them"
        return "its input box does not have the keyboard" if self._messenger.draft is None else None

    def interrupt(self, actor: Actor, reason: str) -> Routine:
        with self._keyboard.lease(actor):
            yield from self._press_interrupt(actor, reason)
            yield from self._await_stop()

    def interrupt_for_a_person(self) -> Routine:
        """A person who types once the key has gone has moved on, which is no failure."""
        yield from self._press_interrupt(Actor.PERSON, "A person asked")
        with suppress(LeaseLost), self._keyboard.lease(Actor.PERSON):
            yield from self._await_stop()

    def break_off(self, actor: Actor, reason: str) -> Routine:
        """End a turn that gets nowhere, and leave the agent to a person."""
        self._detector.headway.note_break_off()
        with self._keyboard.lease(actor):
            yield from self._refuse_dialog(actor, reason)
            if self._detector.working:
                yield from self.interrupt(actor, reason)
                # The next call's dialog may have been on its way when the key was pressed.
                yield from self._refuse_dialog(actor, reason)
        if actor is not Actor.PERSON:
            # The turn's end stops the queue, and would undo what a person who is called has done.
            yield Wait(REACTION_MS, lambda: not self._detector.turns.open)
            self._keyboard.note(ActionRequest(actor, "escalate", f"{reason}, and was interrupted"))
            self._context.host.alert(reason)

    def stop_command(self, actor: Actor, reason: str) -> Routine:
        """Get the turn going again, past a command that does not end."""
        detector, keyboard = self._detector, self._keyboard
        if detector.reading.awaits_shells:
            detector.headway.note_stopped(f"{reason}, so the agent was told to stop it")
            request = ActionRequest(actor, "remind", reason)
            with detector.turns.following_up():
                yield from self._messenger.send(_STOP_IT.format(reason=reason), request)
            return
        if key := self._context.profile.background:
            with keyboard.lease(actor):
                yield Wait(self._context.pace.stretched(REDRAW_MS), detector.look)
                if obstacle := self.why_no_interrupt():
                    raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"It can't be moved: {obstacle}")
                keyboard.press(ActionRequest(actor, "background", reason), key)
                moved = yield Wait(REACTION_MS, lambda: not detector.headway.to_break_off)
            if moved:
                detector.headway.note_stopped(f"{reason}, so it was sent to the background")
                return
        with detector.turns.following_up():
            yield from self.interrupt(actor, reason)
            detector.headway.note_stopped(f"{reason}, so it was interrupted")
            message = self._with_task(_STOPPED.format(reason=reason))
            why = "Told the agent why, so that it can go on"
            yield from self._messenger.send(message, ActionRequest(actor, "remind", why))

    def restart(self, actor: Actor, reason: str, *, carry_on: bool) -> Routine:
        mid_turn, self._restart_outcomes = self._detector.turns.unfinished, []
        self._keyboard.note(ActionRequest(actor, "restart", reason))
        self._detector.note_ending()
        self._context.host.restart()
        if not (yield Wait(START_UP_MS, lambda: self._restart_outcomes)):
            raise UnstuckError(Code.TIMED_OUT, "Its process would not end")
        if error := self._restart_outcomes[0]:
            raise error
        if mid_turn and self._detector.is_agent:
            self._detector.turns.note_cut_off(turns.BY_RESTART)
        if carry_on and mid_turn:
            yield from self.carry_on(actor)

    def carry_on(self, actor: Actor) -> Routine:
        """A resumed conversation only waits, so it has to be told to go on."""
        detector, messenger = self._detector, self._messenger
        if not detector.is_agent:
            return
        if not self._context.identity.resumed:
            cause = "It was started again in the middle of a turn, but without its conversation"
            raise UnstuckError(Code.COULD_NOT_START, cause)
        rested = False
        with suppress(LeaseLost), self._keyboard.lease(actor):
            yield self._keyboard.input.settled(lambda: messenger.at_rest, START_UP_MS, REST_MS)
            rested = True
        if rested:
            request = ActionRequest(actor, "remind", "It was restarted in the middle of a turn")
            yield from messenger.send(self._context.settings.remind_message, request)

    def note_restarted(self, error: UnstuckError | None) -> None:
        self._restart_outcomes.append(error)

    def _with_task(self, reminder: str) -> str:
        """A model that has forgotten its task can't just be told to go on with it."""
        turns = self._detector.turns.log.turns
        cut = turns[-1].message if turns and turns[-1].outcome is not Outcome.DONE else None
        if not (cut and self._context.profile.forgets_cut_turns):
            return reminder
        return cut if cut.startswith(reminder) else f"{reminder}\n\n{_REPEATED}\n{cut}"

    def _await_stop(self) -> Routine:
        detector, keyboard = self._detector, self._keyboard
        if not (yield keyboard.input.settled(lambda: not detector.working, REACTION_MS, REST_MS)):
            raise UnstuckError(Code.TIMED_OUT, "It did not react to the interrupt")

    def _press_interrupt(self, actor: Actor, reason: str) -> Routine:
        detector, keyboard, profile = self._detector, self._keyboard, self._context.profile
        request = ActionRequest(actor, "interrupt", reason)
        with keyboard.lease(actor):
            yield Wait(self._context.pace.stretched(REDRAW_MS), detector.look)
            if obstacle := self.why_no_interrupt():
                raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"It can't be interrupted: {obstacle}")
            assert profile.interrupt
            keyboard.press(request, profile.interrupt)
            for _ in range(1, profile.interrupt_presses):
                # Copilot counts only presses that follow each other quickly.
                yield Wait(REACTION_MS, lambda: keyboard.input.is_taken() and detector.look())
                if not self.why_no_interrupt():
                    keyboard.press(request, profile.interrupt)

    def _refuse_dialog(self, actor: Actor, reason: str) -> Routine:
        detector = self._detector
        # Between two calls the CLI may be leaving one dialog, or have its box again.
        yield Wait(
            REACTION_MS, lambda: detector.look() and not (detector.prompt and detector.prompt.keyed)
        )
        if prompt := detector.asking:
            # A CLI's own loop dialog asks for no permission, so nothing is denied there.
            action = "deny" if prompt.dialog.kind in PERMISSIONS else "interrupt"
            request = ActionRequest(actor, action, reason)
            yield from self._answer(prompt, request, lambda: prompt.dialog.deny)
            yield self._messenger.after_refusal(prompt, REDRAW_MS)

    def _answer(
        self, prompt: PendingPrompt, request: ActionRequest, keys_now: Callable[[], Keys | None]
    ) -> Routine:
        """The keys are asked for last, since they depend on the dialog's selection."""
        detector, context = self._detector, self._context

        def decided() -> bool:
            gone = detector.prompt is not prompt
            return gone or (
                detector.look()
                and not readiness.what_blocks(prompt, detector, self._keyboard, context)
            )

        ready = yield Wait(REACTION_MS, decided)
        attempt, keys = self._approver.attempt, () if prompt.held else keys_now()
        if not (ready and keys is not None and attempt and attempt.prompt is prompt):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "The dialog changed, or is in use")
        if failure := self._approver.answer(prompt, request, keys):
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, failure)
        if not (yield Wait(REACTION_MS, lambda: detector.asking is not prompt)):
            raise UnstuckError(Code.TIMED_OUT, "The dialog ignored its key")

    def _leave_limit_dialog(self, prompt: PendingPrompt, actor: Actor) -> Routine:
        detector, context, choice = self._detector, self._context, _way_to_wait(prompt)
        assert choice

        def keys_now() -> Keys | None:
            now = _way_to_wait(prompt)
            return now.keys if now and now.label == choice.label else None

        request = ActionRequest(actor, "answer", f"Chose {choice.label!r} in the limit's menu")
        yield from self._answer(prompt, request, keys_now)
        # The CLI may now try again by itself, or ask something else.
        yield Wait(context.pace.stretched(REDRAW_MS), lambda: detector.working or detector.prompt)


def _only_keeps_the_model(prompt: PendingPrompt) -> bool:
    choice = _way_to_wait(prompt)
    return bool(choice and regex.search(_KEEPS_THE_MODEL, choice.label))


def _way_to_wait(prompt: PendingPrompt) -> Choice | None:
    free = [each for each in prompt.dialog.choices if each.keys and not _SPENDS.search(each.label)]
    wanted = (each for way in _WAYS_TO_WAIT for each in free if regex.search(way, each.label))
    return next(wanted, None)
