"""A routine's claim on the keyboard, which ends the routine as soon as its keys could be wrong.

    with keyboard.lease(actor, prompt):
        yield ...
        keyboard.write(...)

The lease is checked after each wait inside the block, and again before each key. So no routine has
to remember that a person may have typed, or the prompt changed, or the mode fallen meanwhile.
"""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.core.routines import Task
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.errors import Code, UnstuckError
from unstuck.shapes import Actor, Mode


class LeaseLost(UnstuckError):
    pass


class Lease:
    """It counts from when it is made, and may be entered more than once."""

    def __init__(
        self, context: Context, detector: Detector, actor: Actor, prompt: PendingPrompt | None
    ) -> None:
        self._context, self._detector, self._actor, self._prompt = context, detector, actor, prompt
        self._run, self._persons_keys = detector.run, detector.persons_keys
        self._task: Task | None = None

    def __enter__(self) -> None:
        self._task = self._context.routines.current
        self._task.conditions.append(self._loss)

    def __exit__(self, *_: object) -> None:
        assert self._task
        self._task.conditions.remove(self._loss)

    def _loss(self) -> LeaseLost | None:
        detector, prompt = self._detector, self._prompt
        if prompt and detector.prompt is not prompt:
            return _lost(Code.NO_SUCH_PROMPT, f"Prompt {prompt.id} is not pending")
        if detector.run is not self._run or detector.run.ending or detector.exited:
            return LeaseLost(Code.AGENT_EXITED, "The agent has exited")
        if detector.persons_keys != self._persons_keys:
            return _lost(Code.DIALOG_IN_THE_WAY, "Someone has typed in its terminal")
        if not _may_act(self._actor, self._context.mode):
            return _lost(Code.DIALOG_IN_THE_WAY, f"The mode is `{self._context.mode}` now")
        return None


def _may_act(actor: Actor, mode: Mode) -> bool:
    if actor is Actor.RECOVERY:
        return mode is Mode.UNATTENDED
    return actor is Actor.PERSON or mode is not Mode.MANUAL


def _lost(code: Code, cause: str) -> LeaseLost:
    return LeaseLost(code, f"{cause}; nothing was submitted")
