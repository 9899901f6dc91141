"""Whatever an agent writes, the rows above the status row are those of a bare, shorter terminal."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.terminal.xterm import running_xterm
from unstuck.cli.attached.canvas import Canvas
from unstuck.cli.drawing.lines import Line
from unstuck.terminal import Terminal

COLS, ROWS = 12, 6
BLANK = (" ", "default", "default", False)


def picture(terminal, rows):
    view = terminal.view()
    modes = (view.alternate_screen, view.bracketed_paste, view.cursor_visible)
    cells = [
        [(cell, span.fg, span.bg, span.bold) for span in view.spans(y) for cell in span.text]
        for y in range(rows)
    ]
    padded = [row + [BLANK] * (COLS - len(row)) for row in cells]
    return padded, view.cursor_row, view.cursor_index, modes


def check(*chunks):
    canvas = Canvas((COLS, ROWS), (COLS, ROWS - 1))
    real, bare = Terminal(COLS, ROWS), Terminal(COLS, ROWS - 1)
    real.feed(canvas.open())
    for number, chunk in enumerate(chunks):
        status = f"status {number // 2}"
        real.feed(canvas.show(bare.feed(chunk)) + canvas.status(Line(status)))
        assert picture(real, ROWS - 1) == picture(bare, ROWS - 1)
        assert real.view().rows[-1] == status


HAZARDS = [
    pytest.param(["a", "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7"], id="scrolling"),
    pytest.param(["a", "\x1b[H\x1b[2Jb", "c", "\x1b[J"], id="clears"),
    pytest.param(["a", "\x1b[999;999Hx", "\x1b[99dy", "\x1b[H\x1b[99ez"], id="far moves"),
    pytest.param(["a", "\x1b[r\x1b[5H\n\nx"], id="margins reset"),
    pytest.param(["a", "\x1b[2;99r\x1b[5H\n\nx"], id="margins too tall"),
    pytest.param(["a", "\x1b[1;2r\x1b[5H\n\nx\x1b[9By"], id="below its own region"),
    pytest.param(["a", "\x1b[1;2r\x1b[5;9Hwrapping"], id="a wrap below its own region"),
    pytest.param(["a", "\x1b[?1049h\x1b[9H\n\nx", "y", "\x1b[?1049lb"], id="alternate screen"),
    pytest.param(["a", "\x1bc\x1b[5H\nx", "y", "\x1b[!p\nz"], id="resets"),
    pytest.param(["\x1b[2;3H\x1b7\x1b[H", "a", "b", "\x1b8x"], id="its saved cursor"),
    pytest.param(["x" * COLS, "", "", "y"], id="a pending wrap"),
    pytest.param(["\x1b[1;31;44m\x1b(0", "", "", "q"], id="its pen and charset"),
    pytest.param(["abc\r\x1b[4h\x1b[?7l", "", "", "x" * 20], id="insert mode, no wrap"),
    pytest.param(["\x1b[2;4r\x1b[?6h", "", "", "\x1b[9;1Hx"], id="origin mode"),
    pytest.param(["a", "\x1b[2L\x1b[2T\x1b[3S\x1b[M\x1bM\x1bM"], id="moving rows"),
]


@pytest.mark.parametrize("chunks", HAZARDS)
def test_the_status_row_survives(chunks):
    check(*chunks)


@pytest.mark.live
@pytest.mark.parametrize("chunks", HAZARDS)
def test_it_survives_in_the_editors_terminal_too(chunks):
    canvas = Canvas((COLS, ROWS), (COLS, ROWS - 1))
    steps = [canvas.open()]
    steps += [canvas.show(each) + canvas.status(Line(f"at {at}")) for at, each in enumerate(chunks)]
    with running_xterm() as play:
        real = play(COLS, ROWS, steps)[-1]
        bare = play(COLS, ROWS - 1, chunks)[-1]
    assert (real["rows"][:-1], real["cursor"]) == (bare["rows"], bare["cursor"])
    assert real["rows"][-1][0][0].rstrip() == f"at {len(chunks) - 1}"


FIXED = [
    *("\r\n", "\n", "\r", "\b", "\t", "ab", "中", "x" * COLS, "\x1b7", "\x1b8", "\x1bM", "\x1bD"),
    *("\x1bE", "\x1bc", "\x1b[!p", "\x1b[r", "\x1b[31m", "\x1b[44m", "\x1b[m", "\x1b#8"),
    *(f"\x1b[?{mode}{end}" for mode in (6, 7, 25, 47, 1049, 2004) for end in "hl"),
]
NUMBERS = st.sampled_from(["", "0", "1", "2", "3", "5", "6", "99"])
PIECES = st.one_of(
    st.sampled_from(FIXED),
    st.builds("\x1b[{}{}".format, NUMBERS, st.sampled_from("ABCDEFGJKLMPSTXde@")),
    st.builds("\x1b[{};{}{}".format, NUMBERS, NUMBERS, st.sampled_from("Hfr")),
)


@settings(max_examples=200)
@given(st.lists(st.lists(PIECES, max_size=6).map("".join), max_size=8))
def test_any_output_looks_as_it_does_bare(chunks):
    check(*chunks)


def test_earlier_lines_and_scrolled_ones_stay_in_the_terminals_scrollback():
    real, agent = Terminal(COLS, ROWS), Terminal(COLS, ROWS - 1)
    real.feed("mine\r\n")
    agent.feed("".join(f"line {number}\r\n" for number in range(9)))
    canvas = Canvas((COLS, ROWS), (COLS, ROWS - 1))
    real.feed(canvas.open() + canvas.show_repaint(agent.repaint()) + canvas.status(Line("status")))
    real.feed(canvas.show("end") + canvas.close())
    everything = Terminal(COLS, 20)
    everything.feed(real.repaint())
    lines = [row for row in everything.view().rows if row]
    assert lines == ["mine", *(f"line {number}" for number in range(9)), "end"]


def test_an_agent_sized_for_another_window_is_shown_by_its_live_end():
    real, canvas = Terminal(COLS, 3), Canvas((COLS, 3), (40, 10))
    real.feed(canvas.show("old\r\n\x1b[31ma very long question?\r\nyes") + canvas.status(Line("s")))
    assert real.view().rows == ("a very long…", "yes", "s")
