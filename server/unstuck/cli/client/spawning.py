"""Starts an agent for a command, and prints what its person should know."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from unstuck.cli.client.connection import Connection
from unstuck.cli.printing import warn

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot, SpawnParams


def spawn_agent(connection: Connection, params: SpawnParams) -> Snapshot:
    agent = connection.call("agent/spawn", params)
    if notice := agent["hooksNotice"]:
        warn(f"{notice}.")
    if notice := agent["folderNotice"]:
        warn(f"{notice}: `--worktree NAME`.")
    if (notice := agent["checkpointNotice"]) and _project_is_too_wide(agent["cwd"]):
        warn(f"{notice}.")
    return agent


def _project_is_too_wide(cwd: str) -> bool:
    """Whether `cwd` or its repository is as wide as the home. Merely lacking git doesn't count."""
    from unstuck.project.worktree import find_worktree

    worktree = find_worktree(cwd, os.environ)
    return not worktree.is_project or worktree.passed_over is not None
