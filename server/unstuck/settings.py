"""Every setting of one agent, with its default."""

from __future__ import annotations

import re
from enum import StrEnum, auto
from typing import Any

from attrs import Attribute, field, frozen

from unstuck import limits
from unstuck.parsing.convert import Json, ShapeError, camel, from_wire, to_wire
from unstuck.parsing.patterns import PatternError, UserPattern
from unstuck.parsing.validators import between, not_empty

ADDING_UP = ("allow", "hold", "allowTools", "readable")
"""The lists to which a request adds, by their names on the wire."""


class AlertKind(StrEnum):
    """An occasion for an alert."""

    PROMPT = auto()
    ERROR = auto()
    STALLED = auto()
    DONE = auto()
    ESCALATION = auto()
    BLOCKED = auto()
    FINISHED = auto()


def _at_least(least: int, default: int) -> int:
    return field(default=default, validator=between(least))


def valid_patterns(_: object, attribute: Attribute[tuple[str, ...]], all_: tuple[str, ...]) -> None:
    for index, source in enumerate(all_):
        try:
            UserPattern(source)
        except PatternError as error:
            raise ShapeError((camel(attribute.name), index), str(error)) from None


def valid_folders(_: object, attribute: Attribute[tuple[str, ...]], all_: tuple[str, ...]) -> None:
    for index, folder in enumerate(all_):
        if not folder.startswith(("/", "~/")) or "\0" in folder:
            raise ShapeError(
                (camel(attribute.name), index), "must be an absolute path, or start with ~/"
            )


def shell_line(_: object, attribute: Attribute[Any], line: str | None) -> None:
    if line and len(line) > limits.SHELL_LINE_CHARACTERS:
        cause = f"is over the limit of {limits.SHELL_LINE_CHARACTERS} characters"
        raise ShapeError((camel(attribute.name),), cause)
    if line and re.search(r"[\0\ud800-\udfff]", line):
        raise ShapeError((camel(attribute.name),), "holds a NUL or a character that is not valid")


def command_or_preset(
    owner: object, attribute: Attribute[Any], given: str | tuple[str, ...] | None
) -> None:
    shell_line(owner, attribute, "".join(given or ()))


def _web_address(_: object, __: object, url: str | None) -> None:
    if url is not None and not url.startswith(("http://", "https://")):
        raise ShapeError(("analyzerUrl",), "must start with http:// or https://")


