"""What Unstuck tells the world about an agent. The docstrings become the protocol's schema.

Times are epoch milliseconds and durations are milliseconds.
"""

from __future__ import annotations

from enum import StrEnum, auto

from attrs import Factory, frozen

from unstuck.shapes.cards import Card, Notice, Offer, Work
from unstuck.shapes.usage import Quota, Usage


class State(StrEnum):
    """What an agent is doing."""

    WAITING = auto()
    THINKING = auto()
    GENERATING = auto()
    TOOL_EXECUTING = auto()
    COMPACTING = auto()
    ERROR = auto()
    STALLED = auto()
    IDLE = auto()
    EXITED = auto()


WORKING = frozenset({State.THINKING, State.GENERATING, State.TOOL_EXECUTING, State.COMPACTING})


class HealthStatus(StrEnum):
    """How well an agent is doing."""

    HEALTHY = auto()
    DEGRADED = auto()
    SELF_HEALING = auto()
    UNHEALTHY = auto()


class Attention(StrEnum):
    """Why a person should look, most urgent first."""

    PROMPT = auto()
    ERROR = auto()
    STALLED = auto()
    DONE = auto()


class PromptKind(StrEnum):
    """What a prompt asks for."""

    COMMAND = auto()
    EDIT = auto()
    TOOL = auto()
    CONFIRM = auto()
    TRUST = auto()
    PLAN = auto()
    QUESTION = auto()
    LIMIT = auto()
    SECRET = auto()
    OTHER = auto()


PERMISSIONS = frozenset({PromptKind.COMMAND, PromptKind.EDIT, PromptKind.TOOL, PromptKind.CONFIRM})


class OptionKind(StrEnum):
    """What picking an option does."""

    ALLOW_ONCE = auto()
    ALLOW_ALWAYS = auto()
    REJECT = auto()
    OTHER = auto()


class Mode(StrEnum):
    """How much automation may do."""

    MANUAL = auto()
    AUTO = auto()
    UNATTENDED = auto()


class Phase(StrEnum):
    """How far the answer to a prompt has come."""

    IDLE = auto()
    PROMPT_DETECTED = auto()
    COUNTDOWN = auto()
    APPROVING = auto()
    HELD = auto()


class Actor(StrEnum):
    """Who or what acted."""

    PERSON = auto()
    COUNTDOWN = auto()
    LADDER = auto()
    WATCHDOG = auto()
    SELF_HEAL = auto()
    RECOVERY = auto()
    CHECK = auto()


class Step(StrEnum):
    """What the analyzer can recommend."""

    REMIND = auto()
    BACKGROUND = auto()
    INTERRUPT = auto()
    RESTART = auto()
    HANDOVER = auto()
    ESCALATE = auto()
    NONE = auto()


class ChangeKind(StrEnum):
    """What an edit does to a file. A move is a `delete` and an `add`."""

    ADD = auto()
    UPDATE = auto()
    DELETE = auto()


class Coverage(StrEnum):
    """What the guard sees: every tool call, or only those that the CLI asks about."""

    CALLS = auto()
    PROMPTS = auto()


class Outcome(StrEnum):
    """How a turn has ended."""

    RUNNING = auto()
    DONE = auto()
    INTERRUPTED = auto()
    ERROR = auto()
    REFUSED = auto()


class FindingKind(StrEnum):
    """What a finding is about. Clients draw all kinds alike."""

    CHECK = auto()
    TEST_COMMAND = auto()
    TESTS_CHANGED = auto()
    CIRCLES = auto()
    ENDLESS_COMMAND = auto()
    STOPPED_COMMAND = auto()
    TASK_LIMIT = auto()
    CAP = auto()
    DAMAGE = auto()
    GIT = auto()
    QUESTION = auto()
    OFFER = auto()
    REFUSED = auto()


class CheckStatus(StrEnum):
    """How a task's check stands."""

    RUNNING = auto()
    PASSED = auto()
    FAILED = auto()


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
class PromptOption:
    """One answer that a prompt offers."""

    id: str
    """What to pass as `optionId`."""
    label: str
    """The option's text on the screen."""
    kind: OptionKind
    """What it does."""
    description: str | None = None
    """What the CLI says about it."""
    checked: bool = False
    """The option's check box is ticked."""
    takes_text: bool = False
    """The option stands for the person's own words, which `agent/answer` takes as `text`."""


