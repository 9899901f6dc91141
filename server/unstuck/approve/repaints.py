"""Owns the terminal's size, and borrows it to make a program draw again."""

from __future__ import annotations

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.routines import Routine, Wait
from unstuck.detect.askings import SETTLING_MS, Asking
from unstuck.detect.watch import Watch

NUDGE_MS = 150
REPAINT_MS = 3000
"""The CLIs repaint in pieces, with gaps, so quiet is no sign that they have finished."""
SETTLE_MS = 250


class Repainter:
    def __init__(self, context: Context, watch: Watch) -> None:
        self.size = (watch.terminal.cols, watch.terminal.rows)
        """The size that clients have asked for."""
        self.is_tall = False
        """While it is, output doesn't fit a client's terminal and is kept from it."""
        self._context = context
        self._watch = watch

    def resize(self, cols: int, rows: int) -> None:
        self.size = (cols, rows)
        if not self.is_tall:
            self._apply(cols, rows)

    def nudge(self) -> Routine:
        """Smaller, so that whatever is drawn for the wrong size still fits."""
        cols, rows = self.size
        self._context.host.pty.set_size(max(1, cols - 1), max(1, rows - 1))
        try:
            yield Wait(NUDGE_MS)
        finally:
            terminal = self._watch.terminal
            self._context.host.pty.set_size(terminal.cols, terminal.rows)
            self._watch.expect_repaint()

    def show_whole(self, asking: Asking) -> Routine:
        """Let a command that is taller than the screen be drawn once in full.

        The asking keeps what it then shows only if that agrees with the part seen before and after.
        """
        watch = self._watch

        def over() -> bool:
            return watch.asking is not asking or asking.keyed

        def drawn(*, cut: bool) -> bool:
            return asking.absent_since is None and asking.dialog.truncated == cut

        yield Wait(asking.since + SETTLING_MS - self._context.clock.now, over)
        cols, rows = self.size
        if over() or not asking.fullest.truncated or rows >= limits.ROWS:
            return
        if not self._context.host.pty.set_size(cols, limits.ROWS):
            return
        self.is_tall = True
        try:
            watch.resize(cols, limits.ROWS)
            watch.askings.allow_absence(REPAINT_MS)
            if (yield Wait(REPAINT_MS, lambda: over() or drawn(cut=False))):
                yield Wait(SETTLE_MS, over)
            self._apply(*self.size)
            watch.askings.allow_absence(REPAINT_MS)
            yield Wait(SETTLE_MS, over)
            yield Wait(REPAINT_MS, lambda: over() or drawn(cut=True))
        finally:
            self.is_tall = False
            self._apply(*self.size)
            self._context.host.repaint_clients()

    def _apply(self, cols: int, rows: int) -> None:
        terminal = self._watch.terminal
        if (cols, rows) != (terminal.cols, terminal.rows):
            self._watch.resize(cols, rows)
            self._context.host.pty.set_size(cols, rows)
