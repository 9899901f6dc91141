"""What has become of the work in an agent's worktree, for the report. It needs no server."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum, auto
from pathlib import Path

from attrs import frozen

from unstuck.config import paths
from unstuck.project.git import GitError
from unstuck.project.linked.site import site_at, uncommitted
from unstuck.project.worktree import find_worktree
from unstuck.store.worktrees import StoredWorktree, WorktreeStore


class Fate(StrEnum):
    OPEN = auto()
    LANDED = auto()
    DISCARDED = auto()


@frozen
class WorktreeStanding:
    branch: str
    base: str | None
    fate: Fate
    uncommitted: bool
    next_command: str | None


def standing_of(
    cwd: str, agent_name: str, started_at: float, env: Mapping[str, str]
) -> WorktreeStanding | None:
    """None unless the agent worked in one of Unstuck's worktrees."""
    store = WorktreeStore(paths.state_folder())
    records = store.all()
    for record in records:
        removal = record.removal
        if removal and removal.at >= started_at and Path(cwd).is_relative_to(record.root):
            fate = Fate.LANDED if removal.landed else Fate.DISCARDED
            name = _handle(record, agent_name, records)
            command = None if removal.landed else f"unstuck discard {name} --undo"
            return WorktreeStanding(record.name, record.base, fate, False, command)
    if site := site_at(store, find_worktree(cwd, env), env):
        with suppress(GitError):
            base, is_dirty = site.base, bool(uncommitted(site.git))
            ahead = site.git.ask("rev-list", "--count", f"refs/heads/{base}..HEAD") != "0"
            verb = "land" if is_dirty or ahead else "discard"
            name = _handle(site.record, agent_name, records)
            return WorktreeStanding(site.name, base, Fate.OPEN, is_dirty, f"unstuck {verb} {name}")
    return None


def _handle(record: StoredWorktree, agent_name: str, records: list[StoredWorktree]) -> str:
    """What a command calls it: its id, where its name would lead to another worktree."""
    name = agent_name if agent_name in record.agents else record.name
    alike = [it for it in records if it.is_removed == record.is_removed]
    latest = {it.root: it for it in alike if name in (it.name, *it.agents)}
    is_ambiguous = record in records and [*latest.values()] != [record]
    return record.id if is_ambiguous else shlex.quote(name)
