"""When a person last saw all that an agent needed of them. The report lists only what is newer."""

from __future__ import annotations

from pathlib import Path

from attrs import frozen

from unstuck.store.rotating_log import RotatingLog


@frozen
class SeenMark:
    run: str
    timestamp: int


class SeenMarks(RotatingLog[SeenMark]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "seen.jsonl", SeenMark)

    def since(self, start: int) -> dict[str, int]:
        """The latest for each run."""
        marks = list(self.newest_since(start, lambda mark: mark.timestamp))
        return {mark.run: mark.timestamp for mark in reversed(marks)}
