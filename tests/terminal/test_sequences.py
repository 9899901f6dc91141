"""What sequences do to a screen of 12 columns and 4 rows. `^` stands for ESC."""

import pytest

from tests.terminal.xterm import check_against_xterm
from unstuck.terminal import Terminal
from unstuck.terminal.view import StyledSpan

COLS, ROWS = 12, 4
FOUR = "1\r\n2\r\n3\r\n4"

# Name: output, and the rows that result, with `|` between them.
SCREENS = {
    "variation selector": ("⚠\ufe0f Allow? y/n", "⚠\ufe0f Allow? y/n"),
    "joiner": ("👩\u200d💻 ok", "👩\u200d💻 ok"),
    "zero-width space": ("a\u200bb", "a\u200bb"),
    "Thai vowel": ("กิน ok", "กิน ok"),
    "Devanagari vowels": ("किकु ok^[7Gx", "किकु okx"),
    "stray control": ("a\x01b\x00c\x7fd", "abcd"),
    "Latin mark": ("e\u0301^[3Gx", "e\u0301 x"),
    "skin tone": ("👍🏽^[6Gx", "👍🏽 x"),
    "flag": ("🇫🇷^[4Gx", "🇫🇷 x"),
    "wide": ("中文^[6Gx", "中文 x"),
    "left half overwritten": ("中文\rx", "x 文"),
    "right half overwritten": ("中文^[2Gx", " x文"),
    "left half deleted": ("中文\r^[P", " 文"),
    "left half erased": ("中文\r^[X", "  文"),
    "wide in the last column": ("^[12G中", "|中"),
    "wide pushed off the edge": ("^[11G中\r^[@", ""),
    "private status queries": ("a^[?6n^[?996nb", "ab"),
    "private SGR": ("a^[?4mb", "ab"),
    "restore modes": ("a^[?1049rb", "ab"),
    "extra parameters": ("\n\na^[1;2Ab", "| b|a"),
    "unknown erasures": ("a^[3K^[4Jb", "ab"),
    "non-ASCII in a CSI": ("a^[1²b", "ab"),
    "row in origin mode": ("^[?6h^[2da", "|a"),
    "kitty keyboard": ("a^[<u^[<1u^[=1;1u^[>1u^[?ub", "ab"),
    "soft reset": ("ab^[4h^[!p\rx", "xb"),
    "colon SGR": ("^[4:3ma^[38:2::255:0:0mb", "ab"),
    "DCS, APC, PM and SOS": ("a^Pzz^\\^_zz^\\\x9ezz^\\^Xzz^\\b", "ab"),
    "ESC in a CSI": ("a^[3^[0mb", "ab"),
    "CAN in a CSI": ("a^[3\x18b", "ab"),
    "line feed in a CSI": ("a^[2\nCb", "a|   b"),
    "interrupted OSC": ("^]0;t^[1ma", "a"),
    "8-bit CSI": ("a\x9b2Cb", "a  b"),
    "alternate screen": ("main^[?1049halt", "    alt"),
    "back from it": ("main^[?1049halt^[?1049l!", "main!"),
    "scroll up": (FOUR + "^[2S", "3|4"),
    "scroll down": (FOUR + "^[T", "|1|2|3"),
    "repeat": ("a^[3b中^[b", "aaaa中中"),
    "CSI s and u": ("a^[s\r\nb^[uc", "ac|b"),
    "tab back": ("^[11G^[Za", "        a"),
    "tab forward": ("^[2Ia", "           a"),
    "column": ("^[3`a", "  a"),
    "erase scrollback": ("a^[3J", "a"),
    "restore twice": ("a^7\r\n^8b^8c", "ac"),
    "save twice": ("^7a^7^8^8b", "ab"),
    "restore outside margins": ("^[4;1H^7^[1;2r^8a", "|||a"),
    "next line": ("a^Eb", "a|b"),
    "line drawing": ("^(0lqk^(Bq", "┌─┐q"),
    "shift out": ("^)0\x0eq\x0fq", "─q"),
    "delete line above unwritten rows": ("a^[M", ""),
    "insert line": (FOUR + "^[2H^[L", "1||2|3"),
    "132 columns": ("a^[?3hb", "ab"),
    "harmless": ("a^[>0q^[?25$p^[?2026h^[2 q^]8;;u\x07b^]8;;\x07^]9;4;3\x07", "ab"),
    "other OSCs": ("^]10;red\x07^]11;?\x07^]133;A\x07^]22;hand\x07a", "a"),
    "pending wrap": ("abcdefghijkl\r\nx", "abcdefghijkl|x"),
    "moving ends a pending wrap": ("abcdefghijkl^[Bx", "abcdefghijkl|           x"),
    "no autowrap": ("^[?7labcdefghijklmn", "abcdefghijkn"),
    "insert mode": ("abc\r^[4hx", "xabc"),
    "scroll within margins": (FOUR + "^[2;3r^[3H\nx", "1|3|x|4"),
    "reverse index within margins": (FOUR + "^[2;3r^[2H^M", "1||2|4"),
    "up from above the margins": ("^[3;4r^[2H^[Aa", "a"),
    "wrap below the margins": ("^[1;2r^[3;12Hab\r\n", "||           a|b"),
    "erase upward": (FOUR + "^[2K^[1A" * 2, "1|2"),
    "erase upward past the top": (FOUR + "^[2K^[1A" * 9, ""),
    "erase above": (FOUR + "^[2H^[1J", "||3|4"),
    "scroll down with a background": ("a^[41m^[T", "|a"),
    "huge count": ("a^[99999999999999999999Cb", "a          b"),
    "full reset": ("a^[?1049h^[1;2r^cb", "b"),
}

