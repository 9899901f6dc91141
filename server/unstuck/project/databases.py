"""A database and the logs beside it are saved and put back together, or it would be corrupt."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from unstuck.guard.path_names import DATABASE_FILE
from unstuck.parsing.regular_files import open_regular
from unstuck.project.changes import SavedFile
from unstuck.project.inventory import stamp_of

LOGS = ("-wal", "-journal", ".wal")
"""The endings of SQLite's, and of DuckDB's."""
_SHARED_MEMORY = "-shm"


def left_behind(root: Path, path: str, as_then: Collection[str]) -> str | None:
    """A file with content that belongs with this one, and is not among those `as_then`."""
    return next((it for it in _family(path) if it not in as_then and stamp_of(root, it)), None)


def is_open(root: Path, path: str) -> bool:
    """Whether a program has locked the database. It would write on to the replaced files."""
    database = _family(path)[0]
    shared = database + _SHARED_MEMORY
    is_database = path != database or DATABASE_FILE.search(path) or stamp_of(root, shared)
    return bool(is_database) and any(_is_locked(root / each) for each in (database, shared))


def live(
    root: Path,
    paths: Iterable[str],
    moving: Collection[str],
    then: Mapping[str, SavedFile],
    now: Mapping[str, SavedFile],
) -> dict[str, int]:
    """The files of databases that go on being written and have not shrunk, with their old sizes.

    The files in `moving` have been written by others than the turns.
    """
    found: dict[str, int] = {}
    for database in among(path.removesuffix(_SHARED_MEMORY) for path in paths):
        files = (*_family(database), database + _SHARED_MEMORY)
        sizes = {each: then[each].size if each in then else 0 for each in files}
        has_grown = database in now and now[database].size >= sizes[database]
        if has_grown and (any(each in moving for each in files) or is_open(root, database)):
            found |= sizes
    return found


def among(paths: Iterable[str]) -> set[str]:
    """The databases that these files are, or are the logs of.

    A log may grow while it is read. The copy is sound as long as the database itself stands still.
    """
    return {_family(path)[0] for path in paths if path.endswith(LOGS) or DATABASE_FILE.search(path)}


def with_logs(databases: Iterable[str]) -> set[str]:
    return {each for database in databases for each in _family(database)}


def _family(path: str) -> tuple[str, ...]:
    endings = (*LOGS, _SHARED_MEMORY)
    database = next((path.removesuffix(each) for each in endings if path.endswith(each)), path)
    return (database, *(database + each for each in LOGS))


def _is_locked(path: Path) -> bool:
    with suppress(OSError), os.fdopen(open_regular(path, os.O_RDWR), "rb") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False
