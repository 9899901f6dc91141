"""The audit log: every answer and recovery step, written before its key is sent."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

from unstuck.shapes import Action
from unstuck.store.journal import Journal


class AuditLog(Journal[Action]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "audit.jsonl", Action)

    def read(self, limit: int | None = None, run: str | None = None) -> list[Action]:
        """The latest actions, oldest first. `run` keeps one agent's."""
        actions = (each for each in self.newest_first(run or "") if run in (None, each.run))
        return list(islice(actions, limit))[::-1]