STYLES = {
    "^[>4;2m": {},
    "^[58;2;1;2;7m": {},
    "^[58:5:1;2m": {"dim": True},
    "^[1;2m^[22m": {},
    "^[1;7m": {"bold": True, "inverse": True},
    "^[31;104m": {"fg": "1", "bg": "12"},
    "^[38;5;244;48;2;1;2;255m": {"fg": "244", "bg": "#0102ff"},
    "^[38:2::255:0:0m": {"fg": "#ff0000"},
    "^[38;2;0;0;0m": {"fg": "#000000"},
    "^[31;1m^[m": {},
    "^[31;42;39m": {"bg": "2"},
    "^[31m^7^[0m^8": {"fg": "1"},
}

TITLES = {
    "^]0;one\x07": "one",
    "^]2;a;b^\\": "a;b",
    "^]0;one\x07^]22;hand\x07^]21337;x\x07^]1;icon\x07": "one",
    "^]0;cut^[m": "cut",
    "^]0;cancelled\x18": "",
    "^]0;a\r\nb\x7fc\x07": "abc",
    "^]0;a\x7fb\x07": "ab",
    "^]0;one\x07^[22;0t^]0;two\x07^[23;0t": "one",
}


def view_after(output, piece_length):
    terminal, text = Terminal(COLS, ROWS), output.replace("^", "\x1b")
    for start in range(0, len(text), piece_length):
        terminal.feed(text[start : start + piece_length])
    return terminal.view()


in_any_pieces = pytest.mark.parametrize("piece_length", [1, 1000])


@in_any_pieces
@pytest.mark.parametrize(("output", "rows"), SCREENS.values(), ids=SCREENS)
def test_screen(output, rows, piece_length):
    view = view_after(output, piece_length)
    assert ("|".join(view.rows).rstrip("|"), view.cols) == (rows, COLS)


@in_any_pieces
@pytest.mark.parametrize(("output", "style"), STYLES.items())
def test_style(output, style, piece_length):
    assert view_after(output + "a", piece_length).spans(0) == [StyledSpan("a", **style)]


@in_any_pieces
@pytest.mark.parametrize(("output", "title"), TITLES.items())
def test_title(output, title, piece_length):
    assert view_after(output, piece_length).title == title


@pytest.mark.live
@pytest.mark.parametrize("output", [*(case[0] for case in SCREENS.values()), *STYLES])
def test_xterm_agrees(xterm, output):
    check_against_xterm(xterm, COLS, ROWS, [output.replace("^", "\x1b"), "a"])
