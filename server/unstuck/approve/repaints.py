"""Owns the terminal's size, and changes it briefly to make a program redraw."""

from __future__ import annotations

from collections.abc import Callable

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.pace import KEY_GAP_MS, QUIET_MS, REDRAW_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.keys.input_queue import InputQueue


class Repainter:
    def __init__(self, context: Context, detector: Detector, queue: InputQueue) -> None:
        self.size = (detector.terminal.cols, detector.terminal.rows)
        """The size that clients have asked for."""
        self.is_tall = False
        """The PTY is enlarged for now. Its output would not fit clients, so they don't get it."""
        self._context = context
        self._detector, self._queue = detector, queue

    def resize(self, cols: int, rows: int) -> None:
        self.size = (cols, rows)
        if not self.is_tall:
            self._apply(cols, rows)

    def restore(self, size: tuple[int, int]) -> None:
        """The last server may have ended with the PTY enlarged, or in the middle of a nudge."""
        self.resize(*size)
        self._context.host.pty.set_size(*size)

    def nudge(self) -> Routine:
        """Shrink the PTY for a moment to force a redraw. What is drawn meanwhile still fits."""
        cols, rows = self.size
        self._context.host.pty.set_size(max(1, cols - 1), max(1, rows - 1))
        try:
            yield Wait(KEY_GAP_MS)
        finally:
            terminal = self._detector.terminal
            self._context.host.pty.set_size(terminal.cols, terminal.rows)
            self._detector.expect_repaint()

    def show_whole(self, prompt: PendingPrompt) -> Routine:
        """Let a command that is taller than the screen be drawn once in full.

        The prompt keeps the full text only if it agrees with the part seen before and after.
        """
        detector = self._detector

        def over() -> bool:
            return detector.prompt is not prompt or prompt.keyed

        def reading() -> Routine:
            yield self._queue.settled(lambda: _is_drawn(prompt, cut=False)).unless(over)

        yield Wait(prompt.since + REST_MS - self._context.clock.now, over)
        if not over() and prompt.fullest.truncated:
            yield from self.while_tall(prompt, reading())

    def answer_whole(self, prompt: PendingPrompt, answer: Callable[[], None]) -> Routine:
        """Have a tall command drawn in full again, and call `answer` while all of it shows.

        Its hidden part may have changed since it was read. If so it becomes another prompt, and
        if it is not drawn, the earlier reading is dropped. `answer` is not called in either case.
        """
        detector, characters = self._detector, self._detector.sampler.characters
        confirmed = False

        def over() -> bool:
            return detector.prompt is not prompt or prompt.keyed

        def redrawn() -> bool:
            fresh, dialog = detector.sampler.characters > characters, detector.run.dialog
            return fresh and dialog is not None and not dialog.truncated

        def answering() -> Routine:
            nonlocal confirmed
            if not (yield self._queue.settled(redrawn).unless(over)):
                return
            detector.prompts.allow_absence(0)
            detector.look()
            confirmed = not over() and _is_drawn(prompt, cut=False)
            if confirmed:
                answer()
            if confirmed and prompt.keyed:
                # Truncated again before the key is handled, it would look like a new prompt.
                yield Wait(
                    self._context.settings.approving_ms, lambda: detector.prompt is not prompt
                )

        yield from self.while_tall(prompt, answering())
        if not confirmed and not prompt.keyed:
            detector.prompts.forget_whole(prompt)

    def while_tall(
        self, prompt: PendingPrompt, routine: Routine, *, or_as_it_is: bool = False
    ) -> Routine:
        """Run the routine with the PTY enlarged. If it can't be, only with `or_as_it_is`."""
        detector, (cols, rows) = self._detector, self.size

        def over() -> bool:
            return detector.prompt is not prompt or prompt.keyed

        pty = self._context.host.pty
        if self.is_tall or rows >= limits.ROWS or not pty.set_size(cols, limits.ROWS):
            if or_as_it_is:
                yield from routine
            return
        self.is_tall = True
        try:
            detector.resize(cols, limits.ROWS)
            detector.prompts.allow_absence(REDRAW_MS)
            yield from routine
            self._apply(*self.size)
            if not over():
                detector.prompts.allow_absence(REDRAW_MS)
                yield Wait(QUIET_MS, over)
                redraw_ms = self._context.pace.stretched(REDRAW_MS)
                yield Wait(redraw_ms, lambda: over() or _is_drawn(prompt, cut=True))
        finally:
            self.is_tall = False
            self._apply(*self.size)
            self._context.host.repaint_clients()

    def _apply(self, cols: int, rows: int) -> None:
        terminal = self._detector.terminal
        if (cols, rows) != (terminal.cols, terminal.rows):
            self._detector.resize(cols, rows)
            self._context.host.pty.set_size(cols, rows)


def _is_drawn(prompt: PendingPrompt, *, cut: bool) -> bool:
    return prompt.absent_since is None and prompt.dialog.is_cut == cut
