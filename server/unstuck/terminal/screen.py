"""The terminal's state beyond its cells: modes, the second screen, keyboard settings and title."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import define
from pyte.modes import DECOM, DECTCEM, IRM, LNM
from pyte.screens import Margins

from unstuck.terminal.grid import Grid
from unstuck.terminal.row import Row

APPLICATION_CURSOR_KEYS = 1
ORIGIN = 6
AUTOWRAP = 7
BLINKING_CURSOR = 12
CURSOR_VISIBLE = 25
APPLICATION_KEYPAD = 66
FOCUS_REPORTS = 1004
WHEEL_SENDS_KEYS = 1007
BRACKETED_PASTE = 2004
IN_FRAME = 2026
COLOUR_SCHEME_REPORTS = 2031
MOUSE_TRACKING = (9, 1000, 1002, 1003)
MOUSE_ENCODINGS = (1005, 1015, 1006, 1016)
ALTERNATE_SCREEN = (47, 1047, 1049)
PRIVATE_MODES = (
    APPLICATION_CURSOR_KEYS,
    ORIGIN,
    AUTOWRAP,
    BLINKING_CURSOR,
    CURSOR_VISIBLE,
    APPLICATION_KEYPAD,
    *MOUSE_TRACKING,
    *MOUSE_ENCODINGS,
    FOCUS_REPORTS,
    WHEEL_SENDS_KEYS,
    BRACKETED_PASTE,
    IN_FRAME,
    COLOUR_SCHEME_REPORTS,
)
ANSI_MODES = (IRM, LNM)

STACK_DEPTH = 16
"""How many titles, and how many kitty keyboard settings, can be pushed."""
TITLE_LENGTH = 4096
REPLIES_LENGTH = 65_536


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: int = 0
    g0_charset: str = ""
    g1_charset: str = ""
    charset: int = 0


@define
class MainScreen:
    """The main screen's state, kept while the alternate screen is showing."""

    rows: list[Row]
    history: deque[Row]
    margins: Margins | None
    saved: SavedCursor
    keyboard_flags: list[int]


