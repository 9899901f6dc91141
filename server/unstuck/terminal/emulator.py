"""The terminal that an agent writes to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from attrs import frozen

from unstuck.terminal import style
from unstuck.terminal.framing import Framer
from unstuck.terminal.parser import play
from unstuck.terminal.repaint import repaint
from unstuck.terminal.resize import resize
from unstuck.terminal.row import Row
from unstuck.terminal.screen import APPLICATION_CURSOR_KEYS, BRACKETED_PASTE, IN_FRAME, Screen
from unstuck.terminal.view import ScreenView, StyledSpan


@frozen
class SavedScreen:
    """What another `Terminal` needs to go on from where this one is."""

    cols: int
    rows: int
    output: str
    scrolled: int
    status: dict[str, str]


class Terminal:
    def __init__(
        self,
        cols: int,
        rows: int,
        scrollback: int = 500,
        colours: tuple[str | None, str | None] = (None, None),
        *,
        kitty_keyboard: bool = False,
    ) -> None:
        """`colours` are the foreground and background, as `#rrggbb`, to report when asked."""
        screen = self._screen = Screen(cols, rows, scrollback)
        screen.foreground = colours[0] or screen.foreground
        screen.background = colours[1] or screen.background
        screen.kitty_keyboard = kitty_keyboard
        self._framer = Framer()
        self._viewed = self._state()
        self._view = self._new_view()

    @property
    def cols(self) -> int:
        return self._screen.columns

    @property
    def rows(self) -> int:
        return self._screen.lines

    @property
    def title(self) -> str:
        return self._screen.title

    @property
    def in_frame(self) -> bool:
        return self._screen.is_set(IN_FRAME)

    @property
    def is_mid_output(self) -> bool:
        """A frame or an escape sequence has begun, and not ended."""
        return self.in_frame or bool(self._framer.unfinished)

    def live_end(self, count: int) -> object:
        """The last rows with text and the reported status, for far less than a view costs."""
        rows = self._screen.rows
        end = len(rows)
        while end and not (rows[end - 1].cells and rows[end - 1].text()):
            end -= 1
        return [row.text() for row in rows[max(0, end - count) : end]], self._screen.status

    def feed(self, text: str) -> str:
        """Take output, and return the part of it that has been acted on, as whole sequences."""
        text = self._framer.take(text)
        play(self._screen, text)
        return text

    def take_replies(self) -> str:
        """The answers to queries since the last call, to be written to the program."""
        replies, self._screen.replies = self._screen.replies, ""
        return replies

    def resize(self, cols: int, rows: int) -> None:
        resize(self._screen, cols, rows)

    def view(self) -> ScreenView:
        """A picture of the screen. The same object is returned until something changes."""
        state = self._state()
        if state != self._viewed:
            self._view = self._new_view()
        self._viewed = state
        return self._view

    def mark(self) -> Sequence[Row]:
        """The rows as they are now, for `changes_since`."""
        return tuple(self._screen.rows)

    def changes_since(self, mark: Sequence[Row]) -> list[tuple[str, str]]:
        """The old and new text of each row that has been drawn on."""
        pairs = zip(mark, self._screen.rows, strict=False)
        return [(old.text(), new.text()) for old, new in pairs if old is not new]

    def still_shows(self, view: ScreenView) -> bool:
        return view is self._view and self._state() == self._viewed

    def repaint(self) -> str:
        """Output that makes any terminal of the same size match this one."""
        return repaint(self._screen)

    def save(self) -> SavedScreen:
        screen, output = self._screen, self.repaint() + self._framer.unfinished
        return SavedScreen(self.cols, self.rows, output, screen.scrolled, dict(screen.status))

    def load(self, saved: SavedScreen) -> None:
        self.resize(saved.cols, saved.rows)
        self.feed(saved.output)
        self._screen.scrolled, self._screen.status = saved.scrolled, saved.status

    def _state(self) -> tuple[object, ...]:
        screen = self._screen
        return (
            screen.cursor.x,
            screen.cursor.y,
            screen.columns,
            screen.scrolled,
            screen.title,
            screen.status,
            screen.main is None,
            screen.mode.copy(),
            screen.rows.copy(),
        )

    def _new_view(self) -> ScreenView:
        screen = self._screen
        rows, cursor = tuple(screen.rows), screen.cursor
        return ScreenView(
            rows=tuple([row.text() for row in rows]),
            cols=screen.columns,
            cursor_row=cursor.y,
            cursor_index=len(rows[cursor.y].text_before(cursor.x)),
            cursor_visible=not cursor.hidden,
            wrapped=frozenset([y for y, row in enumerate(rows[1:]) if row.continues]),
            scrolled=screen.scrolled,
            title=screen.title,
            status=screen.status,
            alternate_screen=screen.main is not None,
            bracketed_paste=screen.is_set(BRACKETED_PASTE),
            application_cursor_keys=screen.is_set(APPLICATION_CURSOR_KEYS),
            in_frame=screen.is_set(IN_FRAME),
            spans=partial(_spans, rows),
            history=partial(_history, (*screen.history, rows[0])),
        )


def _history(rows: Sequence[Row]) -> list[tuple[str, bool]]:
    """`rows` ends with the screen's first row, which says whether the last one kept wrapped."""
    return [(row.text(), following.continues) for row, following in pairwise(rows)]


def _spans(rows: Sequence[Row], y: int) -> list[StyledSpan]:
    return [style.span(*run) for run in rows[y].runs()]
