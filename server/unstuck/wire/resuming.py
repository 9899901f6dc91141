"""The params and results of the methods that bring back the agents of a server that ended."""

from __future__ import annotations

from attrs import frozen

from unstuck.shapes.snapshot import Snapshot


@frozen
class ResumeParams:
    """Which stored agents to bring back."""

    names: tuple[str, ...] | None = None
    """Only those with these names or ids. Absent means all, less those that may repeat work."""
    forget: bool | None = None
    """Drop them from the stored list instead."""
    discard_tasks: bool | None = None
    """With `forget`, drop their queued tasks. Without this, having any is error 1011."""


@frozen
class Resumable:
    """An agent whose server has ended."""

    id: str
    """Selects this agent alone in `agent/resume`."""
    name: str
    """The agent's name, which another may share."""
    cwd: str
    """Where it worked."""
    origin: str | None
    """The label that its client gave it."""
    restart_repeats: bool
    """Bringing it back runs its command again, which may repeat work."""


@frozen
class ResumableList:
    """What `agent/resume` can bring back."""

    agents: tuple[Resumable, ...]
    """The agents."""


@frozen
class Resumed:
    """What `agent/resume` did."""

    agents: tuple[Snapshot, ...]
    """The agents that are back."""
    failures: tuple[str, ...]
    """Why each of the others is not. They stay in the stored list."""
    warnings: tuple[str, ...] = ()
    """What differs for those that are back, such as their environment."""
