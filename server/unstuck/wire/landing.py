"""The params and results of the methods that end an agent's work in its worktree."""

from __future__ import annotations

from attrs import frozen


@frozen
class WorktreeParams:
    """Names an agent that works in a worktree that Unstuck made. It may have left the list."""

    agent_id: str | None = None
    """An agent in the list."""
    name: str | None = None
    """In place of `agentId`: an agent's or a worktree's name, first in the client's project."""
    dry_run: bool | None = None
    """Only say what would be done."""
    plan_id: str | None = None
    """From a dry run. If it would concern other work by now, nothing is done."""


@frozen
class LandParams(WorktreeParams):
    """Whose work to land, and how."""

    squash: bool | None = None
    """Make one commit of all the work."""
    message: str | None = None
    """For the commit that is made. The default comes from the agent's tasks."""
    onto: str | None = None
    """The branch to land on, in place of the one that the worktree started from."""
    mend: bool | None = None
    """After error 1012: land nothing, and queue the mending to the agent."""


@frozen
class DiscardParams(WorktreeParams):
    """Whose work to discard."""

    undo: bool | None = None
    """Bring back a worktree that was discarded or landed, with its branch. No agent is started."""


@frozen
class NameParams:
    """A name that a person is typing."""

    name: str
    """For a worktree and its branch."""


@frozen
class NameVerdict:
    """Whether a worktree can have that name."""

    refusal: str | None
    """Why not, or null."""


@frozen
class WorktreePlan:
    """What would be done with a worktree, or has been."""

    title: str
    """In one line, such as `Land checkout on main`."""
    lines: tuple[str, ...]
    """The steps, and what a person should know. Show them all."""
    plan_id: str
    """Pass it on, to do this."""
    done: bool
    """The plan has been carried out."""


@frozen
class Progress:
    """How far a request has come."""

    text: str
    """A step, or a line that `setup`, `verify` or a commit hook has printed."""
