"""The audit log: every answer and recovery step, written before its key is sent."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from unstuck.shapes import Action
from unstuck.store.rotating_log import RotatingLog


class AuditLog(RotatingLog[Action]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "audit.jsonl", Action)

    def read(self) -> list[Action]:
        """Oldest first."""
        return list(self.newest_first())[::-1]

    def since(self, start: float) -> list[Action]:
        """Oldest first."""
        return list(self.newest_since(start, lambda action: action.timestamp))[::-1]

    def latest(self, run: str | None) -> Iterator[list[Action]]:
        """Newest first, in batches. `run` keeps one agent's."""
        for batch in self.batches(run or ""):
            yield [each for each in batch if run in (None, each.run)]
