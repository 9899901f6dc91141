"""Compiles framed text into steps to run on a screen. It takes the place of pyte's parser.

Steps do not depend on the screen's state, so a line that a program draws again, as most lines
of a TUI are, is looked up and not parsed.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from functools import lru_cache
from inspect import Parameter, signature
from itertools import chain
from types import MappingProxyType
from typing import Any

import pyte

from unstuck.terminal import flood, queries
from unstuck.terminal.framing import CSI, ESCAPE, STRING
from unstuck.terminal.layout import REMEMBERED_LENGTH, SGR, pen_masks
from unstuck.terminal.screen import APPLICATION_KEYPAD, Screen

Step = tuple[Callable[..., None], tuple[Any, ...]]
"""A function, and its arguments after the screen."""

LARGEST_PARAMETER = 65_535
STATUS_LENGTH = 8192

_FLOOD_LINES = 32
_ERASE_UPWARD = "\x1b[2K\x1b[1A"
# SGR sequences and controls without effect stay in the text between these, for `draw`.
_TOKEN = re.compile(
    rf"([\x08-\x0f]|\x1b(?!\[[0-9:;]*+m)"
    rf"(?:\[2K\x1b\[1A(?:\x1b\[2K\x1b\[1A)*+|{CSI}|{STRING}|{ESCAPE}))"
)
_ONLY_SGR = re.compile(rf"(?:{SGR.pattern})++")
_CSI_PARTS = re.compile(r"\x1b\[([<=>?]?)([0-9:;]*)([ -/]*[@-~])")
_OSC_PARTS = re.compile(r"\x1b\]0*([0-9]{1,5});([^\x07\x1b]*)")


class Tables(pyte.Stream):
    """pyte's tables of control functions, with what it lacks or maps wrongly."""

    escape = pyte.Stream.escape | {"E": "next_line", "#8": "alignment_display"}
    csi = pyte.Stream.csi | {
        "I": "tab_forward",
        "S": "scroll_up",
        "T": "scroll_down",
        "Z": "tab_back",
        "`": "cursor_to_column",
        "b": "repeat",
        "e": "cursor_down_past_margin",
        "s": "save_cursor",
        "u": "restore_cursor",
        " q": "set_cursor_style",
        "!p": "soft_reset",
        "?J": "erase_in_display",
        "?K": "erase_in_line",
        "<u": "pop_keyboard_flags",
        "=u": "set_keyboard_flags",
        ">u": "push_keyboard_flags",
        ">m": "set_key_modifiers",
    }


def play(screen: Screen, text: str) -> None:
    """Run text that has only whole sequences on the screen."""
    lines = text.split("\r\n", _FLOOD_LINES)
    if len(lines) < _FLOOD_LINES:
        _play_lines(screen, lines)
        return
    _play_lines(screen, [lines[0], ""])
    end = text.rindex("\r\n")
    middle = iter(flood.skip_unseen(screen, text[len(lines[0]) + 2 : end]))
    for line in middle:
        left = flood.append(screen, chain([line], middle)) if flood.can_append(screen) else [line]
        _play_lines(screen, [*left, ""])
    _play_lines(screen, [text[end + 2 :]])


def _play_lines(screen: Screen, lines: list[str]) -> None:
    """Run `lines` with CR LF between them."""
    first = True
    for line in lines:
        if not first:
            screen.new_line()
        first = False
        steps = _compile_again(line) if len(line) <= REMEMBERED_LENGTH else _compile(line)
        for function, arguments in steps:
            function(screen, *arguments)


def _compile(text: str) -> list[Step]:
    steps: list[Step] = []
    for index, part in enumerate(_TOKEN.split(text)):
        if index & 1:
            if step := _step_again(part) if len(part) <= REMEMBERED_LENGTH else _step(part):
                steps.append(step)
        elif part[-1:] == "m" and _ONLY_SGR.fullmatch(part):
            steps.append((Screen.change_pen, pen_masks(part)))
        elif part:
            steps.append((Screen.draw, (part,)))
    return steps


