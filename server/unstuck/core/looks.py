"""What the core asks of whoever can look at the disk. A replay looks at nothing."""

from __future__ import annotations

from collections.abc import Callable

from unstuck.errors import UnstuckError
from unstuck.guard.disk import Disk

GuardCheck = Callable[[Disk], str | None]
"""Gives the guard's reason to hold, if any."""
Looked = Callable[[str | UnstuckError | None], None]


class Looks:
    def start(self, check: GuardCheck, done: Looked) -> bool:
        """Run the check off the event loop. True if `done` will get its result, or its failure."""
        return False

    def note_doing(self, *, waits: bool, runs_a_tool: bool) -> None:
        """Whether the agent waits at a prompt that has had no key yet, or is seen to run a tool."""