@frozen(kw_only=True)
class Settings:
    """The settings of one agent. All are optional."""

    idle_threshold_ms: int = _at_least(0, 30_000)
    """Quiet time after which an agent with nothing to do is `idle`."""
    velocity_sample_count: int = field(default=10, validator=between(1, 1000))
    """How many samples of 200 ms the velocity is averaged over."""
    high_velocity_threshold: float = field(default=10.0, validator=between(0))
    """New characters a second above which an agent is `generating`."""
    medium_velocity_threshold: float = field(default=2.0, validator=between(0))
    """New characters a second from which it is `generating`, with less confidence."""
    idle_velocity_threshold: float = field(default=1.0, validator=between(0))
    """New characters a second from which it is `thinking`."""
    thinking_stall_ms: int = _at_least(0, 60_000)
    """Time without progress after which `thinking` is `stalled`."""
    tool_stall_ms: int = _at_least(0, 300_000)
    """The same for `tool_executing`."""
    stall_threshold_ms: int = _at_least(0, 30_000)
    """The same for `generating`."""
    default_stall_ms: int = _at_least(0, 120_000)
    """The same for `compacting` and for an unanswered prompt."""
    hysteresis_ms: int = _at_least(0, 2000)
    """How long a new state must last before it is reported."""
    transition_history_count: int = field(default=20, validator=between(0, 1000))
    """How many transitions a snapshot carries."""
    stuck_after_ms: int = _at_least(0, 15_000)
    """Time at a prompt, or silent and unrecognised, after which health is `degraded`."""
    idle_degraded_ms: int = _at_least(0, 300_000)
    """Time in `idle` after which health is `degraded`."""
    stalled_unhealthy_ms: int = _at_least(0, 300_000)
    """Time in `stalled` after which health is `unhealthy`."""

    prompt_detected_ms: int = _at_least(0, 5000)
    """The longest wait for a steady screen and a pause in typing before a prompt is held."""
    countdown_ms: int = _at_least(0, 2000)
    """How long a person has to cancel an automatic answer."""
    approving_ms: int = _at_least(1, 3000)
    """How long a key has to take effect before it is retried."""
    ladder_step_ms: int = _at_least(1, 2500)
    """Time between two rungs of the ladder."""
    hold_timeout_ms: int = _at_least(0, 300_000)
    """In `unattended`, time after which a held prompt is denied or a question dismissed."""
    watchdog_ms: int = _at_least(1, 10_000)
    """Time silent and unrecognised after which the watchdog acts."""
    self_heal_ms: int = _at_least(1, 15_000)
    """Time silent and unrecognised after which self-healing starts."""
    trust_folders: bool = False
    """Let `unattended` accept a folder trust dialog."""
    hold_unlisted: bool = False
    """Hold programs that the guard does not know."""
    allow: tuple[str, ...] = field(default=(), validator=valid_patterns)
    """Patterns of commands to pass. A request adds to those of the config file."""
    hold: tuple[str, ...] = field(default=(), validator=valid_patterns)
    """Patterns of commands to hold, which win over `allow`. A request adds to them."""
    allow_tools: tuple[str, ...] = field(default=(), validator=valid_patterns)
    """Patterns of tools to pass, matched against the whole name. A request adds to them."""
    readable: tuple[str, ...] = field(default=(), validator=valid_folders)
    """Folders outside the project that an agent may read. A request adds to them."""
    hooks: bool = True
    """Add hooks to each CLI that takes them. They tell exactly what is asked."""
    guard_calls: bool | None = None
    """Also guard calls that the CLI would not ask about. Unset, it is on once an agent has been
    in `auto` or `unattended`."""

    tool_limit_ms: int = _at_least(0, 1_800_000)
    """Time after which a running command needs you, however much it prints. 0 is no limit."""
    task_limit_ms: int = _at_least(0, 0)
    """Time after which a task needs you, and `unattended` interrupts it. 0 is no limit."""
    remind_after_ms: int = _at_least(0, 300_000)
    """Time stalled in `thinking` or `generating` before the agent is reminded."""
    remind_message: str = field(default="Please continue where you left off.", validator=not_empty)
    """What a reminder says."""
    keep_going: int = _at_least(0, 0)
    """How many times `unattended` reminds an agent that has finished its turn."""
    recovery_backoff_ms: int = _at_least(0, 15_000)
    """The wait before the first recovery step after an error. It doubles with each step."""
    max_reminders: int = _at_least(0, 5)
    """Reminders after errors in one episode, before a person is called."""
    max_restarts: int = _at_least(0, 3)
    """Automatic restarts within an hour, before a person is called."""
    restart_programs: bool = False
    """Let `unattended` run a failed plain program or script again, whatever it had done."""
    limit_stagger_ms: int = _at_least(0, 15_000)
    """The gap between agents that resume after the same limit."""
    fallback: str | tuple[str, ...] = field(default=(), validator=command_or_preset)
    """A command or a preset's name. `unattended` hands the agent over to that CLI when a limit
    would mean a wait of over 15 minutes. That sends your code to a second vendor."""
    keep_awake: bool = True
    """Keep the machine awake while an `unattended` agent works or waits for a reset."""
    analyzer_url: str | None = field(default=None, validator=_web_address)
    """The base URL of an OpenAI-compatible chat API, such as `http://localhost:11434/v1`."""
    analyzer_model: str = ""
    """The model to ask for there."""
    analyzer_key_env: str | None = None
    """The name of the environment variable that holds its API key."""
    analyzer_command: tuple[str, ...] = ()
    """A command to use in place of an API. It gets the question on stdin."""
    analyzer_timeout_ms: int = _at_least(1, 30_000)
    """How long the analyzer has to answer before the rules decide."""
    analyzer_calls_per_hour: int = _at_least(0, 20)
    """The analyzer's call budget for each agent."""

    desktop_alerts: bool = False
    """Raise a desktop notification when an agent comes to need attention."""
    alert_command: tuple[str, ...] = ()
    """A command to run then, with JSON on stdin."""
    alert_on: tuple[AlertKind, ...] = (
        AlertKind.PROMPT,
        AlertKind.ERROR,
        AlertKind.STALLED,
        AlertKind.DONE,
        AlertKind.ESCALATION,
    )
    """Which alerts to raise. `["blocked", "finished"]` calls only when an agent can't go on, and
    when its queue is empty."""
    store_messages: bool = True
    """Store the start of each turn's message and answer and its check's output for the report,
    typed answers for the log, and queued tasks for `resume`."""

    setup: str | None = field(default=None, validator=shell_line)
    """A shell line that makes a new worktree ready, such as `npm ci`. It runs before the agent."""
    setup_timeout_ms: int = _at_least(1, 1_800_000)
    """How long `setup` may take."""
    verify: str | None = field(default=None, validator=shell_line)
    """A shell line that checks each task when it has ended. An empty one turns the check off."""
    verify_attempts: int = _at_least(0, 2)
    """How many times `auto` and `unattended` send a task's failed check back to the agent."""
    verify_timeout_ms: int = _at_least(1, 1_800_000)
    """Time after which a check is stopped, and has failed."""

    max_tokens: int | None = field(default=None, validator=between(1))
    """Input and output tokens, without cached ones, at which automation stops and calls you."""
    max_cost_usd: float | None = field(default=None, validator=between(0.0001))
    """The same for the cost that Claude Code or OpenCode reports."""
    max_quota_percent: float | None = field(default=None, validator=between(1, 100))
    """The same for the used share of any window of Claude Code's or Codex's subscription."""

    checkpoints: bool | None = None
    """Save the project's files around each turn. Unset, that is done for a known CLI, and for any
    program in `auto` and `unattended`."""
    checkpoint_file_mb: int = _at_least(1, 20)
    """Files over so many MiB are left out of checkpoints."""
    checkpoint_store_mb: int = _at_least(1, 2048)
    """The most MiB that one project's checkpoints take. The oldest turns make room."""
    checkpoint_days: int = _at_least(1, 14)
    """How long the agent's checkpoints are kept."""

    def overlaid(self, changes: Json) -> Settings:
        """Lay a request's `config` over these. Patterns add up, so that no `hold` is lost."""
        given = to_wire(from_wire(changes, Settings))
        merged = to_wire(self) | {name: given[name] for name in changes}
        own = to_wire(self)
        for name in ADDING_UP:
            merged[name] = list(dict.fromkeys([*own[name], *given[name]]))
        return from_wire(merged, Settings)