def _step(token: str) -> Step | None:
    if token in _FIXED_STEPS:
        return _FIXED_STEPS[token]
    if token.startswith(_ERASE_UPWARD):
        return Screen.erase_lines_upward, (len(token) // len(_ERASE_UPWARD),)
    if match := _CSI_PARTS.fullmatch(token):
        return _csi_step(match[1] + match[3], match[2])
    if match := _OSC_PARTS.match(token):
        return _osc_step(int(match[1]), match[2])
    if token[1] in "()":
        return Screen.define_charset, (token[2:], token[1])
    if token.startswith("\x1bP$q"):
        return queries.setting, (token[4:-2],)
    if token.startswith("\x1bP+q"):
        return queries.capability, ()
    return None


_compile_again = lru_cache(maxsize=1024)(_compile)
_step_again = lru_cache(maxsize=2048)(_step)


def _csi_step(name: str, parameters: str) -> Step | None:
    if name not in _CSI_STEPS:
        return None
    function, arguments = _CSI_STEPS[name]
    groups = parameters.split(";") if parameters else []
    numbers = [min(int(group.partition(":")[0] or 0), LARGEST_PARAMETER) for group in groups]
    return function, (*arguments, *numbers)[: _most_arguments(function)]


def _osc_step(number: int, payload: str) -> Step | None:
    if number in (0, 2):
        return Screen.set_title, (payload,)
    if number == 4:
        return queries.palette_colours, (payload,)
    if number in (10, 11, 12):
        return queries.dynamic_colours, (number, payload)
    if number == 7501 and payload == "?":
        return queries.status_support, ()
    if number == 7501:
        return Screen.set_status, (_status_fields(payload[:STATUS_LENGTH]),)
    return None


def _status_fields(report: str) -> MappingProxyType[str, str]:
    pairs = (field.partition("=") for field in report.split(":"))
    fields = {key: value for key, separator, value in pairs if separator}
    if "msg" in fields:
        try:
            fields["msg"] = base64.b64decode(fields["msg"] + "==").decode(errors="replace")
        except ValueError:
            del fields["msg"]
    return MappingProxyType(fields)


@lru_cache
def _most_arguments(function: Callable[..., None]) -> int | None:
    """Terminals ignore parameters that a function has no use for."""
    kinds = [parameter.kind for parameter in signature(function).parameters.values()]
    return None if Parameter.VAR_POSITIONAL in kinds else len(kinds) - 1


def _set_private_modes(screen: Screen, *modes: int) -> None:
    screen.set_mode(*modes, private=True)


def _reset_private_modes(screen: Screen, *modes: int) -> None:
    screen.reset_mode(*modes, private=True)


def _methods(table: dict[str, str], prefix: str = "") -> dict[str, Step]:
    return {prefix + code: (getattr(Screen, name), ()) for code, name in table.items()}


_FIXED_STEPS: dict[str, Step] = {
    **_methods(Tables.basic),
    **_methods(Tables.escape, prefix="\x1b"),
    "\x1b=": (_set_private_modes, (APPLICATION_KEYPAD,)),
    "\x1b>": (_reset_private_modes, (APPLICATION_KEYPAD,)),
    "\x1b[?25h": (Screen.set_cursor_visible, (True,)),
    "\x1b[?25l": (Screen.set_cursor_visible, (False,)),
    "\x1b[?2026h": (Screen.set_in_frame, (True,)),
    "\x1b[?2026l": (Screen.set_in_frame, (False,)),
    "\x1bZ": (queries.device_attributes, ("",)),
}
_CSI_STEPS: dict[str, Step] = {
    **_methods(Tables.csi),
    "?h": (_set_private_modes, ()),
    "?l": (_reset_private_modes, ()),
    **{f"{prefix}c": (queries.device_attributes, (prefix,)) for prefix in ("", ">", "=")},
    **{f"{prefix}n": (queries.device_status, (prefix,)) for prefix in ("", "?")},
    **{f"{prefix}$p": (queries.mode_state, (prefix,)) for prefix in ("", "?")},
    ">q": (queries.version, ()),
    "?u": (queries.keyboard_flags, ()),
    "t": (queries.window, ()),
}
