"""The keys that are tried, in turn, on a plain program's question that names no key."""

from __future__ import annotations

from unstuck.detect.reading import Dialog, Keys
from unstuck.settings import Settings
from unstuck.shapes import PromptKind

ENTER: Keys = ("\r",)
RUNGS: tuple[Keys, ...] = (ENTER, ("y", "\r"), ("1", "\r"), ENTER, ENTER, ENTER)
"""The last three Enters are separate steps, so that every check runs before each."""
FIRST_QUICK_ENTER = 4
QUICK_ENTER_MS = 300


def needs_ladder(dialog: Dialog) -> bool:
    return dialog.kind is PromptKind.CONFIRM and dialog.on_a_line and dialog.approve is None


def gap_before(rung: int, settings: Settings) -> int:
    quick = FIRST_QUICK_ENTER <= rung < len(RUNGS)
    return min(QUICK_ENTER_MS, settings.ladder_step_ms) if quick else settings.ladder_step_ms
