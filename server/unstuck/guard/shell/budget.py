"""Bounds the work of one check by counting it, since the guard has no clock."""

from unstuck.guard.shell.syntax import UnreadableError

MAX_WORK = 25_000
CHARACTERS_PER_UNIT = 40


class Budget:
    """A unit is about the work of one syntax node."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, units: int, text: str = "") -> None:
        self.spent += units + len(text) // CHARACTERS_PER_UNIT
        if self.spent > MAX_WORK:
            raise UnreadableError("it is too long or too involved")
