"""Bounds the work of one check by counting it, since the guard has no clock."""

from collections.abc import Iterator
from contextlib import contextmanager

from unstuck.guard.shell.syntax import UnreadableError

MAX_WORK = 25_000
MAX_LENGTH = 20_000
CHARACTERS_PER_UNIT = 40
MOST_WORK_PER_CHARACTER = 5


class Budget:
    """A unit is about the work of one syntax node."""

    def __init__(self) -> None:
        self.spent = 0
        self.max_work, self.max_length = MAX_WORK, MAX_LENGTH

    def spend(self, units: int, text: str = "") -> None:
        self.spent += units + len(text) // CHARACTERS_PER_UNIT
        if self.spent > self.max_work:
            raise UnreadableError("it is too long or too involved")

    @contextmanager
    def room_for(self, text: str) -> Iterator[None]:
        """Lets the whole text be read, at no cost to what follows."""
        before = self.spent, self.max_work, self.max_length
        self.max_work += MOST_WORK_PER_CHARACTER * len(text)
        self.max_length = max(self.max_length, len(text))
        try:
            yield
        finally:
            self.spent, self.max_work, self.max_length = before
