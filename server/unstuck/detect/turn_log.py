"""The list of an agent's turns. The screen begins and ends them, and hooks supply their words."""

from __future__ import annotations

from attrs import evolve

from unstuck import limits
from unstuck.core.carried import Carried
from unstuck.core.clock import Clock
from unstuck.shapes import Outcome, Turn

_CUT_MARK = "\n[cut at the limit]"


class TurnLog:
    _next_message: Carried[str | None]
    _start_heard: Carried[bool]
    _heard_answer: Carried[str | None]
    turns: Carried[tuple[Turn, ...]]
    _count: Carried[int]

    def __init__(self, clock: Clock) -> None:
        self.turns = ()
        """The latest, oldest first. Only the last can be running."""
        self._clock = clock
        self._count = 0
        self._next_message = None
        self._start_heard = False
        self._heard_answer = None

    @property
    def running(self) -> Turn | None:
        return self.turns[-1] if self.turns and self.turns[-1].ended_at is None else None

    def continue_from(self, number: int) -> None:
        """A resumed agent's turns are numbered after those of its earlier runs."""
        self._count = max(self._count, number)

    def expect(self, message: str | None) -> None:
        """A message has been submitted. One that joins a running turn does not name it."""
        if not self.running:
            self._next_message, self._start_heard, self._heard_answer = message, False, None

    def begin(self) -> None:
        if not self.running:
            self._count += 1
            message, self._next_message = _bounded(self._next_message), None
            turn = Turn(self._count, message, None, self._clock.epoch, None, Outcome.RUNNING)
            self._keep((*self.turns, turn))

    def end(self, outcome: Outcome, shown: str | None = None) -> str | None:
        """Returns the answer: a hook's if one was heard, else `shown`."""
        answer = _bounded(self._heard_answer or shown)
        self._start_heard, self._heard_answer = False, None
        if turn := self.running:
            self._amend(evolve(turn, answer=answer, ended_at=self._clock.epoch, outcome=outcome))
        return answer

    def start_heard(self, message: str | None) -> None:
        if message and self.running and self._heard_answer is not None:
            # A CLI goes on to a queued message with no rest that the screen would show.
            self.end(Outcome.DONE)
            self.begin()
        self._heard_answer = None
        if not self.running:
            self._next_message = message
        elif message and not self._start_heard:
            self._amend(evolve(self.running, message=_bounded(message)))
        self._start_heard = True

    def end_heard(self, answer: str | None) -> None:
        self._heard_answer = answer or ""

    def _amend(self, turn: Turn) -> None:
        self._keep((*self.turns[:-1], turn))

    def _keep(self, turns: tuple[Turn, ...]) -> None:
        turns = turns[-limits.TURNS :]
        while sum(map(_characters, turns)) > limits.ALL_TURNS_CHARACTERS:
            turns = turns[1:]
        self.turns = turns


def _characters(turn: Turn) -> int:
    return len(turn.message or "") + len(turn.answer or "")


def _bounded(text: str | None) -> str | None:
    most = limits.TURN_TEXT_CHARACTERS
    return text if text is None or len(text) <= most else text[: most - len(_CUT_MARK)] + _CUT_MARK
