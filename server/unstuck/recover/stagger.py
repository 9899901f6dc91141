"""Spaces out agents that come back from the same limit, so that they don't hit it again at once."""

from __future__ import annotations


class Stagger:
    def __init__(self) -> None:
        self._last: dict[str, int] = {}

    def claim(self, provider: str, epoch: int, gap_ms: int) -> int:
        """Returns 0 and takes the turn, or returns how long to wait before asking again."""
        last = self._last.get(provider)
        if last is not None and last <= epoch < last + gap_ms:
            return last + gap_ms - epoch
        self._last[provider] = epoch
        return 0
