"""What Always Allow Here saves: one command line or one tool, for a repository's worktrees."""

from __future__ import annotations

from attrs import frozen

from unstuck.core.hooks import CallKind, ToolCall
from unstuck.core.host import Memory
from unstuck.guard import Place


@frozen
class Allowance:
    kind: CallKind
    text: str

    def is_saved(self, memory: Memory, place: Place) -> bool:
        """Version 0.1.0 saved it for the linked worktree alone, so that is looked up too."""
        scopes = {place.project, _scope(place)}
        return any(memory.is_allowed(scope, self.text, self.kind.value) for scope in scopes)

    def save(self, memory: Memory, place: Place) -> str:
        """Returns the reason for the audit log."""
        memory.allow(_scope(place), self.text, self.kind.value)
        return f"Allowed in {_scope(place)} from now on"


def allowance_for(call: ToolCall, place: Place) -> Allowance | None:
    """None for a command after a `cd`, since the same line would act on other files there."""
    if call.fault:
        return None
    if call.kind is CallKind.TOOL:
        return Allowance(call.kind, call.tool)
    at_start = call.cwd == starting_folder(call, place)
    return Allowance(CallKind.COMMAND, call.command) if call.command and at_start else None


def starting_folder(call: ToolCall, place: Place) -> str:
    """A CLI that moves to a linked worktree, as `claude -w` does, starts at the top of it."""
    return place.cwd if call.worktree == place.project else call.worktree


def _scope(place: Place) -> str:
    return place.main_checkout or place.project
