"""Knows when a turn has ended or was cut off, and whether anybody has looked since."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from unstuck.core.context import Context
from unstuck.detect.reading import Dialog, Reading
from unstuck.shapes import PERMISSIONS, WORKING, OptionKind, PromptKind, State

ANSWER_ROWS = 8
BY_DENIAL = "Its turn was cut off by a denial"
BY_RESTART = "Its turn was cut off by a restart"
BY_SERVER = "Its turn was cut off when the server stopped"

_INTERRUPTS = ("\x1b", "\x03")
_ASKED_BY_A_TURN = {*PERMISSIONS, PromptKind.PLAN, PromptKind.QUESTION}


class Turns:
    def __init__(self, context: Context) -> None:
        self.open = False
        """A turn has begun and not finished. An error or a crash leaves it open."""
        self.finished = 0
        self.answer: str | None = None
        """The end of the last answer, until somebody looks."""
        self.cut_off: str | None = None
        """Why the last turn did not finish, until the next begins. It would just look idle."""
        self.cut_off_seen = False
        self._context = context
        self._denied = False
        self._asking = False
        """It is at a prompt that only a turn asks, even if nothing else showed that turn."""
        self._worked_since_answer = False
        """Even if too briefly to count as a turn."""
        self._expected = False
        self._interrupted = False
        self._resting_since: float | None = None
        self._content: tuple[str, ...] = ()
        self._content_before: tuple[str, ...] = ()

    @property
    def unfinished(self) -> bool:
        """It should go on when it is next resumed. After a denial it should not."""
        under_way = self.open or self._asking
        return (under_way and not self._denied) or self.cut_off in (BY_RESTART, BY_SERVER)

    def update(self, state: State, reading: Reading, *, asked: bool) -> None:
        self._content = reading.content
        if not asked or reading.dialog:
            self._asking = asked and reading.dialog is not None and _is_of_a_turn(reading.dialog)
        # A turn can be shorter than the hysteresis, so after a message one reading is enough.
        begun = asked or (reading.state in WORKING and not reading.at_aside)
        if state in WORKING or (self._expected and begun):
            self.open = True
        # A CLI takes up work by itself when a background shell ends, often only for a moment.
        self.open |= asked and self.answer is not None
        if reading.state in WORKING or asked:
            self._worked_since_answer = True
            self.answer = None if self.open else self.answer
        if state in WORKING and reading.state in WORKING:
            self.cut_off, self._denied = None, False
        at_rest = reading.input_box and reading.state is State.WAITING and not asked
        if at_rest and self._worked_since_answer and self.answer is not None:
            self._take_answer(reading)
        if not (self.open and at_rest):
            self._resting_since = None
            return
        clock = self._context.clock
        if self._resting_since is None:
            self._resting_since = clock.now
        rested = clock.reached(self._resting_since + self._context.settings.hysteresis_ms)
        if rested and state in (State.WAITING, State.IDLE):
            self._finish(reading)

    def note_message(self) -> None:
        """The agent has accepted a message."""
        self.open, self._interrupted, self._resting_since = True, False, None
        self.cut_off, self._denied = None, False

    def note_keys(self, keys: str, dialog: Dialog | None) -> None:
        self.note_seen()
        if dialog and _refuses(keys, dialog):
            self._denied = self.open
        if "\r" in keys:
            self._expected, self._interrupted = True, False
            self._content_before = self._content
            if dialog is None:
                self.cut_off, self._denied = None, False
        elif keys in _INTERRUPTS:
            self._interrupted = self.open

    @contextmanager
    def resuming(self) -> Iterator[None]:
        """While a resumed CLI starts up, its empty input box must not count as a turn's end."""
        self.open = False
        try:
            yield
        finally:
            self.open = True

    def note_seen(self) -> None:
        self.answer, self.cut_off_seen = None, True

    def note_cut_off(self, reason: str) -> None:
        self.cut_off, self.cut_off_seen = reason, False

    def note_restart(self) -> None:
        self.open = self._expected = self._interrupted = self._denied = False
        self.answer = None

    def _finish(self, reading: Reading) -> None:
        if self._denied:
            self.note_cut_off(BY_DENIAL)
        elif not self._interrupted:
            self._take_answer(reading)
            self.finished += 1
        self.open = self._expected = self._interrupted = self._denied = False

    def _take_answer(self, reading: Reading) -> None:
        self.answer = "\n".join(_added(self._content_before, reading.content)[-ANSWER_ROWS:])
        self._worked_since_answer = False


def _is_of_a_turn(dialog: Dialog) -> bool:
    return not dialog.on_a_line and dialog.kind in _ASKED_BY_A_TURN


def _refuses(keys: str, dialog: Dialog) -> bool:
    if not _is_of_a_turn(dialog):
        return False
    refusals = [each.keys for each in dialog.choices if each.kind is OptionKind.REJECT]
    return keys in _INTERRUPTS or (keys,) in (dialog.deny, *refusals)


def _added(before: tuple[str, ...], after: tuple[str, ...]) -> list[str]:
    """The rows of `after` that follow whatever is left of `before` at its top."""
    old, new = ([row for row in rows if row.strip()] for rows in (before, after))
    kept = next(size for size in range(len(old), -1, -1) if old[len(old) - size :] == new[:size])
    return new[kept:] or new
