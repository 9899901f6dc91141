"""Asks for a key twice before something that can't be taken back."""

from __future__ import annotations

import time

from unstuck.cli.console.console import Console
from unstuck.cli.console.keys import Key

CONFIRM_SECONDS = 5.0


class SecondPress:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._target: object = None
        self._deadline = 0.0

    def confirms(self, key: Key, target: object) -> bool:
        """The first press must be recent and for the same target. A key held down is one press."""
        second = target == self._target and time.monotonic() < self._deadline
        if second and not self._console.skip_repeats(key):
            self.forget()
            return True
        self._target, self._deadline = target, time.monotonic() + CONFIRM_SECONDS
        return False

    def forget(self) -> None:
        self._target = None
