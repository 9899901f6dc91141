"""What each agent was doing when, for reports."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from attrs import frozen

from unstuck.shapes import CheckStatus, Coverage, State
from unstuck.store.privacy import Privacy, stored_text
from unstuck.store.rotating_log import RotatingLog

REASON_CHARACTERS = 500

_RUN = re.compile(r'"run": ?"([^"]*)"')


@frozen
class TimelineEntry:
    """An agent's state from `timestamp` until its next entry."""

    run: str
    agent_id: str
    name: str
    cwd: str
    timestamp: int
    state: State
    blocked: bool
    """The agent was at a prompt, in error or stalled."""
    reason: str | None
    held: str | None = None
    """The id of a prompt that automation would not approve."""
    coverage: Coverage | None = None
    """Null in the records of a version that did not note it."""
    first: bool = False
    """The agent has no earlier entry, so none need be searched for."""
    earlier_run: str | None = None
    """The run that this one has resumed."""
    check: CheckStatus | None = None
    """Of a program that showed no turn. Any other is stored with its turn."""


class Timeline(RotatingLog[TimelineEntry]):
    privacy = Privacy({"reason": partial(stored_text, most=REASON_CHARACTERS)})

    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "timeline.jsonl", TimelineEntry)

    def since(self, start: float, runs: Collection[str]) -> list[TimelineEntry]:
        """Entries since `start`, oldest first, after the last earlier one of each agent.

        Agents in `runs` get that earlier entry even if they have no later one.
        """
        recent = list(self.newest_since(start, lambda entry: entry.timestamp))
        begun = {entry.run for entry in recent if entry.first}
        older = {*runs, *(entry.run for entry in recent)} - begun
        leading = sorted(self._last_before(start, older), key=lambda entry: entry.timestamp)
        return [*leading, *reversed(recent)]

    def _last_before(self, start: float, runs: set[str]) -> Iterator[TimelineEntry]:
        missing, blocks = set(runs), self._blocks()
        while missing and (block := next(blocks, None)) is not None:
            for run in missing.intersection(_RUN.findall(block.decode(errors="replace"))):
                own = (each for each in self._records(block, run) if each.run == run)
                if last := next((each for each in own if each.timestamp < start), None):
                    missing.remove(run)
                    yield last
