"""Counts the characters that are new on a screen, and how fast they come."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence

from attrs import frozen

SAMPLE_MS = 200
SCREENS_KEPT = 5
_REMEMBERED_MS = 60_000
"""Text that comes back this long after it went has been printed again, not repainted."""
_SEARCHED_CHARACTERS = 10_000_000
"""For all rows of one screen together. Only a screen larger than any display reaches it."""


@frozen
class _Screen:
    at: float
    rows: Counter[str]
    text: str
    """Without white space, so that a row is found in it however it was wrapped."""


class RecentScreens:
    """The last few different screens. What any of them showed is not new."""

    def __init__(self) -> None:
        self._screens: deque[_Screen] = deque(maxlen=SCREENS_KEPT)
        self._latest: Sequence[str] = ()

    def add(self, content: Sequence[str], now: float) -> int:
        """Remember a screen, and return how many of its characters are new."""
        if self._screens and content == self._latest:
            return 0
        self._latest = content
        while len(self._screens) > 1 and now - self._screens[1].at > _REMEMBERED_MS:
            self._screens.popleft()
        rows = Counter(filter(None, content))
        previous = self._screens[-1].rows if self._screens else Counter()
        gone = [row for row in previous if row not in rows][-SCREENS_KEPT:]
        added = [(row, count) for row, count in rows.items() if count > previous.get(row, 0)]
        searches = _SEARCHED_CHARACTERS // (1 + sum(len(each.text) for each in self._screens))
        new = sum(
            self._new_in(row, count, gone if index < searches else None)
            for index, (row, count) in enumerate(added)
        )
        self._screens.append(_Screen(now, rows, "".join("".join(content).split())))
        return new

    def _new_in(self, row: str, count: int, gone: list[str] | None) -> int:
        """Without the rows that have `gone`, only whole rows are recognised."""
        if seen := max((screen.rows.get(row, 0) for screen in self._screens), default=0):
            return max(0, count - seen) * len(row.strip())
        if gone is None:
            return count * len(row.strip())
        letters = "".join(row.split())
        if any(letters in screen.text for screen in self._screens):
            return 0
        kept = max((_shared_start(row, old) for old in gone), default=0)
        return len(row[kept:].strip()) + (count - 1) * len(row.strip())


def _shared_start(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


class Velocity:
    """A ring of samples of new characters. A sample in which nothing came is left out."""

    def __init__(self) -> None:
        self._samples: deque[tuple[int, int]] = deque()

    def add(self, characters: int, now: float) -> None:
        self._samples.append((int(now // SAMPLE_MS), characters))

    def per_second(self, now: float, sample_count: int) -> float:
        while self._samples and self._leaves_at(sample_count) <= now:
            self._samples.popleft()
        return sum(count for _, count in self._samples) * 1000 / (sample_count * SAMPLE_MS)

    def next_drop(self, sample_count: int) -> float | None:
        return self._leaves_at(sample_count) if self._samples else None

    def _leaves_at(self, sample_count: int) -> float:
        return float((self._samples[0][0] + sample_count) * SAMPLE_MS)
