"""The one place where an answer is typed. It is written to the audit log before its first key."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from attrs import evolve, frozen

from unstuck.core.context import Context
from unstuck.core.host import Waiting
from unstuck.core.pace import KEY_GAP_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect import keystrokes
from unstuck.detect.detector import Detector
from unstuck.detect.key_encoding import as_plain_keys
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Dialog, Keys
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.keys.input_queue import InputQueue
from unstuck.keys.lease import Lease, LeaseLost
from unstuck.shapes import Actor
from unstuck.shapes.actions import Action


@frozen
class ActionRequest:
    """Who is doing what, and why."""

    actor: Actor
    action: str
    reason: str
    queued: bool = False
    """A person asked for it earlier, and may be away now."""
    answer: str | None = None
    """A person's own words, which the audit log may have to leave out."""


class Keyboard:
    def __init__(self, context: Context, detector: Detector) -> None:
        self.writes = 0
        self.escalation = (0, "")
        """How many have been logged, and the reason of the last."""
        self._context = context
        self._detector = detector
        self.input = InputQueue(context, detector)

    def note(self, request: ActionRequest, prompt: PendingPrompt | None = None) -> None:
        """Log an action that sends no keys."""
        self.record(request, "", prompt)

    def note_call(
        self, request: ActionRequest, prompt_id: str, subject: str, paths: tuple[str, ...] = ()
    ) -> None:
        """Log an action about a call that is no pending prompt."""
        self._log(
            evolve(self._action(request, ""), prompt_id=prompt_id, subject=subject, paths=paths)
        )

    def record(
        self, request: ActionRequest, keys: str, prompt: PendingPrompt | None = None
    ) -> None:
        """Log an action. If that fails, automation's keys are refused, but a person's are not."""
        automatic = request.actor is not Actor.PERSON or request.queued
        action = self._action(request, keys, prompt)
        self._log(action, request.answer, required=automatic and bool(keys))

    def _action(
        self, request: ActionRequest, keys: str, prompt: PendingPrompt | None = None
    ) -> Action:
        identity = self._context.identity
        dialog = prompt.exact if prompt else None
        return Action(
            agent_id=identity.agent_id,
            timestamp=self._context.clock.epoch,
            actor=request.actor,
            action=request.action,
            keys=keys,
            prompt_id=prompt.id if prompt else None,
            subject=(dialog.subject or dialog.question) if dialog else None,
            reason=request.reason,
            name=identity.name,
            run=identity.run,
            paths=prompt.paths if prompt else (),
            device=self._context.routines.device if request.actor is Actor.PERSON else None,
        )

    def _log(self, action: Action, answer: str | None = None, *, required: bool = False) -> None:
        host = self._context.host
        if action.action == "escalate":
            self.escalation = (self.escalation[0] + 1, action.reason)
        try:
            host.record(action, answer)
        except FileError as error:
            if required:
                raise UnstuckError(error.code, f"The audit log can't be written: {error}") from None
        host.announce(action)

    def lease(self, actor: Actor, prompt: PendingPrompt | None = None) -> Lease:
        return Lease(self._context, self._detector, actor, prompt)

    def press(self, request: ActionRequest, keys: str, prompt: PendingPrompt | None = None) -> None:
        self.operate(request, keys, prompt)
        self._detector.note_keys(as_plain_keys(keys))

    def operate(self, request: ActionRequest, keys: str, prompt: PendingPrompt | None) -> None:
        """Press a key that changes a dialog without answering it, so the prompt keeps its id."""
        self._context.routines.require_conditions()
        self.record(request, keys, prompt)
        self._send(keys)

    def write(self, keys: str) -> None:
        """Write without logging: for keys that are logged already, or a person's own message."""
        self._context.routines.require_conditions()
        self._send(keys)
        self._detector.note_keys(keys)

    def answer(self, request: ActionRequest, keys: Keys, prompt: PendingPrompt) -> Routine:
        """Losing the lease is no failure here: the first key may have been enough."""
        with suppress(LeaseLost):
            if prompt.dialog.on_a_line:
                yield from self._answer_on_a_line(request, keys, prompt)
            else:
                yield from self._answer_dialog(request, keys, prompt)

    def _send(self, keys: str) -> None:
        self.input.send_keys(keys)
        self.writes += 1

    def _answer_on_a_line(
        self, request: ActionRequest, keys: Keys, prompt: PendingPrompt
    ) -> Routine:
        detector, pty, pace = self._detector, self._context.host.pty, self._context.pace
        line, reply = pty.line_settings(), "".join(keys[:-1])
        if line is None or line.line_mode or not reply or keys[-1] != "\r":
            self.press(request, "".join(keys), prompt)
            return
        # Out of line mode the reply alone may be enough, and its Enter would then answer whatever
        # is asked next. So Enter follows only if the program has done nothing but echo.
        number, question = before = _cursor_line(detector)
        characters = detector.sampler.characters
        self.press(request, reply, prompt)
        with self.lease(request.actor):
            yield Wait(pace.stretched(REST_MS), lambda: _cursor_line(detector) != before)
            yield Wait(pace.stretched(KEY_GAP_MS))
            if not (detector.look() and self.input.is_taken()):
                return
            waiting = pty.waiting()
            echoed = _cursor_line(detector) == (number, question + reply)
            unmoved = detector.sampler.characters == characters and waiting.for_keys
            if request.actor is not Actor.PERSON:
                # Behind a relay or a reader thread, the reply may have been taken without a sign.
                unmoved = unmoved and pty.reads_alone()
            same_read = waiting is not Waiting.ELSEWHERE and pty.line_settings() == line
            if same_read and (echoed or unmoved):
                enter = ActionRequest(request.actor, "enter", "The reply needs Enter")
                self.press(enter, "\r", prompt)

    def _answer_dialog(self, request: ActionRequest, keys: Keys, prompt: PendingPrompt) -> Routine:
        label = next((each.label for each in prompt.dialog.choices if each.keys == keys), None)

        def takes(index: int) -> bool:
            moved = keystrokes.only_moves(keys[index - 1])
            selected = not moved or _keys_to(label, prompt.dialog) == keys[index:]
            return selected and prompt.absent_since is None

        self.record(request, "".join(keys), prompt)
        self.write(keys[0])
        with self.lease(request.actor, prompt):
            for index in range(1, len(keys)):
                if not (yield self.input.settled(partial(takes, index), quiet_ms=KEY_GAP_MS)):
                    raise UnstuckError(Code.TIMED_OUT, "The selection did not move as expected")
                self.write(keys[index])


def _keys_to(label: str | None, dialog: Dialog) -> Keys | None:
    """The keys that pick the option with this label, from the current selection."""
    return next((choice.keys for choice in dialog.choices if choice.label == label), None)


def _cursor_line(detector: Detector) -> tuple[int, str]:
    view = detector.sampler.view
    before_cursor = view.rows[view.cursor_row].ljust(view.cursor_index)[: view.cursor_index]
    return view.scrolled + view.cursor_row, before_cursor
