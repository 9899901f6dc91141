"""Reads what a call gave, from its hook's event or from the CLI's transcript."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from unstuck import limits
from unstuck.adapters.calls import text_in
from unstuck.core.hooks import CallKind, CallResult, ToolCall
from unstuck.detect.circles import digest_of
from unstuck.parsing.convert import Json
from unstuck.parsing.regular_files import open_regular

_LABELS = ("description", "instruction", "justification")
"""Arguments in which the model says why, in other words each time."""


def result_of(call: ToolCall, event: Json, text: str, exit_code: int | None) -> CallResult:
    """`text` is what the model gets."""
    is_command = call.kind is CallKind.COMMAND
    arguments = event.get("tool_input")
    if isinstance(arguments, dict):
        arguments = {name: each for name, each in arguments.items() if name not in _LABELS}
    details = "" if is_command else json.dumps(arguments, sort_keys=True)
    tail = text[-limits.RESULT_CHARACTERS :] if is_command or call.kind is CallKind.TOOL else ""
    return CallResult(
        digest=digest_of(details, text),
        failed=bool(exit_code or event.get("error")),
        exit_code=exit_code if is_command else None,
        output=text_in({"output": tail}, "output"),
    )


def text_of(given: object) -> str:
    return "\n".join(filter(None, _texts(given)))


def last_number(pattern: str, text: str) -> int | None:
    """A command's own output may hold the same words, and a CLI adds its status after that."""
    found = re.findall(pattern, text[-limits.RESULT_CHARACTERS :])
    return int(found[-1]) if found else None


def last_records(transcript: str) -> Iterator[Json]:
    """The end of a CLI's transcript, newest first. Call it in a child."""
    with suppress(OSError, ValueError), open(transcript, "rb", opener=open_regular) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - limits.USER_FILE_BYTES))
        yield from (json.loads(line) for line in reversed(file.read().splitlines()) if line.strip())


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
