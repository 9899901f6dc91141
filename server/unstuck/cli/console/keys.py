"""Splits what a terminal sends into keys, and names them whichever encoding an agent asked for."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from unstuck.cli.console import queries

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_KEY = re.compile(
    rf"(?s){queries.REPLY.pattern}|\x1b\[M...|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\x1b[^\x1b]|."
)
_UNFINISHED = re.compile(r"(?s)\x1b(?:\[M.{0,2}|\[[0-?]{0,64}|O|\](?:1[^\x07\x1b]{0,64}\x1b?)?)?\Z")
_MOUSE_OR_FOCUS = re.compile(r"\x1b\[(?:[IOM]|<|\d+;\d+;\d+M)")
_XTERM = re.compile(r"\x1b\[27;(?P<modifiers>\d{1,3});(?P<code>\d{1,6})~")
_KITTY = re.compile(
    r"\x1b\[(?P<code>\d{1,6})(?::\d*(?::(?P<base>\d{1,6}))?)?"
    r"(?:;(?P<modifiers>\d{0,3})(?::\d)?(?:;[\d:]*)?)?u"
)
_REPEAT_OR_RELEASE = re.compile(r"(\x1b\[[\d:]*;\d*):([123])((?:;[\d:]*)?[~A-Za-z])")
_KITTY_MODIFIER_KEYS = range(57441, 57455)
_SHIFT, _ALT, _CTRL, _LOCKS = 1, 2, 4, 64 | 128

_PLAIN_NAMES = {"\r": "enter", "\t": "tab", "\x1b": "esc", "\x7f": "backspace", " ": "space"}
_SEQUENCE_NAMES = {
    **{f"\x1b{lead}A": "up" for lead in "[O"},
    **{f"\x1b{lead}B": "down" for lead in "[O"},
    **{f"\x1bO{final}": f"f{n}" for n, final in enumerate("PQRS", 1)},
    **{f"\x1b[{final}": f"f{n}" for n, final in enumerate(("P", "Q", "13~", "S"), 1)},
    **{f"\x1b[{code}~": f"f{n}" for n, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), 5)},
}


class Key(NamedTuple):
    text: str
    """Exactly what the terminal sent."""
    name: str = ""
    """The key's name, such as `a`, `A`, `ctrl+e` or `f5`. Empty for a paste or an unnamed key."""
    pressed: bool = True
    """False for a repeat, a release, a lone modifier, the mouse and a change of focus."""


class KeyReader:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._buffer = ""
        self._in_paste = False
        self.replies: list[str] = []
        """The terminal's answers to our own queries. They are not keys, however late they come."""
        self.open_queries = 0

    @property
    def is_ambiguous(self) -> bool:
        """Whether the input ends in either the Esc key or a sequence's start. A pause tells."""
        return bool(self._buffer) and not self._in_paste

    def feed(self, data: bytes) -> list[Key]:
        text, self._buffer = self._buffer + self._decoder.decode(data), ""
        return list(self._split(text))

    def after_pause(self) -> list[Key]:
        if not self.is_ambiguous:
            return []
        text, self._buffer = self._buffer, ""
        return [_key(text)]

    def _split(self, text: str) -> Iterator[Key]:
        at = 0
        while at < len(text):
            if self._in_paste:
                end = self._end_of_pasted(text, at)
                yield Key(text[at:end])
                at = end + len(self._buffer)
            elif _UNFINISHED.match(text, at):
                self._buffer = text[at:]
                return
            else:
                found = _KEY.match(text, at)
                assert found
                self._in_paste = found[0] == _PASTE_START
                # Shift+F3 looks like a reply, so look for replies only while a query is open.
                if self.open_queries and queries.REPLY.fullmatch(found[0]):
                    self.replies.append(found[0])
                    self.open_queries -= bool(queries.LAST_REPLY.match(found[0]))
                else:
                    yield _key(found[0])
                at = found.end()

    def _end_of_pasted(self, text: str, at: int) -> int:
        end = text.find(_PASTE_END, at)
        if end >= 0:
            self._in_paste = False
            return end + len(_PASTE_END)
        last_escape = text.rfind("\x1b", at)
        if last_escape >= 0 and _PASTE_END.startswith(text[last_escape:]):
            self._buffer = text[last_escape:]
        return len(text) - len(self._buffer)


def _key(text: str) -> Key:
    if _MOUSE_OR_FOCUS.match(text):
        return Key(text, pressed=False)
    plain, pressed = text, True
    if event := _REPEAT_OR_RELEASE.fullmatch(text):
        plain, pressed = event[1] + event[3], event[2] == "1"
    if encoded := _KITTY.fullmatch(plain) or _XTERM.fullmatch(plain):
        code, base = int(encoded["code"]), encoded.groupdict().get("base")
        # On a Cyrillic layout, say, Ctrl+E is named by the same physical key on a Latin one.
        name = _modified(int(base) if base and code > 127 else code, encoded["modifiers"])
        return Key(text, name, pressed and code not in _KITTY_MODIFIER_KEYS)
    unmodified = re.sub(r"(?<=\[)1;1(?=[A-Z])|;1(?=~)", "", plain)
    return Key(text, _SEQUENCE_NAMES.get(unmodified) or _legacy_name(plain), pressed)


def _modified(code: int, modifiers: str | None) -> str:
    held = (int(modifiers or 1) - 1) & ~_LOCKS
    if held == _SHIFT and chr(code).isalpha():
        return chr(code).upper()
    lead = {0: "", _ALT: "alt+", _CTRL: "ctrl+"}.get(held)
    return "" if lead is None else lead + _PLAIN_NAMES.get(chr(code), chr(code))


def _legacy_name(text: str) -> str:
    if len(text) == 2:
        return f"alt+{_legacy_name(text[1])}"
    if len(text) > 2:
        return ""
    if text in _PLAIN_NAMES or text > " ":
        return _PLAIN_NAMES.get(text, text)
    return "ctrl+space" if text == "\0" else f"ctrl+{chr(ord(text) + 64).lower()}"
