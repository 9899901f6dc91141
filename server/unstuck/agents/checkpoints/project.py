"""Which project an agent's checkpoints are of, and why there may be none."""

from __future__ import annotations

import os
import shutil

from unstuck.agents.starting.launch import Launch
from unstuck.core.context import Context
from unstuck.process import running
from unstuck.project.worktree import Worktree, find_worktree, is_checkout

NONE_MADE = "No checkpoints are made, since this folder"


class CheckpointProject:
    def __init__(self, launch: Launch, earlier_root: str | None) -> None:
        self._launch = launch
        # An earlier version may have taken the home for the project.
        self.worktree = find_worktree(earlier_root, launch.env) if earlier_root else launch.worktree
        self.why_none = self._obstacle()

    def look_again(self) -> None:
        """The agent may have made its folder a repository."""
        if self.why_none and is_checkout(self.worktree.root):
            self.why_none = self._obstacle()

    def follow_cli(self, context: Context) -> bool:
        """Whether the CLI has just been found in a worktree of its own, as with `claude -w`."""
        launch, grammar = self._launch, context.profile.launch
        words = " ".join(context.identity.command).replace("=", " ").split()
        is_asked_for = grammar and any(option in words for option in grammar.new_only)
        if not is_asked_for or launch.earlier_run or self.worktree.root != launch.worktree.root:
            return False
        for process in running.in_group(context.identity.pid, context.identity.pid):
            if self._is_linked(found := find_worktree(process.cwd, launch.env)):
                self.worktree = found
                return True
        return False

    def _is_linked(self, other: Worktree) -> bool:
        own = self.worktree
        return other.root != own.root and other.main_root == (own.main_root or own.root)

    def _obstacle(self) -> str | None:
        if not self.worktree.is_project:
            return f"{NONE_MADE} {self.worktree.why_no_repository}"
        has_git = shutil.which("git", path=self._launch.env.get("PATH", os.defpath))
        return None if has_git else "No checkpoints are made, since git is not installed"