@frozen
class FileChange:
    """What an edit would do to one file."""

    path: str
    """The absolute path."""
    kind: ChangeKind
    """What happens to the file."""
    diff: str
    """A unified diff."""
    truncated: bool = False
    """The diff is cut short."""


@frozen
class Prompt:
    """Something that an agent asks."""

    id: str
    """A new id each time that something is asked. A repaint or a resize keeps it."""
    kind: PromptKind
    """What it asks for."""
    subject: str | None
    """The command or the path."""
    truncated: bool
    """Part of the subject, the options or the plan could not be read."""
    text: str
    """The dialog's rows, without its borders."""
    score: int
    """The evidence that it is a prompt: text 1 to 3, plus 1 each for a read and the cursor."""
    options: tuple[PromptOption, ...]
    """The answers on offer."""
    hold: str | None
    """Why automation will not approve it. Set in every mode."""
    guarded: bool
    """The guard holds it, so forcing it deserves a second thought."""
    can_allow_here: bool
    """`guard/allow` can pass this command or tool from now on."""
    can_approve: bool
    """`agent/approve` needs no `optionId`, so offer Approve."""
    cwd: str | None = None
    """The folder in which it would run, when a hook has told."""
    tool: str | None = None
    """The tool's real name, when a hook has told. An MCP tool's is `mcp__SERVER__TOOL`."""
    arguments: str | None = None
    """The tool's arguments as JSON text, when a hook has told. Long ones are cut."""
    changes: tuple[FileChange, ...] = ()
    """Every file that an edit would change, when a hook has told."""
    question: str | None = None
    """What it asks, on one line."""
    multi_select: bool = False
    """`agent/answer` takes several options."""
    accepts_text: bool = False
    """`agent/answer` takes `text`."""
    plan: str | None = None
    """The plan that it asks about."""
    can_deny_with_message: bool = False
    """`agent/deny` takes a `message`."""
    off_screen: bool = False
    """The prompt is a held call that the CLI does not draw, so show it even beside the terminal."""
    summary: str = ""
    """All that an approval covers: the command, every file, the tool with its arguments, or else
    the question. Show it wherever you offer Approve."""
    needs_text: bool = False
    """The summary is only a question, so show `text` too where there is room."""
    asks: str = ""
    """What follows the agent's name, such as `wants to run`."""
    is_choice: bool = False
    """It has options that Approve and Deny don't cover."""


@frozen
class Approval:
    """What automation is doing about prompts."""

    mode: Mode
    """The agent's mode."""
    phase: Phase
    """How far the answer has come."""
    deadline: int | None
    """When the countdown ends, or when `unattended` gives up on a held prompt."""
    notice: str | None
    """A warning, such as that the CLI's own mode keeps prompts from the guard."""
    until: int | None
    """When the mode falls back to `manual`."""
    paused: bool
    """All automation is paused, whatever the mode."""
    coverage: Coverage = Coverage.PROMPTS
    """What the guard sees, judged by the hook events that have arrived."""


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
    """It was interrupted by a key or by a person's denial, and not by a mishap."""
    usage: Usage | None = None
    """What was spent from its start until the next turn's. Null if nothing is known."""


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


@frozen
class Action:
    """An answer or a recovery step. Ordinary typing is not an action."""

    agent_id: str
    """The agent. Ids start again in each server, so the log also has `run`."""
    timestamp: int
    """When."""
    actor: Actor
    """Who or what acted."""
    action: str
    """An open list: `approve`, `deny`, `answer`, `select`, `force`, `dismiss`, `enter`,
    `repaint`, `learn`, `allow`, `interrupt`, `background`, `remind`, `restart`, `escalate`,
    `handover`, `fallback`, `mode`, `undo`, `land`, `discard`, and `send` for a failed check or a
    queued task, whose text is left out."""
    keys: str
    """What was typed. Empty when nothing was."""
    prompt_id: str | None
    """The prompt that it answers."""
    subject: str | None
    """That prompt's command, path or question."""
    reason: str
    """Why."""
    name: str
    """The agent's name."""
    run: str
    """Tells this agent from one with the same id in another server."""
    paths: tuple[str, ...] = ()
    """Every file that the prompt would change or read, as far as is known."""
    device: str | None = None
    """The browser from which a person asked for it, as `unstuck web` has paired it."""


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
