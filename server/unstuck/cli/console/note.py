"""A line for the person that goes away by itself."""

from __future__ import annotations

import time

from unstuck.cli.console.second_press import PATIENCE_SECONDS


class Note:
    def __init__(self) -> None:
        self._text = ""
        self._deadline = 0.0

    def say(self, text: str) -> None:
        self._text, self._deadline = text, time.monotonic() + PATIENCE_SECONDS

    def __str__(self) -> str:
        return self._text if time.monotonic() < self._deadline else ""
