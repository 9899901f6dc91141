"""What `Terminal` promises its callers: feeding, views, resizing, repaints and limits."""

import tracemalloc

import pytest

from unstuck.terminal import Terminal
from unstuck.terminal.framing import PARAMETERS_LENGTH, STRING_LENGTH
from unstuck.terminal.row import MARKS_PER_CELL
from unstuck.terminal.screen import REPLIES_LENGTH
from unstuck.terminal.view import StyledSpan


def terminal_after(output, cols=10, rows=4, scrollback=500):
    terminal = Terminal(cols, rows, scrollback)
    terminal.feed(output)
    return terminal


def test_feed_returns_only_whole_sequences():
    pieces = ["a\x1b[3", "1mb\x1b]0;t", "\x1b", "\\c"]
    returned = list(map(Terminal(10, 4).feed, pieces))
    assert returned == ["a", "\x1b[31mb", "", "\x1b]0;t\x1b\\c"]


def test_the_view_is_the_same_object_until_something_changes():
    terminal = terminal_after("one\r\ntwo")
    view = terminal.view()
    terminal.feed("\x1b[?2026h\r\x1b[2Ktwo\x1b[31m\x1b[c\x1b[?2026l")
    assert terminal.view() is view
    terminal.feed("!")
    assert terminal.view().rows[:2] == ("one", "two!")
    assert terminal.view().rows[0] is view.rows[0]


@pytest.mark.parametrize(
    ("output", "field", "value"),
    [
        ("\x1b[3H", "cursor_row", 2),
        ("中e\u0301\x1b[2C", "cursor_index", 5),
        ("\x1b[?25l", "cursor_visible", False),
        ("x" * 21, "wrapped", {0, 1}),
        ("\n" * 9, "scrolled", 6),
        ("\x1b]0;t\x07", "title", "t"),
        ("\x1b[?1049h", "alternate_screen", True),
        ("\x1b[?2004h", "bracketed_paste", True),
        ("\x1b[?1h", "application_cursor_keys", True),
        ("\x1b[?2026h", "in_frame", True),
        ("\x1b]7501;state=error:msg=w6k6IHg\x07", "status", {"state": "error", "msg": "é: x"}),
        ("\x1b]7501;state=error:msg=é\x07", "status", {"state": "error"}),
    ],
)
def test_a_change_shows_in_the_next_view(output, field, value):
    terminal = Terminal(10, 4)
    before = terminal.view()
    terminal.feed(output)
    assert getattr(terminal.view(), field) == value != getattr(before, field)


def test_a_view_keeps_its_own_spans():
    terminal = terminal_after("a\x1b[2m中\x1b[m")
    view = terminal.view()
    terminal.feed("\ra中")
    assert view.spans(0) == [StyledSpan("a"), StyledSpan("中", dim=True)]
    assert terminal.view().spans(0) == [StyledSpan("a中")]


@pytest.mark.parametrize(
    ("output", "size", "rows", "cursor_row"),
    [
        ("a\r\nb", (10, 2), "a|b", 1),
        ("a\r\nb\r\nc\r\nd", (10, 2), "c|d", 1),
        ("a\r\nb\r\nc\r\nd\r\ne", (10, 6), "a|b|c|d|e|", 4),
        ("abcdefgh\r\n", (5, 4), "abcde|fgh||", 2),
        ("abcdefghijkl\r\n", (20, 4), "abcdefghijkl|||", 1),
        ("abcdefghi中\r\n", (20, 4), "abcdefghi中|||", 1),
        ("abcd中\r\n", (5, 4), "abcd|中||", 2),
        ("abcdefgh", (5, 4), "abcde|||", 0),
        ("\x1b[?1049habcd中\r\n", (5, 4), "abcd|||", 1),
    ],
)
def test_resize(output, size, rows, cursor_row):
    terminal = terminal_after(output)
    terminal.resize(*size)
    view = terminal.view()
    assert (terminal.cols, terminal.rows) == size
    assert ("|".join(view.rows), view.cursor_row) == (rows, cursor_row)


def test_the_main_screen_is_resized_behind_the_alternate_one():
    terminal = terminal_after("abcdefgh\r\n\x1b[?1049h")
    terminal.resize(5, 3)
    terminal.feed("\x1b[?1049lx")
    assert terminal.view().rows == ("abcde", "fgh", "x")


