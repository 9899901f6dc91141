"""The one place where an answer is typed. It is written to the audit log before its first key."""

from __future__ import annotations

import math

from attrs import evolve, frozen

from unstuck.core.carried import Carried
from unstuck.core.context import Context
from unstuck.core.hooks import ToolCall
from unstuck.core.host import Waiting
from unstuck.core.routines import Routine, Wait
from unstuck.detect import keystrokes
from unstuck.detect.detector import Detector
from unstuck.detect.dialog import ESCAPE
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Dialog, Keys
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.shapes import Action, Actor, Mode

KEY_GAP_MS = 150
ECHO_MS = 400
SELECTION_MS = 1500
"""How long a menu has to show that its selection has moved."""
ESC_ALONE_MS = 300
"""Gemini CLI reads what follows an Esc within 50 ms as part of it."""
ESC_AT_A_PROMPT_MS = 2500
"""A busy CLI may read an Esc this late. Only the prompt's end shows that it has."""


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
    writes: Carried[int]
    escalation: Carried[tuple[int, str]]

    def __init__(self, context: Context, detector: Detector) -> None:
        self.writes = 0
        self.escalation = (0, "")
        """How many have been logged, and the reason of the last."""
        self._context = context
        self._detector = detector
        self._escape_at = -math.inf
        self._escaped: PendingPrompt | None = None
        self._late_reports = ""

    def note(self, request: ActionRequest, prompt: PendingPrompt | None = None) -> None:
        """Log an action that sends no keys."""
        self.record(request, "", prompt)

    def note_call(self, request: ActionRequest, call: ToolCall, prompt_id: str) -> None:
        """Log an answer that goes to a call's hook."""
        action, subject = self._action(request, ""), call.subject or call.tool
        self._log(evolve(action, prompt_id=prompt_id, subject=subject, paths=call.paths))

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

    def press(self, request: ActionRequest, keys: str, prompt: PendingPrompt | None = None) -> None:
        self.record(request, keys, prompt)
        self.write(keys)

    def operate(self, request: ActionRequest, keys: str, prompt: PendingPrompt) -> None:
        """Press a key that changes a dialog without answering it, so the prompt keeps its id."""
        self.record(request, keys, prompt)
        self._context.host.pty.write(keys)
        self.writes += 1

    def write(self, keys: str) -> None:
        """Write without logging: for keys that are logged already, or a person's own typing."""
        self._context.host.pty.write(keys)
        self.writes += 1
        self._detector.note_keys(keys)
        if keys == ESCAPE:
            self._escape_at, self._escaped = self._context.clock.now, self._detector.prompt

    def delay_behind_escape(self, reports: str) -> bool:
        """Keep back what a terminal sends by itself, if it would run together with our Esc."""
        if not self._late_reports and self._escape_left_ms() <= 0:
            return False
        first, self._late_reports = not self._late_reports, self._late_reports + reports
        if first:
            self._context.routines.start(self._write_late_reports(), self._forget_late_reports)
        return True

    def _write_late_reports(self) -> Routine:
        while (left := self._escape_left_ms()) > 0:
            yield Wait(min(left, ESC_ALONE_MS))
        self._context.host.pty.write(self._late_reports)

    def _escape_left_ms(self) -> float:
        stands = self._escaped is not None and self._escaped is self._detector.prompt
        ends = self._escape_at + (ESC_AT_A_PROMPT_MS if stands else ESC_ALONE_MS)
        return ends - self._context.clock.now

    def _forget_late_reports(self, _error: Exception | None) -> None:
        self._late_reports = ""

    def answer(self, request: ActionRequest, keys: Keys, prompt: PendingPrompt) -> Routine:
        if prompt.dialog.on_a_line:
            return self._answer_on_a_line(request, keys, prompt)
        return self._answer_dialog(request, keys, prompt)

    def _answer_on_a_line(
        self, request: ActionRequest, keys: Keys, prompt: PendingPrompt
    ) -> Routine:
        detector, pty = self._detector, self._context.host.pty
        line, reply = pty.line_settings(), "".join(keys[:-1])
        if line is None or line.line_mode or not reply or keys[-1] != "\r":
            self.press(request, "".join(keys), prompt)
            return
        # Out of line mode the reply alone may be enough, and its Enter would then answer whatever
        # is asked next. So Enter follows only if the program has done nothing but echo.
        number, question = before = _cursor_line(detector)
        characters, typed_at = detector.sampler.characters, detector.typed_at
        self.press(request, reply, prompt)
        yield Wait(ECHO_MS, lambda: _cursor_line(detector) != before)
        yield Wait(KEY_GAP_MS)
        if (
            not detector.look()
            or detector.exited
            or detector.typed_at > typed_at
            or pty.has_unread_input()
        ):
            return
        waiting = pty.waiting()
        echoed = _cursor_line(detector) == (number, question + reply)
        unmoved = detector.sampler.characters == characters and waiting.for_keys
        if request.actor is not Actor.PERSON:
            # Behind a relay or a reader thread, the reply may have been taken without a sign.
            unmoved = unmoved and pty.reads_alone()
        same_read = waiting is not Waiting.ELSEWHERE and pty.line_settings() == line
        if same_read and (echoed or unmoved):
            self.press(ActionRequest(request.actor, "enter", "The reply needs Enter"), "\r", prompt)

    def _answer_dialog(self, request: ActionRequest, keys: Keys, prompt: PendingPrompt) -> Routine:
        detector, started = self._detector, self._context.clock.now
        label = next((each.label for each in prompt.dialog.choices if each.keys == keys), None)
        self.record(request, "".join(keys), prompt)
        self.write(keys[0])
        for index in range(1, len(keys)):
            rest = keys[index:]
            moved = keystrokes.only_moves(keys[index - 1])
            if moved:
                yield Wait(SELECTION_MS, lambda: _keys_to(label, prompt.dialog) == rest)  # noqa: B023
            yield Wait(KEY_GAP_MS)
            still_shown = (
                detector.look() and detector.prompt is prompt and prompt.absent_since is None
            )
            forbidden = request.actor is not Actor.PERSON and self._context.mode is Mode.MANUAL
            if not still_shown or forbidden or detector.typed_at > started:
                return
            if moved and _keys_to(label, prompt.dialog) != rest:
                raise UnstuckError(Code.TIMED_OUT, "The selection did not move as expected")
            self.write(rest[0])


def _keys_to(label: str | None, dialog: Dialog) -> Keys | None:
    """The keys that pick the option with this label, from the current selection."""
    return next((choice.keys for choice in dialog.choices if choice.label == label), None)


def _cursor_line(detector: Detector) -> tuple[int, str]:
    view = detector.sampler.view
    before_cursor = view.rows[view.cursor_row].ljust(view.cursor_index)[: view.cursor_index]
    return view.scrolled + view.cursor_row, before_cursor
