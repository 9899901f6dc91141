"""The params and results of the methods about the guard and what was learned."""

from __future__ import annotations

from attrs import frozen


@frozen
class GuardCheckParams:
    """A command to judge. It is never run."""

    command: str
    """A shell line."""
    cwd: str | None = None
    """Where it would run. The default is the client's folder, else the server's."""


@frozen
class ForgetParams:
    """Which learned entry to forget."""

    id: str
    """The entry's id in `learned/list`."""


@frozen
class Verdict:
    """What the guard says."""

    hold: str | None
    """Why it holds the command, or null when it passes."""


@frozen
class LearnedEntry:
    """A prompt that was learned, or a command or tool that a person allowed for one project."""

    id: str
    """What to pass to `learned/forget`."""
    kind: str
    """`prompt`, `command` or `tool`."""
    text: str
    """The question, the command or the tool's name, with its secrets masked."""
    keys: str | None
    """What answers the prompt."""
    scope: str
    """The program that asks the prompt, or the project in which it is allowed."""
    timestamp: int
    """When it was saved."""


@frozen
class LearnedList:
    """All that was learned."""

    entries: tuple[LearnedEntry, ...]
    """Oldest first."""
