"""What git does not know about the worktrees that Unstuck made, such as where each is to land."""

from __future__ import annotations

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import field, frozen

from unstuck.store.privacy import Privacy, exact
from unstuck.store.record_directory import RecordDirectory
from unstuck.store.records import naming_failures, open_private
from unstuck.store.secrets import masked_command


@frozen
class Removal:
    """A worktree that was moved aside, from where it can be brought back."""

    at: int
    days: int
    folder: str
    """Where it is kept."""
    git_folder: str | None
    """Where git had the worktree's HEAD and index."""
    tip: str | None
    """The commit of its branch, if the branch goes too."""
    landed: bool
    finished: bool = False
    """Until then some of it may still be in its place, as after a kill."""


@frozen
class StoredWorktree:
    id: str
    name: str
    """Also its branch's."""
    root: str
    repository: str
    """The folder that all worktrees of the repository share."""
    base: str | None = None
    """The branch that it started from. Unknown for a detached HEAD, and where 0.2.0 made it."""
    owns_branch: bool = True
    """False for a branch that was there before the worktree."""
    port: int | None = None
    ready: bool = False
    """The worktree's files were copied and `setup` has passed."""
    agents: tuple[str, ...] = ()
    """The names of the agents that were started in the worktree."""
    cwd: str | None = None
    """Where the last of them was started."""
    config: dict[str, Any] = field(factory=dict)
    """That agent's own settings for landing and discarding."""
    sandbox: str = ""
    """The start of a shell line that confines a program as that agent was."""
    removal: Removal | None = None

    @property
    def is_removed(self) -> bool:
        return self.removal is not None and self.removal.finished


class WorktreeStore(RecordDirectory[StoredWorktree]):
    privacy = Privacy(
        dict.fromkeys(("root", "repository", "base", "agents", "folder", "gitFolder", "tip"), exact)
        | dict.fromkeys(
            ("verify", "setup", "sandbox"), lambda line: line and masked_command([line])[0]
        )
    )

    def __init__(self, state_folder: Path) -> None:
        self.folder = state_folder / "worktrees"
        super().__init__(self.folder, StoredWorktree)

    def all(self) -> list[StoredWorktree]:
        """In the order of their removal, and then those that are in place."""
        records = filter(None, map(self.get, self.keys()))
        return sorted(records, key=lambda it: it.removal.at if it.removal else float("inf"))

    def file_for(self, subject: str, suffix: str) -> Path:
        return self.folder / f"{hashlib.sha256(os.fsencode(subject)).hexdigest()[:16]}.{suffix}"

    @contextmanager
    def locked(self, subject: str, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Locks the subject across all servers. `waiting` is called before a wait."""
        path = self.file_for(subject, "lock")
        with naming_failures(path):
            lock = open_private(path, os.O_RDWR)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                waiting()
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        finally:
            os.close(lock)
