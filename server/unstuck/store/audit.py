"""The audit log: every answer and recovery step, written before its key is sent."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

from unstuck.shapes.actions import Action
from unstuck.store.privacy import Privacy, Withholding, stored_text
from unstuck.store.rotating_log import RotatingLog
from unstuck.text.masking import MASK

_PASTED = re.compile(r"(?<=\x1b\[200~).*(?=\x1b\[201~)", re.DOTALL)
"""An answer is pasted in pieces, in which no secret could be recognised."""


class AuditLog(RotatingLog[Action]):
    privacy = Privacy({"keys": lambda keys: stored_text(_PASTED.sub(MASK, keys))})

    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "audit.jsonl", Action)

    def add(self, action: Action, answer: str | None, withholding: Withholding) -> None:
        """`answer` is a person's own words, which start the keys or end the reason."""
        if answer and withholding.covers(action.subject):
            action = evolve(
                action,
                keys=re.sub(rf"\A{re.escape(answer)}", MASK, action.keys),
                reason=re.sub(rf"(?<= ){re.escape(answer)}\Z", MASK, action.reason),
            )
        self.append(action, withholding)

    def since(self, start: float) -> list[Action]:
        """Oldest first."""
        return list(self.newest_since(start, lambda action: action.timestamp))[::-1]

    def latest(self, run: str | None) -> Iterator[list[Action]]:
        """Newest first, in batches. `run` keeps one agent's."""
        for batch in self.batches(run or ""):
            yield [each for each in batch if run in (None, each.run)]
