"""Answers a program's terminal queries, and strips them so attached terminals don't answer too."""

from __future__ import annotations

import re

from pyte.graphics import FG_BG_256
from pyte.modes import DECOM

from unstuck import __version__
from unstuck.terminal.screen import ALTERNATE_SCREEN, ANSI_MODES, PRIVATE_MODES, Screen
from unstuck.terminal.style import sgr_parameters

_CSI, _DCS, _OSC, _ST = "\x1b[", "\x1bP", "\x1b]", "\x1b\\"

# Any query that some terminal answers. The text is framed, so every sequence in it is whole.
_QUERY = re.compile(
    r"""\x1b(?!\[[\d;:]*+[A-Pm])(?:                    # not a move or a style, for speed
        \[(?:
            [=>]?[\d;:]*+c                             # device attributes
          | \??[\d;:]*+n                               # status and cursor position
          | >[\d;:]*+q                                 # version
          | \?[\d;:]*+[umgS] | >[\d;:]*+\?m             # keyboard settings, graphics limits
          | \??[\d;:]*+(?:\$[puw]|\*y|"v|&u|\#[R|]|'\||x|,[uvx])  # modes and DEC reports
          | 0*(?:1[1345689]|2[01])(?:[;:][\d;:]*+)?t      # window and title
        )
      | Z
      | \](?:
            0*(?:7501|6[0-2]);[^\x07\x1b]*+           # status reports, permitted features
          | 0*(?:[45]|1\d|2[12]|5[02]|99|70\d|77[06]|5522);[^\x07\x1b]*?(?<=[;=])\?[^\x07\x1b]*+
          | 1337;(?:Report|Request|Capabilities)[^\x07\x1b]*+
          | 5522;[^\x07\x1b]*type=read[^\x07\x1b]*+
        )(?:\x07|\x1b\\)
      | P[\d;:]*+(?:[$+]q|\+Q|@kitty-)[^\x1b]*+\x1b\\  # settings, terminfo, resources
      | _G(?=[^;\x1b]*\b(?:a=q|[iI]=))(?![^;\x1b]*\bq=2)[^\x1b]*+\x1b\\  # images
    )""",
    re.VERBOSE | re.ASCII,
)
_ENQUIRY = "\x05"
# Any sequence but a whole one that is known only to draw.
_MORE_THAN_DRAWING = re.compile(
    rb"""\x1b(?!
        \[[\d;:]*+[A-MPSTXdfmr] | \[\?(?:25|2026)[hl] | \[\d?\ q | [78M] | \(B
      | \][028];[^\0-\x1f]*+(?:\x07|\x1b\\)
    )""",
    re.VERBOSE,
)
_EIGHT_BIT = re.compile(rb"\xc2(?![\xa0-\xbf])")

_DEVICE_ATTRIBUTES = {"": f"{_CSI}?1;2c", ">": f"{_CSI}>0;276;0c", "=": f"{_DCS}!|00000000{_ST}"}
# No printer, locked keys, an American keyboard, no locator.
_PRIVATE_STATUS = {15: "?13n", 25: "?21n", 26: "?27;1;0;0n", 53: "?53n"}
_COLOUR_SCHEME = 996
_CELL_WIDTH, _CELL_HEIGHT = 8, 16


def without_queries(text: str) -> str:
    """Remove every query from text that `Terminal.feed` returned."""
    return _QUERY.sub("", text).replace(_ENQUIRY, "")


def may_ask(output: bytes | bytearray) -> bool:
    """False only if no query is in `output` or begins there."""
    return bool(_MORE_THAN_DRAWING.search(output) or _EIGHT_BIT.search(output))


def device_attributes(screen: Screen, prefix: str, request: int = 0) -> None:
    if request == 0:
        screen.write_process_input(_DEVICE_ATTRIBUTES[prefix])


