"""Bits of output to build random sessions from."""

_COUNTS = ("", "1", "2", "5", "99")
_STYLES = ("", "0", "1", "2", "7", "22", "31", "42", "49", "95", "38;5;200", "48;2;1;2;3", "4:3")

ASCII = ["a", "def ", "ghijklm", "nopqrstuvwxyz", "  "]
TEXT = [*ASCII, "中", "文字", "e\u0301", "😀", "⚠\ufe0f"]
STYLES = [f"\x1b[{style}m" for style in _STYLES]
CONTROLS = ["\r\n", "\r", "\n", "\b", "\t", "\x1bD", "\x1bE", "\x1bM", "\x1bH", "\x1b[2K\x1b[1A"]
EDITS = [f"\x1b[{count}{final}" for count in _COUNTS for final in "@ABCDEFGIKLMPSTXZ`ade"]
PLACES = [f"\x1b[{y};{x}{final}" for y in _COUNTS[:3] for x in _COUNTS[2:] for final in "Hr"]
MODES = [f"\x1b[{mode}{final}" for mode in ("?1", "?7", "?25", "4", "20") for final in "hl"]
CLEARS = ["\x1b[J", "\x1b[2J", "\x1b[3J"]
_EDITING = [STYLES, CONTROLS, EDITS, EDITS, PLACES, CLEARS]
# Wide characters are kept apart from insert mode and no-wrap mode, where terminals differ.
SHARED_WITH_XTERM = ([*_EDITING, TEXT, TEXT, TEXT], [*_EDITING, ASCII, ASCII, ASCII, MODES])

# xterm.js differs on purpose, or has a fault, for some mixes of these.
STATE = [
    *("\x1b[?6h", "\x1b[?6l"),
    *("\x1b7", "\x1b8", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?47h", "\x1b(0", "\x1b)0", "\x0e"),
    *("\x1b[!p", "\x1bc", "\x1b#8", "\x1b[3g", "\x1b[3b", "\x1b[1J", "\x1b[>1u", "\x1b[<u"),
]
FRAGMENTS = [
    *"\x1b\x1b\x1b[]P_\\;:?>$ 016cnmq\x00\x05\x07\x18\x7f\x9b\x9c\x9d\u0301\u200d\ufe0f²",
    *("\x1b[", "\x1b]0;", "\x1b\\", "\x1b[6n", "\x1b[c", "\x1b]11;?\x07"),
]
ALL = [*_EDITING, TEXT, TEXT, TEXT, MODES, STATE, FRAGMENTS, FRAGMENTS]
LOG = [TEXT, TEXT, STYLES, ["\r\n"], ["\r\n"], ["\r\n", "\r\r\n", "\t", "\x1b[K", "\u0301"]]


def choose(chance, kinds, count):
    return [chance.choice(chance.choice(kinds)) for _ in range(count)]
