"""Shows an agent's output in a terminal whose last row is kept for a status line.

Output passes through as it is, so links, images and the terminal's own scrollback work. A scroll
region protects the last row. A mirror of the agent's screen says where the cursor belongs,
so it can be put back after the few sequences that could leave the region, and after the status
line is drawn. The terminal's saved cursor can't be used for that: the agent uses it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from pyte.modes import DECAWM, IRM

from unstuck.cli.console.console import PLAIN_MODES
from unstuck.cli.drawing.lines import Line, Style
from unstuck.terminal.parser import play
from unstuck.terminal.repaint import live_cursor, repaint
from unstuck.terminal.screen import Screen

_SMALLEST_WITH_STATUS = 3

_RESETS_MARGINS = r"\x1b(?:c|#8|\[(?:[\d;]*r|!p|\?(?:\d*;)*(?:47|104[79])(?:;\d*)*[hl]))"
_ESCAPES_REGION = re.compile(rf"({_RESETS_MARGINS}|\x1b\[\d*e)")
# Below the agent's own scroll region, these sequences could move the cursor into the status row.
_MOVES_DOWN = re.compile(r"([\n\v\f]|\x1b[DE]|\x1b\[\d*[BE])")
_GOES_TO_ROW = re.compile(r"(?<=\x1b\[)\d+(?=(?:;[\d;]*)?[Hfd])")
_ERASES_BELOW = re.compile(r"\x1b\[\??0*2?J")
_CLEARS_ALL = "\x1b[2J\x1b[3J"
_PLAIN_PEN = "\x1b[?25l\x1b[?6l\x1b[?7l\x1b[4l\x1b(B\x0f\x1b[m"


def room_for_agent(cols: int, rows: int) -> tuple[int, int]:
    return cols, rows - (rows >= _SMALLEST_WITH_STATUS)


class Canvas:
    """Each method returns what to write to the terminal."""

    def __init__(self, terminal: tuple[int, int], agent: tuple[int, int]) -> None:
        self.terminal_size, self.agent_size = terminal, agent
        self._cols, self._rows = terminal
        self._mirror = Screen(*agent, scrollback=0)
        self._status: str | None = None
        self._wrapped_into_status = False

    @property
    def fits(self) -> bool:
        """False while the agent has the size of another client's terminal."""
        return self.agent_size == room_for_agent(*self.terminal_size)

    def open(self) -> str:
        """Scroll what the terminal shows into its scrollback, since an agent starts at the top."""
        return "\r" + "\n" * (self._rows - 1) + "\x1b[H\x1b[K" + self._set_scroll_region()

    def show(self, output: str) -> str:
        if not self.fits:
            play(self._mirror, output)
            return self._plain_preview()
        if _ERASES_BELOW.search(output):
            self._status = None
        shown = "".join(self._confined(_GOES_TO_ROW.sub(self._clamp_row, output)))
        if self._wrapped_into_status:
            shown += "".join(self._confined(self._without_full_clear(repaint(self._mirror))))
            self._wrapped_into_status = False
        return shown

    def show_repaint(self, whole: str) -> str:
        """Draw the agent's screen and scrollback, and keep the terminal's earlier lines."""
        self._status = None
        return self.show(self._without_full_clear(whole))

    def show_screen(self, whole: str, cursor_row: int | None = None) -> str:
        """Draw only the screen of a repaint, whose scrollback the terminal has already.

        If a resize has left the terminal's cursor lower than the agent's, the terminal shows
        older lines at its top. They are scrolled away, not painted over.
        """
        screen = Screen(*self.agent_size, scrollback=0)
        play(screen, whole)
        older = 0 if cursor_row is None or screen.main else cursor_row - screen.cursor.y
        scroll = f"\x1b[r\x1b[{self._rows}H" + "\n" * older if self.fits else ""
        return scroll + self.show_repaint(repaint(screen))

    def status(self, line: Line) -> str:
        styled = line.clipped(self._cols).styled()
        if styled == self._status or self._rows < _SMALLEST_WITH_STATUS:
            return ""
        self._status = styled
        return f"{_PLAIN_PEN}\x1b[{self._rows}H\x1b[2K{styled}{self._restore_cursor()}"

    def close(self) -> str:
        """The cursor stays where the agent left it."""
        erase_status = f"\x1b7\x1b[{self._rows}H\x1b[2K\x1b8"
        return PLAIN_MODES + (erase_status if self._rows >= _SMALLEST_WITH_STATUS else "")

    def step_below(self) -> str:
        """After `close`, move to a fresh line under all that the agent has drawn."""
        mirror = self._mirror
        if not self.fits:
            return f"\x1b[{self._rows}H"
        rows = mirror.main.rows if mirror.main else mirror.rows
        used = max((y + 1 for y, row in enumerate(rows) if row.text()), default=0)
        return f"\x1b[{used}H\r\n" if used else "\x1b[H"

    def _without_full_clear(self, whole: str) -> str:
        """Erase row by row: a full clear adds to some terminals' scrollback, or wipes it."""
        rows = "".join(f"\x1b[{row + 1}H\x1b[2K" for row in range(self._mirror.lines))
        return whole.replace(_CLEARS_ALL, rows, 1)

    def _confined(self, output: str) -> Iterator[str]:
        for index, piece in enumerate(_ESCAPES_REGION.split(output)):
            margins = self._mirror.margins
            if index % 2:
                play(self._mirror, piece)
                self._status = None
                yield piece + self._set_scroll_region()
            elif margins and margins.bottom < self._mirror.lines - 1:
                yield from self._with_agent_region(piece, margins.bottom)
            else:
                play(self._mirror, piece)
                yield piece

    def _with_agent_region(self, output: str, region_bottom: int) -> Iterator[str]:
        for index, piece in enumerate(_MOVES_DOWN.split(output)):
            last_row = self._mirror.rows[-1]
            play(self._mirror, piece)
            yield piece
            if self._mirror.rows[-1].continues and self._mirror.rows[-1] is not last_row:
                self._wrapped_into_status = True
            if index % 2 and self._mirror.cursor.y > region_bottom:
                yield _cursor_of(self._mirror)

    def _clamp_row(self, row: re.Match[str]) -> str:
        return str(min(int(row[0]), self._mirror.lines))

    def _set_scroll_region(self) -> str:
        if not self.fits:
            return ""
        top, bottom = self._mirror.region()
        return f"\x1b[{top + 1};{bottom + 1}r{_cursor_of(self._mirror)}"

    def _restore_cursor(self) -> str:
        mirror = self._mirror
        if not self.fits:
            return ""
        return (
            ("\x1b[?7h" if DECAWM in mirror.mode else "")
            + _cursor_of(mirror)
            + ("\x1b[4h" if IRM in mirror.mode else "")
            + ("" if mirror.cursor.hidden else "\x1b[?25h")
        )

    def _plain_preview(self) -> str:
        """Draw as many of the screen's last rows as fit, without colours."""
        cols, room = room_for_agent(*self.terminal_size)
        texts = "\n".join(row.text() for row in self._mirror.rows).rstrip().split("\n")[-room:]
        return _PLAIN_PEN + "".join(
            f"\x1b[{row}H\x1b[2K{Line(text, Style.DIM).clipped(cols).styled()}"
            for row, text in enumerate(texts + [""] * (room - len(texts)), 1)
        )


def _cursor_of(screen: Screen) -> str:
    return "".join(live_cursor(screen))
