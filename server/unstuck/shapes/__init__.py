"""What Unstuck tells the world about an agent. The docstrings become the protocol's schema.

The enumerations are here, and the records in the modules. Times are epoch milliseconds and
durations are milliseconds.
"""

from __future__ import annotations

from enum import StrEnum, auto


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
