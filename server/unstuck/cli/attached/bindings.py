"""Which keys `run` keeps for itself. Every other key goes to the agent untouched."""

from __future__ import annotations

from enum import Enum, auto

from unstuck.cli.console.keys import Key
from unstuck.config.run_keys import RunKeys


class Intent(Enum):
    TYPE = auto()
    NOTHING = auto()
    QUICK_FORCE = auto()
    FORCE = auto()
    MODE = auto()
    DETACH = auto()


class Bindings:
    def __init__(self, keys: RunKeys) -> None:
        self.keys = keys
        self.after_prefix = False
        self._intercepted: str | None = None
        self._commands = {
            self.keys.prefix: Intent.TYPE,
            self.keys.quick_force: Intent.TYPE,
            self.keys.force: Intent.FORCE,
            self.keys.mode: Intent.MODE,
            self.keys.detach: Intent.DETACH,
        }

    def intent_of(self, key: Key) -> Intent:
        if not key.pressed:
            # The agent never saw an intercepted key's press, so drop its repeats and release too.
            return Intent.NOTHING if key.name == self._intercepted else Intent.TYPE
        intent = self._on_press(key)
        self._intercepted = None if intent is Intent.TYPE else key.name
        return intent

    def _on_press(self, key: Key) -> Intent:
        if self.after_prefix:
            self.after_prefix = False
            # Drop an unbound key, since a stray letter can answer a prompt. Let a paste through.
            return self._commands.get(key.name, Intent.NOTHING if key.name else Intent.TYPE)
        if key.name == self.keys.prefix:
            self.after_prefix = True
            return Intent.NOTHING
        return Intent.QUICK_FORCE if key.name == self.keys.quick_force else Intent.TYPE


def label(key_name: str) -> str:
    return key_name if len(key_name) == 1 else key_name.title()
