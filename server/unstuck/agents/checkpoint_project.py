"""Finds the worktree that a CLI has made for itself, as with `claude -w`."""

from __future__ import annotations

from unstuck.agents.launch import Launch
from unstuck.core.context import Context
from unstuck.process import running
from unstuck.project.worktree import Worktree, find_worktree


def own_worktree(context: Context, launch: Launch) -> Worktree | None:
    """None unless the command asks for one, and the CLI has gone there by now."""
    grammar, pid, started_in = context.profile.launch, context.identity.pid, launch.worktree
    words = " ".join(context.identity.command).replace("=", " ").split()
    if not (grammar and any(option in words for option in grammar.new_only)):
        return None
    for process in running.in_group(pid, pid):
        found = find_worktree(process.cwd, launch.env)
        is_linked = found.main_root == (started_in.main_root or started_in.root)
        if is_linked and found.root != started_in.root:
            return found
    return None
