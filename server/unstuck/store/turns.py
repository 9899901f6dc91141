"""Each agent's turns, for reports. A turn is stored when it begins, and again at each change."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from pathlib import Path

from attrs import frozen

from unstuck.errors import FileError
from unstuck.shapes.turns import Turn
from unstuck.store.privacy import Privacy, Withholding, stored_text
from unstuck.store.rotating_log import RotatingLog

MESSAGE_CHARACTERS = 1000
ANSWER_CHARACTERS = 4000


@frozen
class StoredTurn:
    run: str
    timestamp: int
    turn: Turn


class TurnFile(RotatingLog[StoredTurn]):
    privacy = Privacy(
        rules={
            "message": partial(stored_text, most=MESSAGE_CHARACTERS),
            "answer": partial(stored_text, most=ANSWER_CHARACTERS),
        },
        messages={"message": None, "answer": None, "quote": None, "output": ""},
    )

    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "turns.jsonl", StoredTurn)

    def add(self, run: str, turn: Turn, withholding: Withholding, now: int = 0) -> None:
        """An old turn that has changed is stored under `now`, to keep the file in order of time."""
        self.append(StoredTurn(run, max(now, _last_moment(turn)), turn), withholding)

    def all_of(self, run: str) -> list[Turn]:
        """Oldest first."""
        latest: dict[int, Turn] = {}
        with suppress(FileError):
            for record in self.newest_first(run):
                if record.run == run:
                    latest.setdefault(record.turn.number, record.turn)
        return [latest[number] for number in sorted(latest)]

    def last_of(self, run: str) -> Turn | None:
        return next(reversed(self.all_of(run)), None)

    def since(self, start: int) -> dict[str, list[Turn]]:
        """By run, oldest first: the turns that began or ended since then."""
        latest: dict[str, dict[int, Turn]] = {}
        for record in self.newest_since(start, lambda record: record.timestamp):
            if _last_moment(record.turn) >= start:
                latest.setdefault(record.run, {}).setdefault(record.turn.number, record.turn)
        return {run: [turns[number] for number in sorted(turns)] for run, turns in latest.items()}


def _last_moment(turn: Turn) -> int:
    return turn.ended_at or turn.started_at
