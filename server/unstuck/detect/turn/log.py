"""The numbered list of an agent's latest turns, which tells its listeners of each start and end."""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from unstuck import limits
from unstuck.core.clock import Clock
from unstuck.shapes import Outcome
from unstuck.shapes.turns import Turn

_CUT_MARK = "\n[cut at the limit]"


class TurnLog:
    def __init__(self, clock: Clock, store: Callable[[Turn], None]) -> None:
        self.turns: tuple[Turn, ...] = ()
        """Oldest first. Only the last can be running."""
        self._clock, self._store = clock, store
        self._number = self._task = 0
        self._listeners: list[Callable[[Turn], None]] = []

    def listen(self, listener: Callable[[Turn], None]) -> None:
        """`listener` gets each turn when it begins, as `running`, and again when it has ended."""
        self._listeners.append(listener)

    def continue_from(self, number: int, task: int) -> None:
        """A resumed agent's turns and tasks are numbered after those of its earlier runs."""
        self._number, self._task = max(self._number, number), max(self._task, task)

    def restore(self, turns: tuple[Turn, ...]) -> None:
        self._keep(*turns)
        if turns:
            self.continue_from(turns[-1].number, turns[-1].task)

    def begin(self, message: str | None, *, new_task: bool) -> None:
        self._number += 1
        self._task += new_task or not self._task
        now, text = self._clock.epoch, as_turn_text(message)
        self._keep(
            *self.turns, Turn(self._number, text, None, now, None, Outcome.RUNNING, self._task)
        )
        self._announce()

    def name(self, message: str) -> None:
        """A hook has the whole of a message that the screen showed in short."""
        self._keep(*self.turns[:-1], evolve(self.turns[-1], message=as_turn_text(message)))

    def end(self, outcome: Outcome, answer: str | None, *, on_purpose: bool) -> None:
        last = evolve(self.turns[-1], answer=as_turn_text(answer), ended_at=self._clock.epoch)
        self._keep(*self.turns[:-1], evolve(last, outcome=outcome, on_purpose=on_purpose))
        self._announce()

    def amend(self, number: int, change: Callable[[Turn], Turn]) -> None:
        """Change a turn that is still kept, and store it again. The listeners are not told."""
        old = next((turn for turn in self.turns if turn.number == number), None)
        if old and (new := change(old)) != old:
            self.turns = tuple(new if turn is old else turn for turn in self.turns)
            self._store(new)
            self._clock.wake(self._clock.now)

    def _announce(self) -> None:
        self._store(self.turns[-1])
        for listener in self._listeners:
            listener(self.turns[-1])

    def _keep(self, *turns: Turn) -> None:
        turns = turns[-limits.TURNS :]
        while sum(map(_characters, turns)) > limits.ALL_TURNS_CHARACTERS:
            turns = turns[1:]
        self.turns = turns


def _characters(turn: Turn) -> int:
    return len(turn.message or "") + len(turn.answer or "")


def as_turn_text(text: str | None) -> str | None:
    most = limits.TURN_TEXT_CHARACTERS
    return text if text is None or len(text) <= most else text[: most - len(_CUT_MARK)] + _CUT_MARK