def device_status(screen: Screen, prefix: str, request: int = 0) -> None:
    if request == 6:
        top = screen.region()[0] if DECOM in screen.mode else 0
        row, column = screen.cursor.y - top + 1, min(screen.cursor.x + 1, screen.columns)
        screen.write_process_input(f"{_CSI}{prefix}{row};{column}R")
    elif not prefix:
        screen.report_device_status(request)
    elif request == _COLOUR_SCHEME:
        dark = _brightness(screen.background) < _brightness(screen.foreground)
        screen.write_process_input(f"{_CSI}?997;{1 if dark else 2}n")
    elif request in _PRIVATE_STATUS:
        screen.write_process_input(_CSI + _PRIVATE_STATUS[request])


def version(screen: Screen, request: int = 0) -> None:
    if request == 0:
        screen.write_process_input(f"{_DCS}>|unstuck({__version__}){_ST}")


def keyboard_flags(screen: Screen) -> None:
    if screen.kitty_keyboard:
        screen.write_process_input(f"{_CSI}?{screen.keyboard_flags[-1]}u")


def mode_state(screen: Screen, prefix: str, mode: int = 0) -> None:
    if prefix and mode in ALTERNATE_SCREEN:
        state = 1 if screen.main else 2
    elif mode in (PRIVATE_MODES if prefix else ANSI_MODES):
        state = 1 if (screen.is_set(mode) if prefix else mode in screen.mode) else 2
    else:
        state = 0
    screen.write_process_input(f"{_CSI}{prefix}{mode};{state}$y")


def window(screen: Screen, request: int = 0, which_title: int = 0) -> None:
    """Report sizes and keep the title stack. Reporting the title would let output type keys."""
    cells = f"{screen.lines};{screen.columns}"
    pixels = f"{screen.lines * _CELL_HEIGHT};{screen.columns * _CELL_WIDTH}"
    reports = {
        11: "1",
        13: "3;0;0",
        14: f"4;{pixels}",
        15: f"5;{pixels}",
        16: f"6;{_CELL_HEIGHT};{_CELL_WIDTH}",
        18: f"8;{cells}",
        19: f"9;{cells}",
    }
    if request in reports:
        screen.write_process_input(f"{_CSI}{reports[request]}t")
    elif request == 22 and which_title != 1:
        screen.push_title()
    elif request == 23 and which_title != 1:
        screen.pop_title()


def setting(screen: Screen, name: str) -> None:
    top, bottom = screen.region()
    value = {
        "m": sgr_parameters(screen.pen),
        "r": f"{top + 1};{bottom + 1}",
        " q": str(screen.cursor_style or 2),
        '"q': "0",
        '"p': "61;1",
    }.get(name)
    screen.write_process_input(f"{_DCS}1$r{value}{name}{_ST}" if value else f"{_DCS}0$r{_ST}")


def capability(screen: Screen) -> None:
    screen.write_process_input(f"{_DCS}0+r{_ST}")


def palette_colours(screen: Screen, request: str) -> None:
    fields = request.split(";")
    for index, value in zip(fields[::2], fields[1::2], strict=False):
        if value == "?" and re.fullmatch("[0-9]{1,3}", index) and int(index) < len(FG_BG_256):
            _report_colour(screen, f"4;{int(index)}", FG_BG_256[int(index)])


def dynamic_colours(screen: Screen, first: int, request: str) -> None:
    colours = {10: screen.foreground, 11: screen.background, 12: screen.foreground}
    for number, value in enumerate(request.split(";"), first):
        if value == "?" and number in colours:
            _report_colour(screen, str(number), colours[number][1:])


def status_support(screen: Screen) -> None:
    screen.write_process_input(f"{_OSC}7501;?{_ST}")


def _report_colour(screen: Screen, name: str, rgb: str) -> None:
    channels = "/".join(rgb[at : at + 2] * 2 for at in (0, 2, 4))
    screen.write_process_input(f"{_OSC}{name};rgb:{channels}{_ST}")


def _brightness(colour: str) -> int:
    red, green, blue = bytes.fromhex(colour[1:])
    return 3 * red + 6 * green + blue
