"""Each agent's turns, for reports. A turn is stored when it begins, and again when it ends."""

from __future__ import annotations

from pathlib import Path

from attrs import evolve, frozen

from unstuck.shapes import Turn
from unstuck.store.rotating_log import RotatingLog
from unstuck.text.masking import mask_secrets

MESSAGE_CHARACTERS = 1000
ANSWER_CHARACTERS = 4000


@frozen
class StoredTurn:
    run: str
    timestamp: int
    turn: Turn


class TurnFile(RotatingLog[StoredTurn]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "turns.jsonl", StoredTurn)

    def add(self, run: str, turn: Turn, *, with_text: bool) -> None:
        message = _start(turn.message, MESSAGE_CHARACTERS) if with_text else None
        answer = _start(turn.answer, ANSWER_CHARACTERS) if with_text else None
        kept = evolve(turn, message=message, answer=answer)
        self.append(StoredTurn(run, turn.ended_at or turn.started_at, kept))

    def since(self, start: int) -> dict[str, list[Turn]]:
        """By run, oldest first: the turns that began or ended since then."""
        latest: dict[str, dict[int, Turn]] = {}
        for record in self.newest_since(start, lambda record: record.timestamp):
            latest.setdefault(record.run, {}).setdefault(record.turn.number, record.turn)
        return {run: [turns[number] for number in sorted(turns)] for run, turns in latest.items()}


def _start(text: str | None, most: int) -> str | None:
    """Masked before it is cut, since half a secret may not look like one."""
    return text and mask_secrets(text[: 4 * most])[:most]
