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
from unstuck.store.worktrees import WorktreeStore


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
    store, name = WorktreeStore(paths.state_folder()), shlex.quote(agent_name)
    for record in store.all():
        removal = record.removal
        if removal and removal.at >= started_at and Path(cwd).is_relative_to(record.root):
            fate = Fate.LANDED if removal.landed else Fate.DISCARDED
            command = None if removal.landed else f"unstuck discard {name} --undo"
            return WorktreeStanding(record.name, record.base, fate, False, command)
    if site := site_at(store, find_worktree(cwd, env), env):
        with suppress(GitError):
            base, is_dirty = site.base, bool(uncommitted(site.git))
            ahead = site.git.ask("rev-list", "--count", f"refs/heads/{base}..HEAD") != "0"
            verb = "land" if is_dirty or ahead else "discard"
            name = name if agent_name in site.record.agents else shlex.quote(site.name)
            return WorktreeStanding(site.name, base, Fate.OPEN, is_dirty, f"unstuck {verb} {name}")
    return None
