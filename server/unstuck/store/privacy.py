"""Turns every record into the bytes that are stored, with its secrets masked.

A text is masked unless its store has a rule for its field, so a new field is private by default.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from attrs import evolve, field, frozen

from unstuck import limits
from unstuck.parsing.convert import to_wire
from unstuck.store.records import dump_record
from unstuck.store.secrets import asks_for_a_secret
from unstuck.text.masking import CONTEXT_CHARACTERS, MASK, mask_secrets

Rule = Callable[[Any], object]

_IDENTIFIERS = ("id", "run", "agentId", "name", "cwd", "server")
"""Fields that stay unmasked: records are found by them, and a random id looks like a secret."""
_ECHOING = ("subject", "reason", "message", "answer", "quote")
"""Fields that quote a screen, which may show what a person has typed."""
_SHORTEST_ECHO = 4
"""A shorter answer would be found in texts that don't quote it."""
_ANSWERS_KEPT = 20


@frozen
class Withholding:
    """What must be left out of one agent's records, besides what looks like a secret."""

    messages: bool = False
    """`storeMessages` is off."""
    answers: tuple[str, ...] = ()
    """What a person answered that may not be stored."""

    def covers(self, question: str | None) -> bool:
        """Whether a typed answer to the question is left out."""
        return self.messages or asks_for_a_secret(question or "")

    def after(self, question: str | None, answer: str) -> Withholding:
        if len(answer) < _SHORTEST_ECHO or not self.covers(question):
            return self
        return evolve(self, answers=(*self.answers, mask_secrets(answer))[-_ANSWERS_KEPT:])

    def from_text(self, text: str) -> str:
        for answer in self.answers:
            text = re.sub(rf"(?<!\w){re.escape(answer)}(?!\w)", MASK, text)
        return text


ONLY_SECRETS = Withholding()


def exact(value: object) -> object:
    return value


def stored_text(text: str | None, most: int = limits.STORED_CHARACTERS) -> str | None:
    """Mask the text and then cut it, since half a secret may not look like one."""
    return text and mask_secrets(text[: most + CONTEXT_CHARACTERS])[:most]


@frozen
class Privacy:
    """What one kind of record needs besides masking. Fields have their wire names, at any depth."""

    rules: Mapping[str, Rule] = field(factory=dict)
    """What is done to a field in place of masking."""
    messages: Mapping[str, str | None] = field(factory=dict)
    """The fields that `storeMessages` covers, and what stands in each when that is off."""
    masks: bool = True

    def dump(self, record: object, withholding: Withholding) -> bytes:
        fields = to_wire(record)
        return dump_record(self._kept(fields, "", withholding) if self.masks else fields)

    def _kept(self, value: object, name: str, withholding: Withholding) -> object:
        if name in self.messages and withholding.messages:
            return self.messages[name]
        if name in self.rules:
            value = self.rules[name](value)
        elif isinstance(value, dict):
            return {key: self._kept(each, key, withholding) for key, each in value.items()}
        elif isinstance(value, list):
            return [self._kept(each, name, withholding) for each in value]
        elif isinstance(value, str) and name not in _IDENTIFIERS:
            value = stored_text(value)
        # Answers are removed last, since one may be the very word that gives a secret away.
        echoes = name in _ECHOING and isinstance(value, str)
        return withholding.from_text(str(value)) if echoes else value
