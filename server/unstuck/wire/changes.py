"""The params and results of the methods about an agent's files."""

from __future__ import annotations

from attrs import field, frozen

from unstuck.parsing.validators import between
from unstuck.shapes import ChangeKind


@frozen
class TurnParams:
    """Names a task or a turn of an agent, which may have left the list."""

    agent_id: str | None = None
    """An agent in the list."""
    name: str | None = None
    """In place of `agentId`: the latest agent of this name, or with this `run`, in any server."""
    turn: int | None = field(default=None, validator=between(1))
    """One turn's number, in place of `task`."""
    task: int | None = field(default=None, validator=between(1))
    """The task's number. With neither, the last task is meant."""


@frozen
class DiffParams(TurnParams):
    """Whose changes to show."""

    all: bool | None = None
    """Show what all its tasks have changed together."""
    patch_file: str | None = None
    """An absolute path for a new file, which gets the whole patch, exact to the byte."""


@frozen
class UndoParams(TurnParams):
    """What to take back: that task or turn, and every later one."""

    dry_run: bool | None = None
    """Only say what would be done."""
    plan_id: str | None = None
    """From a dry run. If something else would be done by now, nothing is."""
    force: bool | None = None
    """Go on in spite of conflicts."""
    held: bool | None = None
    """Go back only to just before its last held call."""
    redo: bool | None = None
    """Take back the last undo instead."""


@frozen
class ChangedFile:
    """A file that differs."""

    path: str
    """From the project's root."""
    kind: ChangeKind
    """What happened to it."""
    added: int | None
    """Lines added. Null for a binary file."""
    removed: int | None
    """Lines removed, likewise."""


@frozen
class Diff:
    """What an agent changed."""

    title: str
    """What is shown, such as `task 3 of claude`."""
    root: str
    """The project."""
    file_count: int
    """How many files differ."""
    files: tuple[ChangedFile, ...]
    """The first 5,000 of them."""
    patch: str
    """A unified diff, for reading. To apply one, use `patchFile`."""
    truncated: bool
    """The patch was cut, at 1 MiB."""
    notices: tuple[str, ...]
    """What the diff lacks, or may wrongly hold."""


@frozen
class UndoneFile:
    """A file that an undo changes."""

    path: str
    """From the project's root."""
    kind: ChangeKind
    """What the undo does to it."""
    conflict: str | None
    """Why the undo stops at it, unless forced."""
    blocked: bool
    """Even a forced undo leaves it as it is."""


@frozen
class Undo:
    """What an undo did, or would do."""

    title: str
    """What is taken back, such as `tasks 2 to 3 of claude`."""
    root: str
    """The project."""
    plan_id: str
    """Pass it on, to do exactly this."""
    file_count: int
    """How many files it concerns."""
    files: tuple[UndoneFile, ...]
    """The first 5,000 of them, conflicts first."""
    notices: tuple[str, ...]
    """What it can't undo."""
    done: bool
    """The files were changed."""
    lines: tuple[str, ...] = ()
    """All of that in words: a heading, a line for each file, and one for each notice."""


@frozen
class WorktreeState:
    """Whether an agent's worktree can go."""

    path: str | None
    """Null unless Unstuck made the worktree that the agent works in."""
    keep: str | None
    """Why it must stay. Null if it is clean and merged, and no other agent uses it."""
    ignored: tuple[str, ...]
    """Its first 20 ignored files and folders. They would go with it, so name them in an offer."""
