"""Asks for a key twice before something that can't be taken back."""

from __future__ import annotations

import time

PATIENCE_SECONDS = 5.0


class SecondPress:
    def __init__(self) -> None:
        self._about: object = None
        self._deadline = 0.0

    def confirms(self, about: object) -> bool:
        """True only if the press before this one was recent, and about the very same thing."""
        if about == self._about and time.monotonic() < self._deadline:
            self.forget()
            return True
        self._about, self._deadline = about, time.monotonic() + PATIENCE_SECONDS
        return False

    def forget(self) -> None:
        self._about = None
