"""Turns a run of text and SGR sequences into cells."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from wcwidth import wcwidth

from unstuck.terminal.row import FILLER, Row, add_marks
from unstuck.terminal.style import STYLE, masks

SGR = re.compile(r"\x1b\[([0-9:;]*)m")
REMEMBERED_LENGTH = 1024
"""Longer text is not cached, which bounds the caches in bytes as well as in entries."""

# Ranges that are known to be one column wide: Latin, Greek, Cyrillic, punctuation, arrows,
# mathematics, box drawing and braille. Anything else is looked up.
_UNUSUAL = re.compile(
    "[^ -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u22ff\u2500-\u25fc"
    "\u2800-\u28ff\ufffd]"
)
_MARK = "\1"  # Stands for a character that joins the one before it.
_IGNORED = frozenset(map(chr, [*range(0x20), 0x7F, 0xAD]))
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)
_SKIN_TONES = range(0x1F3FB, 0x1F400)


def lay_out(text: str, pen: int, charset: str = "") -> tuple[str, Row, int]:
    """Return the marks that belong to the cell before, the cells, and the pen afterwards.

    The row is as long as the text needs. `charset` is a translation table, or empty for ASCII.
    """
    leading_marks = cells = ""
    attributes: list[int] = []
    for index, part in enumerate(SGR.split(text)):
        if index & 1:
            keep, add = masks(part)
            pen = pen & keep | add
        elif part:
            if charset:
                part = part.translate(charset)
            shaped = "".join(map(_cells, part)) if _UNUSUAL.search(part) else part
            if _MARK not in shaped:
                cells += shaped
                attributes += [pen] * len(shaped)
                continue
            for character in part:
                if (shaped := _cells(character)) != _MARK:
                    cells += shaped
                    attributes += [pen] * len(shaped)
                elif cells:
                    base = -2 if cells[-1] == FILLER else -1
                    attributes[base] = add_marks(attributes[base], character)
                else:
                    leading_marks += character
    return leading_marks, Row(cells, tuple(attributes) if any(attributes) else ()), pen


lay_out_again = lru_cache(maxsize=1024)(lay_out)


def pen_masks(text: str) -> tuple[int, int]:
    """What the SGR sequences in `text` do together, as a pair of masks like those of `masks`."""
    keep, add = STYLE, 0
    # Of equal sequences only the last one counts.
    latest_first = dict.fromkeys(reversed(SGR.findall(text)))
    for then_keep, then_add in map(masks, reversed(latest_first)):
        keep, add = keep & then_keep, add & then_keep | then_add
    return keep, add


def is_narrow(text: str) -> bool:
    """Whether each character surely takes one column, so that the text is its own cells."""
    return not _UNUSUAL.search(text)


def cells_of(text: str) -> str:
    return text if is_narrow(text) else "".join(map(_cells, text)).replace(_MARK, "")


@lru_cache(maxsize=8192)
def _cells(character: str) -> str:
    """Like xterm.js, this measures code points and not graphemes."""
    if character in _IGNORED:
        return ""
    if ord(character) in _REGIONAL_INDICATORS or unicodedata.category(character) == "Mc":
        return character
    width = 2 if ord(character) in _SKIN_TONES else wcwidth(character)
    return character + FILLER * (width - 1) if width > 0 else _MARK
