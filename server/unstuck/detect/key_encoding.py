"""Reads keys in the kitty keyboard protocol as the plain bytes that they stand for."""

from __future__ import annotations

import regex

_KEY = regex.compile(
    r"\x1b\[(?P<code>\d{0,6})(?::[\d:]*)?"
    r"(?:;(?P<modifiers>\d{0,3})(?::(?P<event>\d))?(?:;[\d:]*)?)?(?P<final>[u~A-FHPQS])"
)
_RELEASE = "3"
_SHIFT, _CTRL, _LOCKS = 1, 4, 64 | 128
_LONE_MODIFIERS = {*range(57358, 57361), *range(57441, 57455)}
_KEYPAD = {
    **{57399 + digit: str(digit) for digit in range(10)},
    57414: "\r",
    **{57417 + index: f"\x1b[{final}" for index, final in enumerate("DCAB")},
}


def as_plain_keys(data: str) -> str:
    """Releases and lone modifiers go. A key with no plain form, such as Shift+Enter, stays."""
    return _KEY.sub(_plain, data)


def _plain(key: regex.Match[str]) -> str:
    code, final = int(key["code"] or 1), key["final"]
    held = (int(key["modifiers"] or 1) - 1) & ~_LOCKS
    if key["event"] == _RELEASE or code in _LONE_MODIFIERS:
        return ""
    if final != "u":
        return f"\x1b[{code};{held + 1}{final}" if key["event"] else key[0]
    char = chr(code) if code < 128 else _KEYPAD.get(code, "")
    if char and not held:
        return char
    if char.isalpha() and held == _CTRL:
        return chr(code & 0x1F)
    if char.isalpha() and held == _SHIFT:
        return char.upper()
    return "\x1b[Z" if (char, held) == ("\t", _SHIFT) else key[0]
