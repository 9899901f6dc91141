"""A routine's claim on the keyboard, which ends the routine as soon as its keys could be wrong.

    with keyboard.lease(actor, prompt):
        yield ...
        keyboard.write(...)

The lease is checked after each wait inside the block, and again before each key. So no routine has
to remember that a person may have typed, or the prompt changed, or the mode fallen meanwhile.
"""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.errors import Code, UnstuckError
from unstuck.shapes import Actor, Mode


class LeaseLost(UnstuckError):
    pass


class Lease:
    """A lease counts from when it is made, and may be entered more than once."""

    def __init__(
        self, context: Context, detector: Detector, actor: Actor, prompt: PendingPrompt | None
    ) -> None:
        self._context, self._detector, self._actor, self._prompt = context, detector, actor, prompt
        self._run, self._persons_keys = detector.run, detector.persons_keys

    def __enter__(self) -> None:
        self._task = self._context.routines.current
        self._task.conditions.append(self._loss)

    def __exit__(self, *_: object) -> None:
        self._task.conditions.remove(self._loss)

    def _prompt_changed(self) -> bool:
        return self._prompt is not None and self._detector.prompt is not self._prompt

    def _program_ended(self) -> bool:
        return self._detector.run is not self._run or self._run.ending or self._detector.exited

    def _person_typed(self) -> bool:
        return self._detector.persons_keys != self._persons_keys

    def _mode_fell(self) -> bool:
        if self._actor is Actor.RECOVERY:
            return self._context.mode is not Mode.UNATTENDED
        return self._actor is not Actor.PERSON and self._context.mode is Mode.MANUAL

    _ENDINGS = (
        (_prompt_changed, Code.NO_SUCH_PROMPT, "The prompt is not pending any more"),
        (_program_ended, Code.AGENT_EXITED, "The agent has exited"),
        (_person_typed, Code.DIALOG_IN_THE_WAY, "Someone has typed in its terminal"),
        (_mode_fell, Code.DIALOG_IN_THE_WAY, "The mode no longer allows it"),
    )

    def _loss(self) -> LeaseLost | None:
        for applies, code, cause in self._ENDINGS:
            if applies(self):
                return LeaseLost(code, f"{cause}; nothing was submitted")
        return None
