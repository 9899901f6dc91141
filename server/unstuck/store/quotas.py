"""The latest quota of each CLI, for the report."""

from __future__ import annotations

from pathlib import Path

from unstuck.store.record_directory import RecordDirectory
from unstuck.usage_shapes import Quota


class QuotaStore(RecordDirectory[Quota]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "quota", Quota)

    def all(self) -> list[Quota]:
        return [quota for key in self.keys() if (quota := self.get(key))]
