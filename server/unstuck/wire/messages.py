"""The params and results of the methods that start, drive and read an agent.

The docstrings in this package become the protocol's schema.
"""

from __future__ import annotations

from enum import StrEnum, auto
from typing import Any

from attrs import field, frozen

from unstuck.parsing.validators import between, colour, not_empty
from unstuck.settings import command_or_preset, shell_line
from unstuck.shapes import Mode
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot
from unstuck.shapes.turns import QueuedTask, QueueStatus, Turn
from unstuck.shapes.usage import TaskUsage


class Awaited(StrEnum):
    """A state, any `prompt`, a prompt that is `held` for a person, or a turn that is `done`."""

    WAITING = auto()
    THINKING = auto()
    GENERATING = auto()
    TOOL_EXECUTING = auto()
    COMPACTING = auto()
    ERROR = auto()
    STALLED = auto()
    IDLE = auto()
    EXITED = auto()
    PROMPT = auto()
    DONE = auto()
    HELD = auto()


@frozen
class NoParams:
    """Nothing. `params` may be left out."""


@frozen
class AgentParams:
    """Names one agent."""

    agent_id: str
    """The agent."""


@frozen
class SeenParams:
    """What a person has seen of an agent."""

    agent_id: str
    """The agent."""
    answer_only: bool | None = None
    """They have only looked at its terminal, so findings and the report stay as they are."""


@frozen
class SpawnParams:
    """What to start, and how."""

    command: tuple[str, ...] = field(validator=not_empty)
    """The program and its arguments. No shell is involved."""
    cwd: str | None = None
    """Where. The default is the client's folder, else the server's."""
    env: dict[str, str | None] | None = None
    """Laid over the client's environment, else the server's. `null` unsets a variable."""
    name: str | None = None
    """A name for people."""
    cols: int | None = field(default=None, validator=between(1))
    """The terminal's width, 120 by default."""
    rows: int | None = field(default=None, validator=between(1))
    """The terminal's height, 40 by default."""
    cli_type: str | None = None
    """A built-in profile, such as `claude` or `other`, or a user's. Recognised when absent."""
    mode: Mode | None = None
    """The default comes from the config file, else `manual`."""
    until: str | None = None
    """A time of day, such as `07:30` or `7am`, at which the mode falls back to `manual`."""
    config: dict[str, Any] | None = None
    """Settings for this agent alone."""
    origin: str | None = None
    """Any label by which the client will know its own agents again."""
    attach: bool | None = None
    """Attach from the first byte: `agent/output` follows the reply."""
    foreground: str | None = field(default=None, validator=colour)
    """The text colour of the client's terminal, as `#rrggbb`. An agent picks its theme by it."""
    background: str | None = field(default=None, validator=colour)
    """The background colour of the client's terminal, as `#rrggbb`."""
    worktree: str | None = None
    """Start it in the git worktree and on the branch of this name, which are made if need be."""
    kitty_keyboard: bool | None = None
    """The client's terminal has the kitty keyboard protocol, so the agent is offered it."""


@frozen
class HandoverParams(AgentParams):
    """Which CLI takes the agent's place. It gets the agent's folder and environment."""

    command: str | tuple[str, ...] = field(validator=command_or_preset)
    """The program and its arguments. A string is a preset's name, or else is split into words."""
    cli_type: str | None = None
    """Its profile. Recognised when absent."""


@frozen
class RemoveParams(AgentParams):
    """Which agent to remove."""

    remove_worktree: bool | None = None
    """Then remove its worktree and branch too. If `agent/worktree` would keep them, that fails."""
    discard_tasks: bool | None = None
    """Drop its queued tasks. Without this, an agent that has any stays, with error 1011."""


@frozen
class SnapshotParams(AgentParams):
    """Which agent to describe."""

    screen: bool | None = None
    """Add the visible rows."""


@frozen
class PromptParams(AgentParams):
    """Names one prompt of one agent."""

    prompt_id: str | None = None
    """The prompt that the person saw. Absent means whichever is pending."""


