"""What the rest of Unstuck may know of a terminal: one immutable picture of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from attrs import field, frozen


@frozen
class StyledSpan:
    """A run of one row that is drawn in one style."""

    text: str
    fg: str = "default"
    """`default`, a palette index such as `244`, or `#rrggbb`."""
    bg: str = "default"
    bold: bool = False
    dim: bool = False
    inverse: bool = False


@frozen
class ScreenView:
    rows: tuple[str, ...]
    """Every visible row, without trailing spaces. A wide character is one character."""
    cols: int
    cursor_row: int
    cursor_index: int
    """The cursor's offset into the text of its row, which may lie past the end."""
    cursor_visible: bool
    wrapped: frozenset[int]
    """Rows that ran into the next one because the terminal wrapped them."""
    scrolled: int
    """How many rows have ever left the top of the screen."""
    title: str
    status: Mapping[str, str]
    """The fields of the last OSC 7501 report, with `msg` decoded. Empty when there is none."""
    alternate_screen: bool
    bracketed_paste: bool
    application_cursor_keys: bool
    in_frame: bool
    """A synchronized update is open, so the picture may be half drawn."""
    spans: Callable[[int], Sequence[StyledSpan]] = field(eq=False, repr=False)
    """The styled runs of a row, worked out on demand."""
    history: Callable[[], Sequence[tuple[str, bool]]] = field(default=tuple, eq=False, repr=False)
    """The rows kept above the screen, oldest first, each with whether it wrapped. On demand."""
