"""Prompts that were learned, and commands and tools that a person allowed for one project."""

from __future__ import annotations

import hashlib
import secrets
from pathlib import Path

from attrs import evolve, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.store.privacy import Privacy, exact, stored_text
from unstuck.store.record_directory import RecordDirectory
from unstuck.wire.guarding import LearnedEntry

_DIGEST_ROUNDS = 20_000
"""Enough for a few milliseconds, so that guesses at a masked secret are slow."""


@frozen
class _StoredEntry(LearnedEntry):
    salt: str | None = None
    digest: str | None = None
    """The hash of the whole text, where that had to be masked or cut."""


class _Directory(RecordDirectory[_StoredEntry]):
    privacy = Privacy({"scope": exact})


class LearnedStore:
    """An entry's id comes from its content, so a look-up opens one file and is never stale."""

    def __init__(self, state_folder: Path) -> None:
        self._directory = _Directory(state_folder / "learned", _StoredEntry)

    def entries(self) -> list[LearnedEntry]:
        """Oldest first."""
        found = (self._directory.get(key) for key in self._directory.keys())  # noqa: SIM118
        return [
            LearnedEntry(each.id, each.kind, each.text, each.keys, each.scope, each.timestamp)
            for each in sorted(filter(None, found), key=lambda entry: entry.timestamp)
        ]

    def forget(self, entry_id: str) -> None:
        if entry_id not in self._directory.keys():  # noqa: SIM118
            raise UnstuckError(Code.INVALID_PARAMS, f"id: nothing learned has the id {entry_id!r}")
        self._directory.remove(entry_id)

    def keys_for(self, program: str, question: str) -> str | None:
        entry = self._find("prompt", program, question)
        return entry.keys if entry else None

    def learn(self, program: str, question: str, keys: str) -> None:
        self._add("prompt", program, question, keys)

    def is_allowed(self, project: str, text: str, kind: str = "command") -> bool:
        return self._find(kind, project, text) is not None

    def allow(self, project: str, text: str, kind: str = "command") -> None:
        self._add(kind, project, text, None)

    def _find(self, kind: str, scope: str, text: str) -> LearnedEntry | None:
        # Version 0.2.0 stored every text unmasked.
        for stored in {text, stored_text(text)}:
            entry = self._directory.get(_id_of(kind, scope, stored))
            if entry and (entry.kind, entry.scope) == (kind, scope) and _is_for(entry, text):
                return entry
        return None

    def _add(self, kind: str, scope: str, text: str, keys: str | None) -> None:
        stored, now = stored_text(text), epoch_now()
        entry = _StoredEntry(_id_of(kind, scope, stored), kind, text, keys, scope, now)
        if stored != text:
            salt = secrets.token_hex(8)
            entry = evolve(entry, salt=salt, digest=_digest(text, salt))
        self._directory.put(entry.id, entry)


def _is_for(entry: _StoredEntry, text: str) -> bool:
    return entry.digest == _digest(text, entry.salt) if entry.salt else entry.text == text


def _digest(text: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", ascii(text).encode(), salt.encode(), _DIGEST_ROUNDS).hex()


def _id_of(*parts: str | None) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:10]
