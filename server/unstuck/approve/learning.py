"""Saves the shape of a prompt that a person had to allow, with the key that did it."""

from __future__ import annotations

import regex

from unstuck.approve.attempt import ApprovalAttempt, complains, only_repeats
from unstuck.core.context import Context
from unstuck.detect import scoring
from unstuck.detect.detector import Detector
from unstuck.errors import FileError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.shapes import PERMISSIONS, Actor

_A_PLAIN_YES = regex.compile(r"(?i)(?:y|yes|ok|1)?\r|y")


def learn_from(
    attempt: ApprovalAttempt, detector: Detector, keyboard: Keyboard, context: Context
) -> None:
    """Called when a prompt has gone."""
    prompt, dialog = attempt.prompt, attempt.prompt.dialog
    shape = scoring.shape_of(dialog)
    needed_a_person = prompt.score < scoring.FULL_SCORE or not dialog.approve
    if dialog.kind not in PERMISSIONS or attempt.guarded or not needed_a_person or not shape:
        return
    if not _allowed_once(attempt) or _asks_again(attempt, detector):
        return
    memory = context.host.memory
    if memory.keys_for(context.program, shape) is not None:
        return
    try:
        memory.learn(context.program, shape, attempt.typed)
    except FileError as error:
        keyboard.note(
            ActionRequest(Actor.PERSON, "learn", f"It could not be saved: {error}"), prompt
        )
    else:
        reason = f"Learned to answer {shape!r} with {attempt.typed!r}; `unstuck learned` forgets it"
        keyboard.note(ActionRequest(Actor.PERSON, "learn", reason), prompt)


def _allowed_once(attempt: ApprovalAttempt) -> bool:
    dialog = attempt.prompt.dialog
    if dialog.approve:
        return attempt.typed in (dialog.approve[0], "".join(dialog.approve))
    return dialog.on_a_line and _A_PLAIN_YES.fullmatch(attempt.typed) is not None


def _asks_again(attempt: ApprovalAttempt, detector: Detector) -> bool:
    dialog, view = detector.run.dialog, detector.sampler.view
    if not (dialog and dialog.on_a_line) or attempt.prompt.dialog.approve:
        return False
    return complains(view) or only_repeats(view, attempt.prompt.dialog)
