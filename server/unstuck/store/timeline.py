"""What each agent was doing when, for reports."""

from __future__ import annotations

from pathlib import Path

from attrs import frozen

from unstuck.shapes import Coverage, State
from unstuck.store.journal import Journal


@frozen
class Moment:
    """An agent's state from `timestamp` until its next `Moment`."""

    run: str
    agent_id: str
    name: str
    cwd: str
    timestamp: int
    state: State
    blocked: bool
    """It was at a prompt, in error or stalled."""
    reason: str | None
    held: str | None = None
    """The id of a prompt that automation would not approve."""
    coverage: Coverage | None = None
    """Null in the records of a version that did not note it."""


class Timeline(Journal[Moment]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "timeline.jsonl", Moment)

    def read(self) -> list[Moment]:
        """Oldest first."""
        return list(self.newest_first())[::-1]
