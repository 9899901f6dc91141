"""A database and the logs beside it go back together or not at all, or it would be corrupt."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from unstuck.project.inventory import stamp_of

_LOGS = ("-wal", "-journal", ".wal")
"""The endings of SQLite's, and of DuckDB's."""
_SHARED_MEMORY = "-shm"


def left_behind(root: Path, path: str, as_then: Collection[str]) -> str | None:
    """A file with content that belongs with this one, and is not among those `as_then`."""
    endings = (*_LOGS, _SHARED_MEMORY)
    database = next((path.removesuffix(each) for each in endings if path.endswith(each)), path)
    family = (database, *(database + each for each in _LOGS))
    return next((each for each in family if each not in as_then and stamp_of(root, each)), None)


def is_open(root: Path, path: str) -> bool:
    """A program that has it open would go on to write a log for the file that was replaced."""
    return stamp_of(root, path + _SHARED_MEMORY) is not None
