"""Turns a run of text and SGR sequences into cells."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from wcwidth import wcwidth

from unstuck.terminal.row import FILLER, Row, add_marks
from unstuck.terminal.style import masks

SGR = re.compile(r"\x1b\[([0-9:;]*)m")
REMEMBERED_LENGTH = 1024
"""Longer text is not cached, which bounds the caches in bytes as well as in entries."""

# Ranges that are known to be one column wide: Latin, Greek, Cyrillic, punctuation, arrows,
# mathematics, box drawing and braille. Anything else is looked up.
_UNUSUAL = re.compile(
    "([^ -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u22ff\u2500-\u25fc"
    "\u2800-\u28ff\ufffd])"
)
_IGNORED = frozenset(map(chr, [*range(0x20), 0x7F, 0xAD]))
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)
_SKIN_TONES = range(0x1F3FB, 0x1F400)


def lay_out(text: str, pen: int, charset: str = "") -> tuple[str, Row, int]:
    """Return the marks that belong to the cell before, the cells, and the pen afterwards.

    The row is as long as the text needs. `charset` is a translation table, or empty for ASCII.
    """
    parts = SGR.split(text)
    leading_marks = cells = ""
    attributes: list[int] = []
    for index, part in enumerate(parts):
        if index & 1:
            keep, add = masks(part)
            pen = pen & keep | add
        elif part:
            if charset:
                part = part.translate(charset)
            if _UNUSUAL.search(part):
                marks, part = _measured(part, pen, cells, attributes)
                leading_marks += marks
            else:
                attributes += [pen] * len(part)
            cells += part
    return leading_marks, Row(cells, tuple(attributes) if any(attributes) else ()), pen


lay_out_again = lru_cache(maxsize=1024)(lay_out)


def is_narrow(text: str) -> bool:
    """Whether each character surely takes one column."""
    return not _UNUSUAL.search(text)


@lru_cache(maxsize=8192)
def width(character: str) -> int:
    """Columns taken. Like xterm.js, this counts by code point and not by grapheme."""
    if ord(character) in _REGIONAL_INDICATORS or unicodedata.category(character) == "Mc":
        return 1
    return 2 if ord(character) in _SKIN_TONES else max(wcwidth(character), 0)


def _measured(text: str, pen: int, before: str, attributes: list[int]) -> tuple[str, str]:
    """Extend `attributes` for `text`; return the marks that found no cell, and the new cells."""
    homeless = cells = ""
    for index, piece in enumerate(_UNUSUAL.split(text)):
        if index & 1:
            if piece in _IGNORED:
                continue
            columns = width(piece)
            if columns == 2:
                piece += FILLER
            elif columns == 0:
                if attributes:
                    base = -2 if (cells or before)[-1] == FILLER else -1
                    attributes[base] = add_marks(attributes[base], piece)
                else:
                    homeless += piece
                continue
        cells += piece
        attributes += [pen] * len(piece)
    return homeless, cells