@frozen
class ApproveParams(PromptParams):
    """Which prompt to answer, and how."""

    option_id: str | None = None
    """The option to pick. Absent means allow once."""
    force: bool | None = None
    """Skip every check and send Enter, prompt or no prompt."""


@frozen
class AnswerParams(PromptParams):
    """The answer to a question."""

    option_ids: tuple[str, ...] | None = None
    """The option to pick, or with `multiSelect` all that are to be ticked."""
    text: str | None = None
    """An answer in the person's own words, on one line."""


@frozen
class DenyParams(PromptParams):
    """Which prompt to refuse, and why."""

    message: str | None = None
    """The agent gets this, and goes on."""


@frozen
class SendParams(AgentParams):
    """A message for an agent."""

    text: str = field(validator=not_empty)
    """The message. It may have several lines."""
    queue: bool | None = None
    """Answer at once, and send it when the turns before it have ended."""
    shell: bool | None = None
    """If a CLI inside the agent has ended, type it into the shell, which runs it."""
    verify: str | None = field(default=None, validator=shell_line)
    """The check of this task, in place of the agent's. An empty line means none."""


@frozen
class QueueParams(AgentParams):
    """What to do to an agent's queue. With none of these, it is only listed."""

    remove: int | None = None
    """The id of a task to remove."""
    clear: bool | None = None
    """Remove every task."""
    resume: bool | None = None
    """Go on after a stop, or after a turn that did not finish."""


@frozen
class TaskList:
    """An agent's queue."""

    tasks: tuple[QueuedTask, ...]
    """In the order in which they will be sent."""
    status: QueueStatus | None
    """Null if no task is queued."""


@frozen
class InputParams(AgentParams):
    """A person's keys."""

    data: str
    """The keys, as a terminal sends them."""


@frozen
class ResizeParams(AgentParams):
    """The size of this client's terminal."""

    cols: int = field(validator=between(1))
    """The width."""
    rows: int = field(validator=between(1))
    """The height."""


@frozen
class WaitParams(AgentParams):
    """What to wait for."""

    until: tuple[Awaited, ...] = ()
    """Any one of these ends the wait. A single name may stand without the list."""
    turn: int | None = field(default=None, validator=between(1))
    """The wait also ends once this turn or a later one has ended, and none runs or follows it up.
    If the agent rests after 5 s with no such turn begun, the error is 1007."""
    timeout_ms: int | None = field(default=None, validator=between(0))
    """Give up with error 1007 after this long. Absent means never."""


@frozen
class ConfigureParams(AgentParams):
    """What to change."""

    mode: Mode | None = None
    """The new mode. Setting it clears an earlier `until`."""
    until: str | None = None
    """A time of day, such as `07:30` or `7am`, at which the mode falls back to `manual`."""
    config: dict[str, Any] | None = None
    """The settings to change."""


@frozen
class HistoryParams:
    """Which actions to read."""

    agent_id: str | None = None
    """Only this agent's. Absent means everyone's, from earlier servers too."""
    limit: int | None = field(default=None, validator=between(0))
    """How many of the latest, 1000 by default."""


@frozen
class AgentList:
    """Agents, those that most need attention first."""

    agents: tuple[Snapshot, ...]
    """The agents."""


@frozen
class Repaint:
    """The state of a terminal."""

    data: str
    """Text that repaints it. `agent/output` follows with no gap or overlap."""


@frozen
class TurnsParams:
    """Which turns to read."""

    agent_id: str
    """The agent."""
    limit: int | None = field(default=None, validator=between(1))
    """Only this many of the latest."""


@frozen
class TurnList:
    """An agent's latest turns."""

    turns: tuple[Turn, ...]
    """Oldest first. Only the last can be running."""
    following_up: bool
    """The last turn's task is not over: a follow-up is on its way, or its findings are not in."""
    tasks: tuple[TaskUsage, ...] = ()
    """The tasks of these turns."""


@frozen
class History:
    """Part of the audit log."""

    actions: tuple[Action, ...]
    """Oldest first."""
