"""Saves the shape of a prompt that a person had to allow, with the key that did it."""

from __future__ import annotations

import regex

from unstuck.approve.attempt import Case, complains, only_repeats
from unstuck.core.context import Context
from unstuck.detect import scoring
from unstuck.detect.detector import Watch
from unstuck.errors import FileError
from unstuck.keys.keyboard import Deed, Keyboard
from unstuck.shapes import PERMISSIONS, Actor

_A_PLAIN_YES = regex.compile(r"(?i)(?:y|yes|ok|1)?\r|y")


def learn_from(case: Case, watch: Watch, keyboard: Keyboard, context: Context) -> None:
    """Called when a prompt has gone."""
    asking, dialog = case.asking, case.asking.dialog
    shape = scoring.shape_of(dialog)
    needed_a_person = asking.score < scoring.FULL_SCORE or not dialog.approve or asking.cancelled
    if dialog.kind not in PERMISSIONS or case.guarded or not needed_a_person or not shape:
        return
    if not _allowed_once(case) or _asks_again(case, watch):
        return
    memory = context.host.memory
    if memory.keys_for(context.program, shape) is not None:
        return
    try:
        memory.learn(context.program, shape, case.typed)
    except FileError as error:
        keyboard.note(Deed(Actor.PERSON, "learn", f"It could not be saved: {error}"), asking)
    else:
        reason = f"Learned to answer {shape!r} with {case.typed!r}; `unstuck learned` forgets it"
        keyboard.note(Deed(Actor.PERSON, "learn", reason), asking)


def _allowed_once(case: Case) -> bool:
    dialog = case.asking.dialog
    if dialog.approve:
        return case.typed in (dialog.approve[0], "".join(dialog.approve))
    return dialog.on_a_line and _A_PLAIN_YES.fullmatch(case.typed) is not None


def _asks_again(case: Case, watch: Watch) -> bool:
    dialog, view = watch.dialog, watch.sight.view
    if not (dialog and dialog.on_a_line) or case.asking.dialog.approve:
        return False
    return complains(view) or only_repeats(view, case.asking.dialog)
