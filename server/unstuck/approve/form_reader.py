"""Has a question or a plan that does not fit on the screen drawn once in full."""

from __future__ import annotations

from contextlib import suppress

from unstuck.approve.readiness import TYPING_PAUSE_MS
from unstuck.approve.repaints import Repainter
from unstuck.core.context import Context
from unstuck.core.pace import REACTION_MS, REDRAW_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.lease import LeaseLost
from unstuck.shapes import Actor, Mode

_EXPAND = "It hides options at any size"
_COLLAPSE = "Its options have been read"


class FormReader:
    def __init__(
        self, context: Context, detector: Detector, keyboard: Keyboard, repainter: Repainter
    ) -> None:
        self._context, self._detector = context, detector
        self._keyboard, self._repainter = keyboard, repainter
        self._tried: tuple[PendingPrompt, bool] | None = None
        """The last prompt that was read, and whether a key was allowed then."""

    def update(self) -> None:
        detector, prompt = self._detector, self._detector.prompt
        if prompt is None or not (prompt.form and prompt.form.cut):
            return
        may_type = self._may_type(Actor.WATCHDOG)
        if self._tried in ((prompt, True), (prompt, may_type)):
            return
        if prompt.keyed or prompt.people_answering or self._repainter.is_tall:
            return
        due = max(prompt.since + REST_MS, detector.typed_at + TYPING_PAUSE_MS)
        if self._context.clock.reached(due):
            self._tried = (prompt, may_type)
            reading = self._read(prompt, Actor.WATCHDOG)
            self._context.routines.start(self._repainter.while_tall(prompt, reading))

    def read_for_an_answer(self, prompt: PendingPrompt) -> Routine:
        """A person's answer may name an option that only a key shows."""

        def hides_options() -> bool:
            return self._detector.prompt is prompt and bool(prompt.form and prompt.form.cut)

        if hides_options() and self._may_type(Actor.PERSON) and not prompt.people_answering:
            with self._detector.prompts.person_answering(prompt):
                yield Wait(REACTION_MS, lambda: not self._repainter.is_tall)
                if hides_options():
                    yield from self._repainter.while_tall(prompt, self._read(prompt, Actor.PERSON))

    def _may_type(self, actor: Actor) -> bool:
        allowed = actor is Actor.PERSON or self._context.mode is not Mode.MANUAL
        return allowed and bool(self._context.profile.forms.expand_key)

    def _read(self, prompt: PendingPrompt, actor: Actor) -> Routine:
        detector, keyboard = self._detector, self._keyboard
        expand, characters = self._context.profile.forms.expand_key, detector.sampler.characters

        def over() -> bool:
            return detector.prompt is not prompt or prompt.keyed

        def redrawn() -> bool:
            return detector.sampler.characters > characters and prompt.absent_since is None

        def whole() -> bool:
            return prompt.absent_since is None and not prompt.dialog.is_cut

        if not (expand and self._may_type(actor)):
            yield keyboard.input.settled(whole).unless(over)
            return
        with suppress(LeaseLost), keyboard.lease(actor, prompt):
            drawn = yield keyboard.input.settled(redrawn, quiet_ms=REST_MS).unless(over)
            if not drawn or over() or whole():
                return
            keyboard.operate(ActionRequest(actor, "repaint", _EXPAND), expand, prompt)
            detector.prompts.allow_absence(REDRAW_MS)
            if (yield keyboard.input.settled(whole).unless(over)) and not over():
                keyboard.operate(ActionRequest(actor, "repaint", _COLLAPSE), expand, prompt)
                yield Wait(REDRAW_MS, lambda: over() or prompt.dialog.is_cut)
