from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.cli.drawing.lines import Line, Style
from unstuck.terminal import Terminal

TEXT = st.text("ab 中é🟢\n\t\x1b[m\x9b\u202e", max_size=30)
LINES = st.builds(lambda first, second: Line(first, Style.RED) + second, TEXT, TEXT)
SEEDED = settings(max_examples=150)


@SEEDED
@given(LINES, st.integers(2, 20))
def test_wrapping_drops_nothing(line, width):
    rows = line.wrapped(width)
    assert "".join(map(str, rows)) == str(line)
    assert max(row.width for row in rows) <= width


@SEEDED
@given(LINES, st.integers(1, 20))
def test_a_fitted_line_fills_its_cells_and_no_other(line, width):
    terminal = Terminal(width + 1, 2)
    fitted = line.fitted(width)
    terminal.feed(fitted.styled() + "|")
    assert terminal.view().rows == (f"{fitted}|", "")
    assert fitted.width == width
    assert ("…" in str(fitted)) == (line.width > width)


def test_later_rows_hang_under_the_first():
    rows = Line("  Remove the agent and its worktree").hanging(20)
    assert [str(row) for row in rows] == ["  Remove the agent ", "    and its worktree"]
