"""How a cell is drawn, packed into one integer. Zero is the default style.

An integer needs no table of styles that could fill up, and any SGR sequence becomes two masks
that do not depend on the style before it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from unstuck.terminal.view import StyledSpan

BOLD, DIM, ITALIC, BLINK, INVERSE, HIDDEN, STRUCK, OVERLINED = (1 << bit for bit in range(8))
_UNDERLINE_AT = 8
_UNDERLINE = 7 << _UNDERLINE_AT
_FLAG_CODES = {
    1: BOLD,
    2: DIM,
    3: ITALIC,
    5: BLINK,
    7: INVERSE,
    8: HIDDEN,
    9: STRUCK,
    53: OVERLINED,
}

# A colour is its kind above a 24-bit value. Terminals draw `31` and `38;5;1` differently in bold.
_BASIC, _INDEXED, _RGB = (kind << 24 for kind in (1, 2, 3))
_VALUE = 0xFFFFFF
_COLOUR = _RGB | _VALUE
_FG_AT, _BG_AT, _UNDERLINE_COLOUR_AT = 11, 37, 63
_COLOUR_CODES = {38: _FG_AT, 48: _BG_AT, 58: _UNDERLINE_COLOUR_AT}

BACKGROUND = _COLOUR << _BG_AT
STYLE_BITS = 89
STYLE = (1 << STYLE_BITS) - 1

# SGR code: the bits that it clears, and the bits that it then sets.
_EFFECTS = {
    0: (STYLE, 0),
    **{code: (0, flag) for code, flag in _FLAG_CODES.items()},
    4: (_UNDERLINE, 1 << _UNDERLINE_AT),
    21: (_UNDERLINE, 2 << _UNDERLINE_AT),
    22: (BOLD | DIM, 0),
    23: (ITALIC, 0),
    24: (_UNDERLINE, 0),
    25: (BLINK, 0),
    27: (INVERSE, 0),
    28: (HIDDEN, 0),
    29: (STRUCK, 0),
    55: (OVERLINED, 0),
    **{code + 1: (_COLOUR << at, 0) for code, at in _COLOUR_CODES.items()},
    **{
        first + index % 8: (_COLOUR << at, (_BASIC | index) << at)
        for at, normal in ((_FG_AT, 30), (_BG_AT, 40))
        for index in range(16)
        for first in [normal if index < 8 else normal + 60]
    },
}
_NO_EFFECT = (0, 0)


@lru_cache(maxsize=2048)
def masks(parameters: str) -> tuple[int, int]:
    """What an SGR sequence does: a style becomes `style & keep | add`."""
    keep, add = STYLE, 0
    for cleared, added in _effects(parameters):
        keep &= ~cleared
        add = add & ~cleared | added
    return keep, add


@lru_cache(maxsize=256)
def sgr_parameters(style: int) -> str:
    """The parameters of an SGR sequence that selects `style` after any other."""
    codes = ["0", *(str(code) for code, flag in _FLAG_CODES.items() if style & flag)]
    if underline := (style & _UNDERLINE) >> _UNDERLINE_AT:
        codes.append("4" if underline == 1 else f"4:{underline}")
    for code, at in _COLOUR_CODES.items():
        if colour := style >> at & _COLOUR:
            codes.append(_colour_parameters(code, colour))
    return ";".join(codes)


def span(text: str, style: int) -> StyledSpan:
    return StyledSpan(
        text,
        fg=_colour_name(style >> _FG_AT & _COLOUR),
        bg=_colour_name(style >> _BG_AT & _COLOUR),
        bold=bool(style & BOLD),
        dim=bool(style & DIM),
        inverse=bool(style & INVERSE),
    )


def _effects(parameters: str) -> Iterator[tuple[int, int]]:
    groups = iter(parameters.split(";"))
    for group in groups:
        code, *details = (int(number or 0) for number in group.split(":"))
        if code in _COLOUR_CODES:
            following = (int(later.partition(":")[0] or 0) for later in groups)
            colour = _colour(_without_colour_space(details) if details else following)
            at = _COLOUR_CODES[code]
            yield (_COLOUR << at, colour << at) if colour else _NO_EFFECT
        elif code == 4 and details:
            yield _UNDERLINE, (details[0] if details[0] <= 5 else 1) << _UNDERLINE_AT
        else:
            yield _EFFECTS.get(code, _NO_EFFECT)


def _without_colour_space(details: list[int]) -> Iterator[int]:
    """`38:2::r:g:b` is the standard form, and `38:2:r:g:b` a common one."""
    return iter([2, *details[2:]] if details[0] == 2 and len(details) > 4 else details)


def _colour(numbers: Iterator[int]) -> int:
    kind = next(numbers, 0)
    if kind == 5:
        return _INDEXED | next(numbers, 0) & 0xFF
    if kind == 2:
        channels = bytes(number & 0xFF for number in islice(numbers, 3))
        return _RGB | int.from_bytes(channels.ljust(3, b"\0"))
    return 0


def _colour_parameters(code: int, colour: int) -> str:
    kind, value = colour & ~_VALUE, colour & _VALUE
    if kind == _BASIC:
        return str(code - 8 + value % 8 + (60 if value >= 8 else 0))
    if kind == _INDEXED:
        return f"{code};5;{value}"
    return "{};2;{};{};{}".format(code, *value.to_bytes(3))


def _colour_name(colour: int) -> str:
    if not colour:
        return "default"
    return f"#{colour & _VALUE:06x}" if colour >= _RGB else str(colour & _VALUE)
