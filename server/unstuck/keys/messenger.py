"""Submits a message, and makes sure that it was received exactly once.

The CLIs take a quick Enter as part of a paste, and any text as an answer to a dialog. So the text
is pasted into an empty box that has the focus, and Enter follows only if it still has it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import regex

from unstuck.core.checkpoints import WAIT_MS
from unstuck.core.context import Context
from unstuck.core.host import in_line_mode
from unstuck.core.pace import REACTION_MS, REDRAW_MS, REST_MS, START_UP_MS
from unstuck.core.routines import Routine, Wait
from unstuck.core.saved import Message, Sender
from unstuck.detect.detector import Detector, RunState
from unstuck.detect.prompts import PendingPrompt
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.lease import Lease, LeaseLost
from unstuck.keys.message_text import pasteable
from unstuck.keys.typist import Typist, left_a_shell
from unstuck.shapes import Actor, State

COMPLETIONS_MS = 1000
ENTERS = 3
ERASE_LINE = "\x0b\x15"
"""Ctrl+K and Ctrl+U, which clear both sides of the cursor."""

_OPENS_COMPLETIONS = regex.compile(r"\A/\S*\Z|(?<!\S)[@$]\S*\Z")
"""Enter would pick from a lagging completion list: in Gemini CLI a quick `/quit` runs `/clear`."""


class Messenger:
    def __init__(self, context: Context, detector: Detector, keyboard: Keyboard) -> None:
        self.busy = False
        self.cli_ended = False
        """A CLI ran inside the agent, and its shell or script has the keyboard again."""
        self._context = context
        self._detector = detector
        self._keyboard = keyboard
        self._typist = Typist(context, detector, keyboard)
        self._settled_run: RunState | None = None

    @property
    def draft(self) -> str | None:
        """The text in the CLI's own input box, or None when the box does not have the focus."""
        # A shell's screen may still show the box of a CLI that has ended.
        box = self._detector.reading.input_box if self._detector.is_agent else None
        return box.draft if box and box.own and not self._detector.prompt else None

    @property
    def at_rest(self) -> bool:
        return self.draft is not None and not self._detector.working

    def note_new_program(self) -> None:
        self._settled_run = None
        self.cli_ended = self._context.identity.foreground_notice is None

    def send(
        self,
        text: str,
        request: ActionRequest | None = None,
        before_typing: Callable[[], object] = lambda: None,
        once_taken: Callable[[], object] = lambda: None,
        *,
        to_shell: bool = False,
        follows_up: bool = False,
        queued: bool = False,
    ) -> Routine:
        """Without a request it is a person's message, which counts as typing and is not logged.

        `before_typing` runs once the program is ready, and may raise to call the message off.
        `to_shell` lets the text go to a shell or a script whose CLI has ended.
        """
        text = pasteable(text, "text")
        # If the CLI ends meanwhile, its message must not go to the shell that started it.
        for_a_box = self._detector.is_agent
        if not (yield Wait(START_UP_MS, lambda: not self.busy)):
            raise UnstuckError(Code.TIMED_OUT, "An earlier message is still being sent")
        self.busy = True

        sender = Sender.AUTOMATION if request or queued else Sender.CLIENT
        message = Message(text, follows_up or request is not None, sender)

        def begin_typing() -> None:
            before_typing()
            # Until now an Enter was a person's, and submitted their own message.
            self._detector.turns.note_sending(message)

        try:
            if for_a_box or self._detector.is_agent:
                yield from self._send_to_box(message, request, begin_typing)
            elif request:
                raise UnstuckError(Code.DIALOG_IN_THE_WAY, "It has no input box for a message")
            else:
                yield from self._await_checkpoint()
                if self.cli_ended and not to_shell:
                    raise _would_run_in_the_shell()
                begin_typing()
                yield from self._typist.submit(text)
            once_taken()
            if request is None:
                yield from self._mark_working()
        finally:
            self.busy = False
            self._detector.turns.note_sending(None)

    def after_refusal(self, refused: PendingPrompt, within_ms: int) -> Wait:
        """Wait until the agent has come to rest, or asks something else."""
        detector = self._detector
        rested = self._keyboard.input.settled(lambda: self.at_rest, within_ms, REST_MS)
        return rested.unless(lambda: detector.exited or detector.prompt not in (None, refused))

    def send_draft_again(self, request: ActionRequest) -> Routine:
        """Submit a message that an interrupt has put back in the box. Log its Enter first."""
        self._detector.turns.note_sending(Message(self.draft, True, Sender.AUTOMATION))
        try:
            yield from self._submit_draft(request, self._keyboard.lease(request.actor))
        finally:
            self._detector.turns.note_sending(None)

    def _submit_draft(self, request: ActionRequest | None, lease: Lease, sent: int = 0) -> Routine:
        """The first Enter must be in the audit log already. `sent` counts those that have gone."""
        detector, profile = self._detector, self._context.profile

        def ended() -> bool:
            return detector.exited or self._context.profile is not profile

        def has_left() -> object:
            # The box may be missing for a frame, which is no sign that the message has left it.
            return self.draft == "" or detector.prompt or detector.turns.refusal or ended()

        for again in range(sent, ENTERS):
            with lease:
                yield from self._await_box_again()
                if self.draft:
                    if request and again:
                        enter = ActionRequest(request.actor, "enter", "The message still stands")
                        self._keyboard.record(enter, "\r")
                    self._keyboard.write("\r")
                elif not again:
                    raise _box_changed()
            # A busy CLI has not passed over an Enter that it has yet to read.
            yield Wait(REACTION_MS, lambda: self._keyboard.input.is_taken() or has_left())
            yield self._redraw(has_left)
            if self.draft and detector.turns.refusal:
                yield from self._erase_draft(lease)
                return
            if ended() and not detector.exited:
                return
            if not self.draft or detector.exited:
                detector.turns.note_accepted()
                return
        raise _still_in_the_box()

    def _erase_draft(self, lease: Lease) -> Routine:
        """Codex leaves a message that it refuses in its box, in the way of the next."""
        with suppress(LeaseLost), lease:
            while self._detector.look() and (draft := self.draft):
                self._keyboard.write(ERASE_LINE)
                if not (yield self._draft_differs_from(draft)):
                    return

    def _mark_working(self) -> Routine:
        """Leave the old idle or error state, so that the next `agent/wait` does not match it."""
        detector, clock = self._detector, self._context.clock
        yield self._redraw(lambda: detector.reading.state is not State.ERROR or detector.exited)
        detector.activity.note_message(clock.now)
        clock.wake(clock.now)

    def _send_to_box(
        self, message: Message, request: ActionRequest | None, before_typing: Callable[[], object]
    ) -> Routine:
        yield from self._await_box()
        yield from self._await_checkpoint(then=self._await_box())
        detector = self._detector
        if self.draft:
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "A draft is in the input box")
        before_typing()
        text = detector.turns.postscripts.add_to(message)
        if request:
            at_work = detector.working and not detector.reading.awaits_shells
            if request.actor is not Actor.PERSON and at_work:
                raise UnstuckError(Code.DIALOG_IN_THE_WAY, "The agent is at work")
            self._keyboard.record(request, f"{text}\r")
        if in_line_mode(self._context.host.pty) or not self._context.profile.has_own_box:
            # No profile says how this box shows a draft.
            yield from self._typist.submit(text)
            detector.turns.note_accepted()
            return
        completes = _OPENS_COMPLETIONS.search(text)
        lease = self._keyboard.lease(request.actor if request else Actor.PERSON)
        with lease:
            yield from self._typist.paste(f"{text} " if completes else text)
            yield self._redraw(lambda: self.draft or detector.prompt)
            yield Wait(self._typist.pause_ms)
            if completes:
                yield Wait(REACTION_MS, lambda: self._unchanged_for(COMPLETIONS_MS))
            yield from self._await_box_again()
        yield from (self._submit_draft if self.draft else self._submit_unseen)(request, lease)

    def _submit_unseen(self, request: ActionRequest | None, lease: Lease) -> Routine:
        """Submit though the box looks empty, where Enter is harmless. Output confirms it."""
        detector = self._detector
        with lease:
            if self.draft is None:
                raise _box_changed()
            self._keyboard.write("\r")
        characters = detector.sampler.characters
        if not (
            yield Wait(
                REACTION_MS, lambda: detector.sampler.characters > characters or detector.exited
            )
        ):
            raise UnstuckError(
                Code.TIMED_OUT, "The agent shows no sign of having taken the message"
            )
        yield self._redraw(lambda: detector.working or detector.prompt or detector.exited)
        if self.draft:
            # A busy CLI has drawn the paste only now.
            yield from self._submit_draft(request, lease, sent=1)
        else:
            detector.turns.note_accepted()

    def _await_checkpoint(self, then: Routine | None = None) -> Routine:
        """`then` checks again what was checked before the wait."""
        checkpoints = self._context.checkpoints
        if not self._detector.working:
            checkpoints.prepare(WAIT_MS)
        if checkpoints.pending:
            yield Wait(WAIT_MS, lambda: not checkpoints.pending)
            if then:
                yield from then

    def _await_box(self) -> Routine:
        detector = self._detector

        def decided() -> bool:
            left = detector.run.has_shown_box and detector.reading.input_box is not None
            return bool(self.draft is not None or left or detector.prompt or detector.exited)

        detector.look()
        if self._settled_run is not detector.run:
            yield Wait(START_UP_MS, lambda: decided() or self._typist.at_stray_shell())
            profile = self._context.profile
            yield Wait(profile.start_pause_ms, lambda: detector.prompt or detector.turns.open)
            if self._context.identity.resumed:
                yield Wait(
                    REACTION_MS,
                    lambda: detector.prompt or self._unchanged_for(profile.resume_pause_ms),
                )
        # A prompt that was just answered may take a moment to leave.
        yield self._redraw(lambda: not (detector.prompt and detector.prompt.keyed))
        yield self._redraw(lambda: detector.look() and decided())
        yield from self._await_keyboard()
        if self.draft is None:
            if detector.reading.input_box:
                raise left_a_shell()
            raise UnstuckError(Code.TIMED_OUT, "The agent's input box is not on screen")
        self._settled_run = detector.run

    def _await_box_again(self) -> Routine:
        """A CLI that draws its whole screen anew has no box meanwhile: seconds, if it is busy."""
        detector = self._detector

        def is_drawn() -> object:
            shown = detector.look() and (detector.reading.input_box or detector.prompt)
            return detector.exited or (shown and self._keyboard.input.is_taken())

        yield Wait(REACTION_MS, is_drawn)
        yield from self._await_keyboard()

    def _await_keyboard(self) -> Routine:
        """Wait until the box has the focus. It may be visible while an unknown panel has it."""
        detector = self._detector
        yield Wait(REACTION_MS, self._keyboard.input.is_taken)
        yield self._redraw(lambda: detector.look() and not detector.reading.box_lacks_keyboard)
        self._typist.require_free_keyboard()
        if detector.reading.box_lacks_keyboard:
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "The input box does not have the keyboard")

    def _draft_differs_from(self, draft: str) -> Wait:
        return self._redraw(lambda: self.draft != draft)

    def _redraw(self, until: Callable[[], object]) -> Wait:
        return Wait(self._context.pace.stretched(REDRAW_MS), until)

    def _unchanged_for(self, ms: int) -> bool:
        return self._context.clock.reached(self._detector.sampler.changed_at + ms)


def _box_changed() -> UnstuckError:
    return UnstuckError(Code.DIALOG_IN_THE_WAY, "The input box changed; the message was not sent")


def _still_in_the_box() -> UnstuckError:
    return UnstuckError(Code.TIMED_OUT, "The message stands in the box, but Enter won't send it")


def _would_run_in_the_shell() -> UnstuckError:
    cause = "Its CLI has ended, so the message would run as a command; nothing was typed"
    return UnstuckError(Code.AGENT_EXITED, f"{cause}. `send --shell` (`shell`) runs it")