class Screen(Grid):
    def __init__(self, columns: int, lines: int, scrollback: int) -> None:
        self.foreground, self.background = "#ffffff", "#000000"
        self.kitty_keyboard = False
        """The person's terminal has the kitty keyboard protocol, so the program is offered it."""
        self.replies = ""
        self.status: Mapping[str, str] = {}
        self.title = ""
        super().__init__(columns, lines, scrollback)

    def reset(self) -> None:
        title = self.title
        super().reset()
        self.title = title
        self.titles: deque[str] = deque(maxlen=STACK_DEPTH)
        self.main: MainScreen | None = None
        self.saved = SavedCursor()
        self.cursor_style = 0
        self.keyboard_flags = [0]
        self.modify_other_keys = 0

    def soft_reset(self) -> None:
        self.reset_mode(IRM)
        self.mode.discard(DECOM)
        self.reset_mode(APPLICATION_CURSOR_KEYS, APPLICATION_KEYPAD, private=True)
        self.reset_mode(FOCUS_REPORTS, BRACKETED_PASTE, IN_FRAME, private=True)
        self.set_mode(AUTOWRAP, CURSOR_VISIBLE, private=True)
        self.margins = None
        self.saved = SavedCursor()
        _, _, self.pen, self.g0_charset, self.g1_charset, self.charset = self.saved
        self.cursor_style = 0

    def write_process_input(self, data: str) -> None:
        if len(self.replies) + len(data) <= REPLIES_LENGTH:
            self.replies += data

    # Modes. Only known ones reach pyte, which would keep any number and resize itself for one.

    def is_set(self, private_mode: int) -> bool:
        return private_mode << 5 in self.mode

    def set_mode(self, *modes: int, **kwargs: Any) -> None:
        for mode in modes:
            if not kwargs.get("private"):
                self.mode.update({mode}.intersection(ANSI_MODES))
            elif mode in PRIVATE_MODES:
                self._clear_rivals(mode)
                super().set_mode(mode, private=True)
            else:
                if mode in (1048, 1049):
                    self.save_cursor()
                if mode in ALTERNATE_SCREEN:
                    self._enter_alternate_screen()

    def reset_mode(self, *modes: int, **kwargs: Any) -> None:
        for mode in modes:
            if not kwargs.get("private"):
                self.mode.difference_update({mode}.intersection(ANSI_MODES))
            elif mode in PRIVATE_MODES:
                self._clear_rivals(mode)
                super().reset_mode(mode, private=True)
            else:
                if mode in ALTERNATE_SCREEN:
                    self._leave_alternate_screen()
                if mode in (1048, 1049):
                    self.restore_cursor()

    # These two modes are set with every frame, so they have a fast path.

    def set_in_frame(self, in_frame: bool) -> None:
        (self.mode.add if in_frame else self.mode.discard)(IN_FRAME << 5)

    def set_cursor_visible(self, visible: bool) -> None:
        (self.mode.add if visible else self.mode.discard)(DECTCEM)
        self.cursor.hidden = not visible

    # Each screen has one saved cursor, where pyte has a stack.

    def save_cursor(self) -> None:
        self.saved = self.cursor_state()

    def restore_cursor(self) -> None:
        cursor = self.cursor
        cursor.x, cursor.y, self.pen, self.g0_charset, self.g1_charset, self.charset = self.saved
        self.ensure_hbounds()
        self.ensure_vbounds()

    def cursor_state(self) -> SavedCursor:
        cursor = self.cursor
        return SavedCursor(
            cursor.x, cursor.y, self.pen, self.g0_charset, self.g1_charset, self.charset
        )

    def set_cursor_style(self, style: int = 0) -> None:
        if style <= 6:
            self.cursor_style = style

    # Keyboard settings are only remembered, for a repaint or a query.

    def push_keyboard_flags(self, flags: int = 0) -> None:
        self.keyboard_flags.append(flags)
        if len(self.keyboard_flags) > STACK_DEPTH:
            del self.keyboard_flags[1]

    def pop_keyboard_flags(self, count: int = 0) -> None:
        self.keyboard_flags = self.keyboard_flags[: -(count or 1)] or [0]

    def set_keyboard_flags(self, flags: int = 0, how: int = 1) -> None:
        now = self.keyboard_flags[-1]
        self.keyboard_flags[-1] = {2: now | flags, 3: now & ~flags}.get(how, flags)

    def set_key_modifiers(self, resource: int = 4, level: int = 0) -> None:
        if resource == 4:
            self.modify_other_keys = level

    def set_title(self, param: str) -> None:
        super().set_title(param[:TITLE_LENGTH])

    def push_title(self) -> None:
        self.titles.append(self.title)

    def pop_title(self) -> None:
        if self.titles:
            self.title = self.titles.pop()

    def set_status(self, status: Mapping[str, str]) -> None:
        self.status = status

    def _clear_rivals(self, mode: int) -> None:
        if mode in MOUSE_TRACKING:
            super().reset_mode(*MOUSE_TRACKING, private=True)
        elif mode in (1006, 1016):
            super().reset_mode(1006, 1016, private=True)

    def _enter_alternate_screen(self) -> None:
        if self.main:
            return
        self.main = MainScreen(
            self.rows, self.history, self.margins, self.saved, self.keyboard_flags
        )
        self.rows = [self.blank_row()] * self.lines
        self.history = deque(maxlen=0)
        self.margins, self.saved, self.keyboard_flags = None, SavedCursor(), [0]

    def _leave_alternate_screen(self) -> None:
        if main := self.main:
            self.rows, self.history, self.margins = main.rows, main.history, main.margins
            self.saved, self.keyboard_flags = main.saved, main.keyboard_flags
            self.main = None
