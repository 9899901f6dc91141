"""Turns every record into the bytes that are stored, with its secrets masked.

A text is masked unless its store has a rule for its field, so a new field is private by default.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from attrs import field, frozen

from unstuck import limits
from unstuck.parsing.convert import to_wire
from unstuck.store.records import dump_record
from unstuck.text.masking import mask_secrets
from unstuck.text.plain import CONTEXT_CHARACTERS

Rule = Callable[[Any], object]

_IDENTIFIERS = ("id", "run", "agentId", "name", "cwd", "server")
"""Records are found by these, and a random id would be taken for a secret."""


def exact(value: object) -> object:
    return value


def stored_text(text: str | None, most: int = limits.STORED_CHARACTERS) -> str | None:
    """Masked before it is cut, since half a secret may not look like one."""
    return text and mask_secrets(text[: most + CONTEXT_CHARACTERS])[:most]


@frozen
class Privacy:
    """What one kind of record needs besides masking. Fields have their wire names, at any depth."""

    rules: Mapping[str, Rule] = field(factory=dict)
    """What is done to a field in place of masking."""
    messages: Mapping[str, str | None] = field(factory=dict)
    """The fields that `storeMessages` covers, and what stands in each when that is off."""
    masks: bool = True

    def dump(self, record: object, *, with_messages: bool) -> bytes:
        fields = to_wire(record)
        return dump_record(self._kept(fields, "", with_messages) if self.masks else fields)

    def _kept(self, value: object, name: str, with_messages: bool) -> object:
        if name in self.messages and not with_messages:
            return self.messages[name]
        if name in self.rules:
            return self.rules[name](value)
        if isinstance(value, dict):
            return {key: self._kept(each, key, with_messages) for key, each in value.items()}
        if isinstance(value, list):
            return [self._kept(each, name, with_messages) for each in value]
        return stored_text(value) if isinstance(value, str) and name not in _IDENTIFIERS else value
