"""Asks for a key twice before something that can't be taken back."""

from __future__ import annotations

import time

from unstuck.cli.console.console import Console
from unstuck.cli.console.keys import Key

PATIENCE_SECONDS = 5.0


class SecondPress:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._about: object = None
        self._deadline = 0.0

    def confirms(self, key: Key, about: object) -> bool:
        """The first press must be recent and about the same thing. A key held down is one press."""
        second = about == self._about and time.monotonic() < self._deadline
        if second and not self._console.skip_repeats(key):
            self.forget()
            return True
        self._about, self._deadline = about, time.monotonic() + PATIENCE_SECONDS
        return False

    def forget(self) -> None:
        self._about = None
