"""Tells a yes from a no in what a person types at a prompt."""

from __future__ import annotations

import regex

from unstuck.detect.reading import Dialog
from unstuck.shapes import OptionKind

_CANCEL_KEYS = regex.compile(r"\x1b+|\x03")
"""Esc or Ctrl+C."""
_NO = regex.compile(r"(?i)\s*no?\s*")


def cancels(keys: str) -> bool:
    return _CANCEL_KEYS.fullmatch(keys) is not None


def refuses(keys: str, typed: str, dialog: Dialog) -> bool:
    """`typed` is all that was typed at the prompt, with these keys at its end."""
    if cancels(keys) or (dialog.on_a_line and _NO.fullmatch(typed)):
        return True
    rejections = (each.keys for each in dialog.choices if each.kind is OptionKind.REJECT)
    return (keys.removesuffix("\r"),) in (dialog.deny, *rejections)


def completes_an_answer(keys: str, dialog: Dialog) -> bool:
    own = (dialog.approve, *(choice.keys for choice in dialog.choices))
    return keys.endswith(("\r", "\n")) or (keys,) in own or (dialog.on_a_line and keys in "yY")
