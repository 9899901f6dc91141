"""Reads what a CLI that scrolls like a shell has highlighted above its own question."""

from __future__ import annotations

from attrs import evolve

from unstuck.detect.readers.subject import unwrapped_command
from unstuck.detect.reading import Dialog
from unstuck.detect.rows import squeezed
from unstuck.profiles.pattern import group
from unstuck.profiles.schema import LineRule
from unstuck.shapes import PromptKind
from unstuck.terminal.view import ScreenView


def with_subject(dialog: Dialog, view: ScreenView, rule: LineRule, end: int) -> Dialog:
    """A subject may hold blank rows and any words, so only plain text above proves its start."""
    plain = next((row for row in range(end - 1, -1, -1) if _is_plain(view, row)), None)
    highlighted = view.rows[0 if plain is None else plain + 1 : end]
    found = plain is not None and group(rule.subject.search("\n".join(highlighted)), "subject")
    rows = tuple(found.split("\n")) if found else highlighted
    if not any(rows):
        return evolve(dialog, truncated=True)
    is_command = rule.kind is PromptKind.COMMAND
    text = unwrapped_command(rows, view.cols) if is_command else _path(rows, view.cols)
    return evolve(
        dialog,
        text=f"{text}\n{dialog.question}",
        identity=f"{dialog.identity}:{squeezed(text)}",
        subject=text,
        subject_rows=rows if is_command else (),
        subject_width=view.cols,
        offered=tuple(filter(None, text.split("\n"))) if rule.line_by_line else (),
        truncated=not found,
    )


def _is_plain(view: ScreenView, row: int) -> bool:
    return any(span.text.strip() and not span.inverse for span in view.spans(row))


def _path(rows: tuple[str, ...], cols: int) -> str:
    return "".join(row if len(row) >= cols else f"{row} " for row in rows).strip()
