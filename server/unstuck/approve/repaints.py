"""Owns the terminal's size, and borrows it to make a program draw again."""

from __future__ import annotations

from collections.abc import Callable

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Watch
from unstuck.detect.prompts import SETTLING_MS, Asking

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

        def reading() -> Routine:
            if (yield Wait(REPAINT_MS, lambda: over() or _is_drawn(asking, cut=False))):
                yield Wait(SETTLE_MS, over)

        yield Wait(asking.since + SETTLING_MS - self._context.clock.now, over)
        if not over() and asking.fullest.truncated:
            yield from self._while_tall(asking, reading())

    def answer_whole(self, asking: Asking, answer: Callable[[], None]) -> Routine:
        """Have a tall command drawn in full again, and call `answer` while all of it shows.

        Its hidden part may have changed since it was read. If so it becomes another asking, and
        if it is not drawn, the earlier reading is dropped. `answer` is not called in either case.
        """
        watch, characters = self._watch, self._watch.sight.characters
        confirmed = False

        def over() -> bool:
            return watch.asking is not asking or asking.keyed

        def redrawn() -> bool:
            fresh = watch.sight.characters > characters and watch.sight.unread_since is None
            return fresh and watch.dialog is not None and not watch.dialog.truncated

        def answering() -> Routine:
            nonlocal confirmed
            if not (yield Wait(REPAINT_MS, lambda: over() or redrawn())):
                return
            yield Wait(SETTLE_MS, over)
            watch.askings.allow_absence(0)
            yield Wait(REPAINT_MS, lambda: watch.look() or over())
            confirmed = not over() and _is_drawn(asking, cut=False)
            if confirmed:
                answer()
            if confirmed and asking.keyed:
                # Cut again before its key has taken, it would look like another asking.
                yield Wait(self._context.settings.approving_ms, lambda: watch.asking is not asking)

        yield from self._while_tall(asking, answering())
        if not confirmed and not asking.keyed:
            asking.whole = None

    def _while_tall(self, asking: Asking, routine: Routine) -> Routine:
        watch, (cols, rows) = self._watch, self.size

        def over() -> bool:
            return watch.asking is not asking or asking.keyed

        if self.is_tall or rows >= limits.ROWS:
            return
        if not self._context.host.pty.set_size(cols, limits.ROWS):
            return
        self.is_tall = True
        try:
            watch.resize(cols, limits.ROWS)
            watch.askings.allow_absence(REPAINT_MS)
            yield from routine
            self._apply(*self.size)
            if not over():
                watch.askings.allow_absence(REPAINT_MS)
                yield Wait(SETTLE_MS, over)
                yield Wait(REPAINT_MS, lambda: over() or _is_drawn(asking, cut=True))
        finally:
            self.is_tall = False
            self._apply(*self.size)
            self._context.host.repaint_clients()

    def _apply(self, cols: int, rows: int) -> None:
        terminal = self._watch.terminal
        if (cols, rows) != (terminal.cols, terminal.rows):
            self._watch.resize(cols, rows)
            self._context.host.pty.set_size(cols, rows)


def _is_drawn(asking: Asking, *, cut: bool) -> bool:
    return asking.absent_since is None and asking.dialog.truncated == cut
