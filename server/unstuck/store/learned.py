"""Prompts that were learned, and commands and tools that a person allowed for one project."""

from __future__ import annotations

import hashlib
import time
from pathlib import Path

from unstuck.errors import Code, UnstuckError
from unstuck.store.record_directory import RecordDirectory
from unstuck.wire.messages import LearnedEntry


class LearnedStore:
    """An entry's id comes from its content, so a look-up opens one file and is never stale."""

    def __init__(self, state_folder: Path) -> None:
        self._directory = RecordDirectory(state_folder / "learned", LearnedEntry)

    def entries(self) -> list[LearnedEntry]:
        """Oldest first."""
        found = (self._directory.get(key) for key in self._directory.keys())  # noqa: SIM118
        return sorted(filter(None, found), key=lambda entry: entry.timestamp)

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
        entry = self._directory.get(_id_of(kind, scope, text))
        exact = entry and (entry.kind, entry.scope, entry.text) == (kind, scope, text)
        return entry if exact else None

    def _add(self, kind: str, scope: str, text: str, keys: str | None) -> None:
        entry_id = _id_of(kind, scope, text)
        now = int(time.time() * 1000)
        self._directory.put(entry_id, LearnedEntry(entry_id, kind, text, keys, scope, now))


def _id_of(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:10]
