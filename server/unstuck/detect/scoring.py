"""Scores a dialog by its text, the PTY's state, and the answers learned from people."""

from __future__ import annotations

from attrs import evolve

from unstuck.core.context import Context
from unstuck.core.host import Waiting
from unstuck.detect.reading import Dialog, Keys, Reading
from unstuck.shapes import PERMISSIONS, PromptKind
from unstuck.terminal.view import ScreenView

FULL_SCORE = 3


def with_learning(dialog: Dialog | None, context: Context) -> Dialog | None:
    """Learning raises the score and supplies a missing key. The guard is not affected."""
    if dialog is None or dialog.kind not in PERMISSIONS:
        return dialog
    if dialog.text_score >= FULL_SCORE and dialog.approve:
        return dialog
    keys = context.host.memory.keys_for(context.program, shape_of(dialog))
    if keys is None:
        return dialog
    approve = dialog.approve or split_keys(keys)
    return evolve(dialog, text_score=FULL_SCORE, approve=approve, rule="learned")


def shape_of(dialog: Dialog) -> str:
    return " ".join(dialog.question.split())


def split_keys(typed: str) -> Keys:
    """A reply, then its Enter."""
    reply = typed.removesuffix("\r")
    return tuple(part for part in (reply, typed[len(reply) :]) if part)


def secret_prompt(reading: Reading, view: ScreenView, context: Context) -> Dialog | None:
    """A line that is read with echo off is a secret, whatever the words before it say."""
    dialog, pty = reading.dialog, context.host.pty
    if (dialog and not dialog.on_a_line) or (reading.input_box and reading.input_box.own):
        return None
    line = pty.line_settings()
    if line is None or line.echo or not line.line_mode:
        return None
    question = dialog.question if dialog else view.rows[view.cursor_row].strip()
    waiting = pty.waiting()
    if not (dialog or waiting.for_keys or (question and waiting is Waiting.UNKNOWN)):
        return None
    return Dialog(
        kind=PromptKind.SECRET,
        rule="pty.echo-off",
        text=dialog.text if dialog else question,
        question=question,
        identity=question,
        text_score=FULL_SCORE,
        on_a_line=True,
        progress=str(view.scrolled + view.cursor_row),
    )


def score(dialog: Dialog, waiting: Waiting) -> int:
    return dialog.text_score + waiting.for_keys + dialog.at_cursor
