"""The params and results of every method. The docstrings become the protocol's schema."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import Any

from attrs import field, frozen

from unstuck.parsing.validators import between, colour, not_empty
from unstuck.settings import command_or_preset, shell_line
from unstuck.shapes import Mode
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot, Transition
from unstuck.shapes.turns import QueuedTask, QueueStatus, Turn
from unstuck.shapes.usage import TaskUsage

PROTOCOL_VERSION = 1
PROTOCOL_REVISION = 1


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
class StopParams:
    """How to stop. `params` may be left out."""

    discard_tasks: bool | None = None
    """Stop though queued tasks are not stored. Without this, that is error 1011."""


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
class ResumeParams:
    """Which stored agents to bring back."""

    names: tuple[str, ...] | None = None
    """Only those with these names or ids. Absent means all, less those that may repeat work."""
    forget: bool | None = None
    """Drop them from the stored list instead."""
    discard_tasks: bool | None = None
    """With `forget`, drop their queued tasks. Without this, having any is error 1011."""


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
class PauseParams:
    """Whether to pause."""

    paused: bool
    """True makes every agent behave as in `manual`, until false is sent."""


@frozen
class HelloParams:
    """Who is calling the shared server."""

    version: str
    """The client's release."""
    cwd: str | None = None
    """The folder that its agents start in."""
    env: dict[str, str] | None = None
    """The environment that its agents get."""
    device: str | None = None
    """The device that it acts for. The audit log names it with each answer and queued task."""


@frozen
class ResourceLimit:
    """One of a process's resource limits."""

    soft: int | None = field(validator=between(0))
    """The limit in force. Null is unlimited."""
    hard: int | None = field(validator=between(0))
    """How far it may be raised. Null is unlimited."""


@frozen
class InheritParams:
    """What this client's agents take from it, as its own child processes would."""

    umask: int = field(validator=between(0, 0o777))
    """The client's file mode mask."""
    niceness: int = field(validator=between(-20, 20))
    """The client's scheduling priority, as `nice` prints it."""
    limits: dict[str, ResourceLimit]
    """By name without `RLIMIT_`, such as `NOFILE`. One that the system lacks is ignored."""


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


@frozen
class Preset:
    """A way to start an agent."""

    name: str
    """For people."""
    command: tuple[str, ...]
    """For `agent/spawn`."""
    mode: Mode | None
    """The mode that the user saved with it."""
    saved: bool
    """True if it comes from the config file, false for a CLI found on PATH."""


@frozen
class PresetList:
    """What can be started."""

    presets: tuple[Preset, ...]
    """The CLIs found on PATH, with the flag that makes each ask, then the saved presets."""
    default_mode: Mode
    """The mode of an agent that is spawned without one."""


@frozen
class ServerInfo:
    """The server itself."""

    version: str
    """The server's release."""
    protocol_version: int
    """Rises only with a change that breaks clients."""
    pid: int
    """The server's process id."""
    shared: bool
    """The server's agents outlive this connection."""
    paused: bool
    """All automation is paused."""
    keeper_pid: int | None = None
    """The process that keeps its agents for the next server. Ids hold while this stays the same."""
    stopping: bool = False
    """The server is ending in good order, and its agents can then be resumed."""
    protocol_revision: int = PROTOCOL_REVISION
    """Rises when a release adds to the protocol. A server that leaves it out has revision 0."""


@frozen
class Metrics:
    """The server's metrics."""

    text: str
    """In the Prometheus text format."""


@frozen
class StateChanged:
    """An agent has changed."""

    agent_id: str
    """The agent."""
    snapshot: Snapshot
    """How it is now."""
    transition: Transition | None
    """Null unless the state changed."""


@frozen
class HookHeard:
    """An event from an agent's hook, for a recording."""

    agent_id: str
    """The agent."""
    event: str
    """The text of an asciicast event of type `h`. Its contents are not part of the protocol."""


@frozen
class Output:
    """What an agent wrote, without the terminal queries that the server has answered."""

    agent_id: str
    """The agent."""
    data: str
    """The text, escape sequences included."""
    reset: bool
    """`data` is a whole repaint, in place of output that this client missed."""
