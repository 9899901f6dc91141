"""Tells whether a dialog could be asking about a call that a hook has reported."""

from __future__ import annotations

import posixpath
import re

from unstuck.core.hooks import CallKind, ToolCall
from unstuck.detect.reading import Dialog
from unstuck.detect.rows import squeezed, unframed
from unstuck.guard.rows import Rows
from unstuck.guard.shell.syntax import UnreadableError
from unstuck.shapes import PromptKind

_ELLIPSIS = re.compile(r"…|\.\.\.")
_RELATIVE_START = re.compile(r"\A(?:~/|(?:\.\.?/)+)")
_TELLING_LENGTH = 20
"""A row this long is not part of a command by chance."""


def agrees(dialog: Dialog, call: ToolCall) -> bool:
    """Whether nothing on screen contradicts the call. A sparse dialog agrees with many calls."""
    if dialog.on_a_line:
        return False
    if dialog.kind is PromptKind.COMMAND:
        return call.kind is CallKind.COMMAND and _shows_command(dialog, call.command or "")
    if dialog.kind is PromptKind.EDIT:
        return call.kind is CallKind.EDIT and _shows_paths(dialog, call)
    return dialog.kind is PromptKind.TOOL and _shows_tool(dialog, call)


def _shows_command(dialog: Dialog, command: str) -> bool:
    if dialog.truncated or not dialog.subject:
        return squeezed(dialog.subject or "") in squeezed(command)
    rows = dialog.subject_rows or tuple(dialog.subject.split("\n"))
    try:
        # Some CLIs print a description under the command, and the rows include it.
        drawings = (Rows(part, dialog.subject_width) for part in (rows, rows[:-1]) if part)
        same_rows = any(each.could_be(command.strip()) for each in drawings)
    except UnreadableError:
        return False
    return same_rows and squeezed(dialog.subject) in squeezed(command)


def _shows_paths(dialog: Dialog, call: ToolCall) -> bool:
    paths = [squeezed(path) for path in call.paths]
    shortened = dialog.truncated and _ELLIPSIS.search(dialog.text)
    for shown in filter(None, (dialog.subject, *dialog.more_paths)):
        tail = _RELATIVE_START.sub("", squeezed(_ELLIPSIS.split(shown)[-1]))
        ending = tail if shortened or tail.startswith("/") else f"/{tail}"
        if not any(path.endswith(ending) for path in paths):
            return False
    return True


def _shows_tool(dialog: Dialog, call: ToolCall) -> bool:
    if call.kind is CallKind.COMMAND:
        # Without its heading, a command's dialog may look like any tool's.
        return not (dialog.tool or dialog.subject) and _has_row_of(dialog, call.command or "")
    if dialog.subject:
        fetched = squeezed(dialog.subject) == call.address
        return fetched or (call.kind is CallKind.READ and _shows_paths(dialog, call))
    # A dialog names an MCP tool and its server apart, and in either order.
    parts = re.split("__|-", call.tool.removeprefix("mcp__"))
    names = [*parts, *map(posixpath.basename, call.paths)]
    text = _letters(dialog.text)
    return call.kind is not CallKind.EDIT and all(_letters(name) in text for name in names)


def _has_row_of(dialog: Dialog, command: str) -> bool:
    whole, last_line = squeezed(command), squeezed(command.strip().rpartition("\n")[2])
    rows = filter(None, (squeezed(unframed(row)) for row in dialog.text.split("\n")))
    return any(row == last_line or (len(row) >= _TELLING_LENGTH and row in whole) for row in rows)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
