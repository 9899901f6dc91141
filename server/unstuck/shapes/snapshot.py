"""An agent at one moment, and why it is read so."""

from __future__ import annotations

from attrs import Factory, frozen

from unstuck.shapes import Attention, HealthStatus, State, Step
from unstuck.shapes.cards import Card, Notice, Offer, Work
from unstuck.shapes.prompts import Approval, Prompt
from unstuck.shapes.turns import CheckSummary, Finding, QueueStatus, TurnSummary
from unstuck.shapes.usage import Quota, Usage


@frozen
class Activity:
    """What an agent is doing, and how sure that is."""

    state: State
    """The state, after hysteresis."""
    since: int
    """When it began."""
    duration: int
    """How long it has lasted."""
    confidence: float
    """From 0 to 1. Low when no rule matches."""
    tool: str | None
    """The running tool, when the screen names it."""
    error: str | None
    """The message, in state `error`."""
    velocity: float
    """New characters a second."""
    token_velocity: float
    """Estimated tokens a minute."""


@frozen
class Health:
    """Whether an agent is well."""

    status: HealthStatus
    """The verdict."""
    reason: str | None
    """Why, unless it is healthy."""


@frozen
class Transition:
    """A change of state."""

    from_: State
    """The state before."""
    to: State
    """The state after."""
    timestamp: int
    """When it changed."""
    trigger: str
    """The rule or timer that changed it."""


@frozen
class Recommendation:
    """What the analyzer would do about a stall or an error."""

    action: Step
    """The step. `agent/recover` carries it out now."""
    reason: str
    """Why."""
    source: str
    """`rules` or `llm`."""
    due_at: int | None
    """When the step falls due. Only `unattended` takes it unasked."""
    reset_at: int | None
    """When the limit that stopped the agent resets."""


@frozen
class Project:
    """Where an agent works."""

    root: str
    """The git worktree that holds `cwd`, else that folder."""
    repository: str
    """The repository's or the folder's name."""
    branch: str | None
    """The branch that is checked out, or a short commit id."""
    worktree: str | None = None
    """The worktree's name, if Unstuck made it. Its work can then be landed or discarded."""


@frozen
class Snapshot:
    """Everything about one agent at one moment."""

    agent_id: str
    """Unique in this server, and kept through a restart."""
    name: str
    """For people. Unique among running agents unless a client chose it."""
    pid: int
    """The process that the server started."""
    cli_type: str
    """The profile that reads its screen."""
    command: tuple[str, ...]
    """The command as it was given."""
    cwd: str
    """Where it was started, or where a CLI works that has been started inside it."""
    exit_code: int | None
    """Once it has exited: its status, or 128 plus the signal that ended it."""
    activity: Activity
    """What it is doing."""
    health: Health
    """Whether it is well."""
    attention: Attention | None
    """Why a person should look."""
    prompt: Prompt | None
    """What needs an answer."""
    approval: Approval
    """What automation is doing about it."""
    status_line: str
    """One line for a status bar."""
    transitions: tuple[Transition, ...]
    """The latest changes of state, oldest first."""
    answer: str | None
    """The last lines of the answer, from the end of its turn until somebody looks."""
    recommendation: Recommendation | None
    """The analyzer's advice, while something is wrong."""
    at_input_box: bool
    """A known input box has the keyboard."""
    project: Project
    """Where it works."""
    origin: str | None
    """The label that the spawning client gave, such as its workspace."""
    cols: int
    """The terminal's width."""
    rows: int
    """The terminal's height."""
    restart_repeats: bool = False
    """A restart runs a command that may hold a task, so automation leaves that to a person."""
    changes: TurnSummary | None = None
    """The last task's changes, while no turn runs, if the agent has checkpoints."""
    checkpoint_notice: str | None = None
    """What the checkpoints lack, or why there are none."""
    folder_notice: str | None = None
    """A warning while an agent that was started earlier works in the same project folder."""
    foreground_notice: str | None = None
    """A warning that the CLI in front has no hooks, because a shell or a script started it."""
    hooks_notice: str | None = None
    """A warning, with the cause, that the CLI runs without its hooks though `guardCalls` is on."""
    config_notice: str | None = None
    """Why the last edit of `config.toml` has not reached the agent."""
    screen: tuple[str, ...] | None = None
    """The visible rows, when `agent/snapshot` is asked for them."""
    queue: QueueStatus | None = None
    """Null while no task is queued."""
    check: CheckSummary | None = None
    """The last task's check, once the agent has said that the task is done."""
    offers: tuple[Offer, ...] = ()
    """The answers and steps that apply now."""
    notices: tuple[Notice, ...] = ()
    """`approval.notice` and the other notices that are set, the most important first."""
    work: Work | None = None
    """Null before its first task."""
    card: Card = Factory(Card)
    """All of this in words."""
    findings: tuple[Finding, ...] = ()
    """All that need a person, and the latest task's others. Oldest first."""
    attention_since: int | None = None
    """When the thing that `attention` names happened. Count a card's time from it."""
    usage: Usage | None = None
    """The agent's total, also through restarts and resumes. Null if nothing is known."""
    quota: Quota | None = None
    """Null unless its CLI has told."""
    caps: dict[str, float] = Factory(dict)
    """The caps that are set, by the names of their settings."""
    command_signs: tuple[str, ...] = ()
    """Its CLI takes a message that starts with one of these for a command or a shell line."""


@frozen
class Evidence:
    """A rule that matched."""

    rule: str
    """The rule's profile and name."""
    text: str
    """What it matched."""


@frozen
class Explanation:
    """Why an agent is read as it is, and why a key was or was not sent."""

    snapshot: Snapshot
    """The agent, with its screen."""
    rules: tuple[Evidence, ...]
    """The rules that matched."""
    signals: dict[str, str]
    """The title, status report, cursor and PTY state."""
    decision: str
    """Why a key was or was not sent."""