STATES = [
    "\x1b[?1002;1006;1004;2004;1h\x1b=\x1b[?25l\x1b[5 q\x1b]0;title\x07",
    "\x1b[>1u\x1b[>4;2m\x1b[?1049h\x1b[>7u\x1b[>5u",
    "main\x1b[1;3;4:3;58;5;9m\x1b[?1049halt",
    "\x1b[2;3r\x1b[?6h\x1b[2;4H\x1b[4h\x1b[?7l",
    "\x1b[41m\x1b[K\x1b[m12345678中",
    "\x1b[3;3H\x1b[32m\x1b(0\x1b7\x1b[H\x1b[m\x1b[3g\x1b[5G\x1bH",
    "scrolled\r\n" * 9 + "wrapped, and wrapped again",
]
# Shows what no view does: saved cursor, margins, tab stops, pen, the main screen, pending wrap.
PROBE = "q\tq\n\n\nq\x1b8q\x1b[?1049lq"


@pytest.mark.parametrize("earlier", [*STATES, "\x1b]0;cut off"])
@pytest.mark.parametrize("state", ["", *STATES])
def test_a_repaint_replaces_any_earlier_state(state, earlier):
    source, target = terminal_after(state), terminal_after(earlier)
    target.feed(source.repaint())
    assert target.repaint() == source.repaint()
    source.feed(PROBE)
    target.feed(PROBE)
    assert target.view().rows == source.view().rows


def test_a_repaint_passes_on_the_keyboard_settings_of_each_screen():
    main, alternate = terminal_after(STATES[1] + "\x1b[<u").repaint().split("\x1b[?1049h")
    assert "\x1b[>1u" in main
    assert "\x1b[>7u" in alternate
    assert "\x1b[>5u" not in alternate
    assert "\x1b[>4;2m" in alternate


def test_a_repaint_has_bounded_scrollback_and_no_full_reset():
    repaint = terminal_after("".join(f"<{n}>\r\n" for n in range(100)), scrollback=5).repaint()
    assert [n for n in range(100) if f"<{n}>" in repaint] == list(range(92, 100))
    assert "\x1bc" not in repaint


def test_erasing_the_scrollback_keeps_the_screen():
    assert terminal_after("old\r\n" * 3 + "new\r\n" * 3 + "\x1b[3J").repaint().count("old") == 0


@pytest.mark.parametrize("piece_length", [4096, 10**6])
@pytest.mark.parametrize(
    ("start", "limit", "end"),
    [
        ("\x1b]", STRING_LENGTH, "\x07"),
        ("\x1bP", STRING_LENGTH, "\x1b\\"),
        ("\x1b[", PARAMETERS_LENGTH, "m"),
    ],
)
def test_a_sequence_past_the_limit_is_dropped(start, limit, end, piece_length):
    longest, too_long = (start + "0" * length + end for length in (limit, limit + 1))
    terminal, text = Terminal(10, 4), f"{longest}a{too_long}b"
    pieces = [text[at : at + piece_length] for at in range(0, len(text), piece_length)]
    assert "".join(map(terminal.feed, pieces)) == f"{longest}ab"
    assert terminal.view().rows[0] == "ab"


def test_counts_marks_and_replies_are_bounded():
    assert terminal_after("a\x1b[999999999b").view().rows == ("a" * 10, "a", "", "")
    assert terminal_after("a" + "\u0301" * 99).view().rows[0] == "a" + "\u0301" * MARKS_PER_CELL
    replies = terminal_after("\x1b[c" * 20_000).take_replies()
    assert replies == "\x1b[?1;2c" * (REPLIES_LENGTH // 7)


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        ("\x1b]0;", "{}" + "x" * 20),
        ("\x1b[", "{};"),
        ("", "\x1b[?{0}h\x1b[{0}h"),
        ("", "\x1b7\x1b[22t\x1b[>{}u"),
        ("", "\x1b[38;5;{}mx\r\n"),
    ],
)
def test_endless_output_leaves_memory_flat(start, piece):
    """The first two rounds fill the caches."""
    terminal, held = terminal_after(start), []
    tracemalloc.start()
    for first in range(10_000, 22_000, 4000):
        for number in range(first, first + 4000):
            terminal.feed(piece.format(number))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[2] - held[1] < 20_000
