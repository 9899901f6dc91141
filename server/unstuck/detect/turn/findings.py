"""What has been found out about an agent's tasks, beyond how their turns ended.

A finding is kept in its turn, and so is stored and carried to the next server with it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from attrs import evolve

from unstuck import limits
from unstuck.core.clock import Clock
from unstuck.core.findings import WEIGHTS, Weight, calls_a_person
from unstuck.detect.turn.log import TurnLog
from unstuck.shapes import FindingKind
from unstuck.shapes.turns import Finding, Turn


class Findings:
    def __init__(self, clock: Clock, log: TurnLog) -> None:
        self.without_turn: tuple[Finding, ...] = ()
        """Those of a program that has had no turn. Its first turn takes them over."""
        self._clock, self._log = clock, log
        self._sources: list[Callable[[], str | None]] = []
        self._listeners: list[Callable[[Finding], None]] = []
        self._walked: tuple[Turn, ...] = ()
        self._in_turns: tuple[Finding, ...] = ()
        log.listen(self._adopt)

    @property
    def current(self) -> tuple[Finding, ...]:
        """All that need a person, and the latest task's others. Oldest first."""
        return tuple(it for it in self._all() if it.needs_you or it.task == self._task)

    @property
    def of_latest_task(self) -> tuple[Finding, ...]:
        """Only those that need a person."""
        return tuple(it for it in self._all() if calls_a_person(it) and it.task == self._task)

    @property
    def awaited(self) -> str | None:
        """Why the turn that has ended does not count as done yet."""
        return next(filter(None, (source() for source in self._sources)), None)

    def wait_for(self, source: Callable[[], str | None]) -> None:
        """`source` gives a reason from the end of a turn until its findings have been added."""
        self._sources.append(source)

    def listen(self, listener: Callable[[Finding], None]) -> None:
        """`listener` gets each finding that is new, or no longer `planned`."""
        self._listeners.append(listener)

    def has(self, kind: FindingKind) -> bool:
        return any(each.kind is kind for each in self.of_latest_task)

    def most_pressing(self, *, moving_on: bool) -> Finding | None:
        """While the agent is `moving_on` with its tasks, earlier ones don't make it stalled."""
        found = self.of_latest_task or (() if moving_on else self.current)
        calling = [each for each in reversed(found) if calls_a_person(each)]
        return max(calling, key=lambda each: WEIGHTS[each.kind], default=None)

    def add(
        self,
        kind: FindingKind,
        text: str,
        *,
        quote: str | None = None,
        command: str | None = None,
        turn: int | None = None,
        planned: bool = False,
    ) -> None:
        """A task has one finding of each kind, so adding another only rewords it."""
        owner = next((it for it in reversed(self._log.turns) if turn in (None, it.number)), None)
        task, calls = owner.task if owner else None, WEIGHTS[kind] > Weight.SHOWN
        text, quote = _cut(text), quote and _cut(quote)
        found = Finding(kind, task, text, quote, command, calls, planned, self._clock.epoch)
        old = next((each for each in self._all() if (each.kind, each.task) == (kind, task)), None)
        is_news = old is None or (old.planned and not planned)
        if old:
            if not is_news:
                found = evolve(found, needs_you=old.needs_you, found_at=old.found_at)
            self._replace(lambda each: found if each is old else each)
        elif self._log.turns:
            self._attach(owner or self._log.turns[-1], found)
        else:
            self.without_turn += (found,)
        for listener in self._listeners if is_news else ():
            listener(found)

    def withdraw(self, kind: FindingKind, *, task: int | None = None) -> None:
        gone = (kind, task or self._task)
        self._replace(lambda each: None if (each.kind, each.task) in (gone, (kind, None)) else each)

    def note_seen(self) -> None:
        self._replace(lambda each: evolve(each, needs_you=False))

    def note_answered(self, kinds: Collection[FindingKind]) -> None:
        """A person has replied to the latest task, and so has seen these."""
        seen = [each for each in self.of_latest_task if each.kind in kinds]
        self._replace(lambda each: evolve(each, needs_you=False) if each in seen else each)

    def restore(self, without_turn: tuple[Finding, ...]) -> None:
        self.without_turn = without_turn

    @property
    def _task(self) -> int | None:
        return self._log.turns[-1].task if self._log.turns else None

    def _attach(self, turn: Turn, *found: Finding) -> None:
        self._log.amend(turn.number, lambda it: evolve(it, findings=(*it.findings, *found)))

    def _adopt(self, turn: Turn) -> None:
        found, self.without_turn = self.without_turn, ()
        self._attach(turn, *found)

    def _all(self) -> tuple[Finding, ...]:
        if (turns := self._log.turns) is not self._walked:
            self._walked = turns
            self._in_turns = tuple(each for turn in turns for each in turn.findings)
        return self.without_turn + self._in_turns

    def _replace(self, change: Callable[[Finding], Finding | None]) -> None:
        def changed(turn: Turn) -> Turn:
            return evolve(turn, findings=tuple(filter(None, map(change, turn.findings))))

        self.without_turn = tuple(filter(None, map(change, self.without_turn)))
        for turn in self._log.turns:
            if turn.findings:
                self._log.amend(turn.number, changed)


def _cut(text: str) -> str:
    line, most = " ".join(text.split()), limits.FINDING_CHARACTERS
    return line if len(line) <= most else f"{line[: most - 1]}…"
