"""A short message that disappears after a few seconds."""

from __future__ import annotations

import time

from unstuck.cli.console.second_press import CONFIRM_SECONDS


class Note:
    def __init__(self) -> None:
        self._text = ""
        self._deadline = 0.0

    def say(self, text: str) -> None:
        self._text, self._deadline = text, time.monotonic() + CONFIRM_SECONDS

    def __str__(self) -> str:
        return self._text if time.monotonic() < self._deadline else ""
