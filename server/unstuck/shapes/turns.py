"""An agent's turns and tasks: queued, checked, and what was found about them."""

from __future__ import annotations

from attrs import Factory, frozen

from unstuck.shapes import CheckStatus, FindingKind, Outcome
from unstuck.shapes.usage import Usage


@frozen
class Finding:
    """Something that a person should know about a task."""

    kind: FindingKind
    """What it is about."""
    task: int | None
    """The task's number. Null if the agent has no turn of it, as after a resume."""
    text: str
    """What was found."""
    quote: str | None = None
    """The words of the agent or of its check, to show after `text`."""
    command: str | None = None
    """A shell line that deals with it."""
    needs_you: bool = False
    """False if it is only shown, or has been marked as seen."""
    planned: bool = False
    """Automation still has a step to take about it."""
    found_at: int = 0
    """When it was found."""


@frozen
class Verification:
    """A run of `verify` after a turn."""

    status: CheckStatus
    """How it stands."""
    command: str
    """The shell line."""
    exit_code: int | None = None
    """Null while it runs, and if it could not start or was stopped."""
    output: str = ""
    """The last 8 KB that it printed, as plain text with secrets masked."""
    attempt: int = 1
    """One more than the number of failures that the task has had sent back."""


@frozen
class CheckSummary:
    """Whether a task is checked, or only claimed to be done."""

    status: CheckStatus | None
    """Null if no check has run. It is `running` also while the agent mends a failure."""
    text: str
    """The same in words."""


@frozen
class Turn:
    """One message to an agent, and its reply."""

    number: int
    """Counts from 1, and goes on through a restart."""
    message: str | None
    """What started it, if that is known."""
    answer: str | None
    """The whole reply from a hook, or else as much of it as the screen showed."""
    started_at: int
    """When it began."""
    ended_at: int | None
    """When it ended."""
    outcome: Outcome
    """How it ended."""
    task: int = Factory(lambda turn: turn.number, takes_self=True)
    """The task that it belongs to: a person's message, with the follow-ups that Unstuck added."""
    findings: tuple[Finding, ...] = ()
    """What was found out during it, or after its end."""
    verification: Verification | None = None
    """The check that followed it. Null without `verify`, and if the next turn cut the check off."""
    on_purpose: bool = False
    """The turn was interrupted by a key or by a person's denial, and not by a mishap."""
    usage: Usage | None = None
    """What was spent from its start until the next turn's. Null if nothing is known."""


@frozen
class TurnSummary:
    """What a task has done to the project's files, in all its turns."""

    task: int
    """The task's number."""
    turn: int
    """The number of its last turn."""
    files: int
    """How many files it changed."""
    added: int
    """Lines added."""
    removed: int
    """Lines removed."""
    undone: bool
    """The task's changes have been undone."""
    deleted: int = 0
    """How many of the files it deleted."""


@frozen
class QueuedTask:
    """A message that waits for the turn before it to end."""

    id: int
    """Counts from 1 for each agent."""
    text: str
    """The message."""
    verify: str | None = None
    """The task's own check."""
    device: str | None = None
    """The browser from which it was queued."""
    continues: int | None = None
    """Set if a handover has queued it: the number of the unfinished task that it goes on with."""


@frozen
class QueueStatus:
    """An agent's queue, in short. `agent/queue` lists it."""

    length: int
    """How many tasks wait."""
    next: str
    """The start of the first task's text."""
    reason: str | None
    """Why the first task is not being sent."""
    stopped: bool
    """The queue has stopped, and only a person can resume it."""
    last_id: int = 0
    """The id of the task that was queued last."""
    unstored: tuple[int, ...] = ()
    """The ids of the tasks that would end with the server: they seem to hold a secret, or
    `storeMessages` is off. Tell the person who queues one."""
