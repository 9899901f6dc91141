"""The latest quota of each CLI, for the report."""

from __future__ import annotations

from pathlib import Path

from unstuck.shapes.usage import Quota
from unstuck.store.record_directory import RecordDirectory


class QuotaStore(RecordDirectory[Quota]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "quota", Quota)

    def all(self) -> list[Quota]:
        return [quota for key in self.keys() if (quota := self.get(key))]
