"""Cuts output into whole, well-formed escape sequences, however it was split into reads.

Everything after this step, attached terminals included, sees only 7-bit sequences that are
complete, bounded and free of control characters. Terminals disagree about any other kind.
"""

from __future__ import annotations

import re

STRING_LENGTH = 65_536
"""The longest OSC, DCS or APC payload, in characters."""
PARAMETERS_LENGTH = 256
"""The longest parameter list of any other sequence."""

# A sequence that is cut to these lengths is still too long, and so is dropped when it ends.
_LONGEST_HELD_STRING = STRING_LENGTH + 16
_LONGEST_HELD_CSI = PARAMETERS_LENGTH + 16

# Patterns for what follows an ESC.
CSI = rf"\[[0-?]{{0,{PARAMETERS_LENGTH}}}+[ -/]{{0,4}}+[@-~]"
_PAYLOAD = rf"[^\0-\x1f\x7f]{{0,{STRING_LENGTH}}}+"
STRING = rf"\]{_PAYLOAD}(?:\x07|\x1b\\)|[PX^_]{_PAYLOAD}\x1b\\"
ESCAPE = r"[ -/]{1,4}+[0-~]|[0-OQ-WYZ\\`-~]"

_WELL_FORMED = re.compile(rf"\x1b(?:{CSI}|{STRING}|{ESCAPE})")
_INERT = r"\0-\x17\x19\x1c-\x1f\x7f"  # Controls that don't end a sequence.
_IRREGULAR = re.compile(
    rf"""\x1b(?!{CSI}|{STRING}|{ESCAPE})(?P<early>[{_INERT}]*+)(?:
        (?P<string>\][^\x07\x18\x1a\x1b]*+|[PX^_][^\x18\x1a\x1b]*+)
        (?P<terminator>[\x07\x18\x1a]|\x1b\\|\x1b\Z)?
      | (?P<body>\[[{_INERT}\ -?]*+|[{_INERT}\ -/]*+)(?P<final>[^\x1b])?
    )""",
    re.VERBOSE,
)
_CONTROL = re.compile(r"[\0-\x1f\x7f]")
_C1 = re.compile("[\x80-\x9f]")
# The 8-bit controls that mean something. The others only cancel a sequence, as CAN does.
_SEVEN_BIT = {chr(ord(final) + 0x40): "\x1b" + final for final in "DEHPX[\\]^_"}


class Framer:
    def __init__(self) -> None:
        self._held = ""

    @property
    def unfinished(self) -> str:
        return self._held

    def take(self, text: str) -> str:
        """Return what is complete, and hold back an unfinished sequence at the end."""
        # In UTF-8 each C1 control starts with this byte, and looking for it is far quicker.
        if not text.isascii() and b"\xc2" in text.encode(errors="ignore"):
            text = _C1.sub(_seven_bit, text)
        if len(self._held) > _LONGEST_HELD_CSI and not _CONTROL.search(self._held[-1] + text):
            # A long string goes on. Reading it again with every piece would take quadratic time.
            self._held += text[: _LONGEST_HELD_STRING - len(self._held)]
            return ""
        text, self._held = self._held + text, ""
        return _IRREGULAR.sub(self._repair, text)

    def _repair(self, match: re.Match[str]) -> str:
        at_end = match.end() == len(match.string)
        if match["string"]:
            return match["early"] + self._string(match["string"], match["terminator"], at_end)
        # A control character in the middle of a sequence acts at once.
        controls = match["early"] + "".join(_CONTROL.findall(match["body"]))
        sequence = "\x1b" + _CONTROL.sub("", match["body"])
        if at_end and not match["final"]:
            self._held = sequence[:_LONGEST_HELD_CSI]
            return controls
        return controls + _if_well_formed(sequence + (match["final"] or ""))

    def _string(self, string: str, terminator: str | None, at_end: bool) -> str:
        sequence = ("\x1b" + _CONTROL.sub("", string))[:_LONGEST_HELD_STRING]
        if at_end and terminator in (None, "\x1b"):
            self._held = sequence + (terminator or "")
            return ""
        # Another escape sequence ends a string as well as its own terminator does.
        return _if_well_formed(sequence + (terminator or "\x1b\\"))


def _if_well_formed(sequence: str) -> str:
    return sequence if _WELL_FORMED.fullmatch(sequence) else ""


def _seven_bit(match: re.Match[str]) -> str:
    return _SEVEN_BIT.get(match[0], "\x18")
