"""What has gone wrong with the checkpoints of an agent's present turn, in sentences."""

from __future__ import annotations

FAILED = "A checkpoint could not be made"
LATE = "Files changed before the turn's first checkpoint was made, and those changes are not in it"
MID_TURN = "Checkpoints began in the middle of the turn, so its earlier changes are not in them"
LATE_FOR_CALL = "A held call was answered before its checkpoint was made"
ELSEWHERE = "No checkpoint has what it does in the worktree"


class Troubles:
    def __init__(self) -> None:
        self.listed: tuple[str, ...] = ()
        self.left_out: str | None = None

    @property
    def notice(self) -> str | None:
        return ". ".join(filter(None, (*self.listed, self.left_out))) or None

    def begin_turn(self, *, is_prepared: bool, is_midway: bool, is_late: bool) -> None:
        if not is_prepared:
            self.listed = self.listed[-1:]
        elif is_midway:
            self.listed = (MID_TURN,)
        else:
            self.listed = (LATE,) if is_late else ()

    def add(self, trouble: str) -> None:
        others = (each for each in self.listed if not each.startswith((trouble, FAILED)))
        self.listed = (*others, trouble)
