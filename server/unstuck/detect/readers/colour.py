"""Names the colour of some rows: all that marks an error whose first row is off the screen."""

from __future__ import annotations

import colorsys

from pyte.graphics import FG_BG_256

from unstuck.terminal.view import ScreenView

ROWS = 3
_RED_HUES = (335, 12)
"""In degrees, through 0. Themes draw errors from pink to red, and Claude Code's orange is at 15."""


def colour_of(view: ScreenView, start: int, end: int) -> str:
    """`red`, `default` or `other`, by the words on the last rows that have any."""
    rows = [index for index in range(start, end) if _has_words(view.rows[index])][-ROWS:]
    names = {_name(span.fg) for row in rows for span in view.spans(row) if _has_words(span.text)}
    return names.pop() if len(names) == 1 else "other"


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _name(colour: str) -> str:
    if colour == "default":
        return colour
    rgb = bytes.fromhex(FG_BG_256[int(colour)] if colour.isdecimal() else colour.removeprefix("#"))
    hue, saturation, _ = colorsys.rgb_to_hsv(*rgb)
    is_red = saturation > 0.3 and not _RED_HUES[1] < hue * 360 < _RED_HUES[0]
    return "red" if is_red else "other"
