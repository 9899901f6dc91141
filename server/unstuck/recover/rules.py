"""The default analyzer: for each kind of trouble, the steps to take in turn, and when."""

from __future__ import annotations

from enum import Enum, auto

from attrs import frozen

from unstuck.detect.detector import Detector
from unstuck.detect.turn.phases import TurnPhase
from unstuck.recover.failures import ErrorKind, classify_error
from unstuck.settings import Settings
from unstuck.shapes import PERMISSIONS, FindingKind, PromptKind, State, Step

LONGEST_BACKOFF_MS = 3_600_000
OLD_ERROR_MS = 5000
"""How long an error must last to prove that a reminder failed. Gemini CLI shows the old one for
a moment after it has taken a message, and again whenever it redraws its history."""


class Trouble(Enum):
    RETRYING = "The CLI is retrying by itself"
    PASSING_ERROR = "The turn ended in an error that should pass"
    LIMIT = "A rate or usage limit was reached"
    DECLINED = "A limit was reached, and a person cancelled the wait for its reset"
    ACCOUNT_ERROR = "The key, login or account needs a person"
    UNKNOWN_ERROR = "The turn ended in an error"
    HUNG = "The model has stopped making progress"
    STALLED_TOOL = "A tool makes no progress, and is left to run until `toolLimitMs`"
    STALLED_COMPACTING = "Compacting makes no progress"
    CIRCLES = "It goes in circles"
    ENDLESS = "A command does not end"
    OVERDUE = "Its task takes too long"
    CAPPED = "It works on at a cap"
    UNANSWERED = "Nobody has answered its prompt"
    FAILED = "The process failed, or was killed from outside"
    STRANDED = "It could not be told to go on"
    DONE = "It has finished its turn"


class _Count(Enum):
    REMINDERS = auto()
    RESTARTS = auto()
    KEEP_GOING = auto()


_STEPS: dict[Trouble, tuple[tuple[Step, int | _Count], ...]] = {
    Trouble.PASSING_ERROR: ((Step.REMIND, _Count.REMINDERS),),
    Trouble.LIMIT: ((Step.REMIND, _Count.REMINDERS),),
    Trouble.UNKNOWN_ERROR: ((Step.REMIND, 1),),
    Trouble.HUNG: ((Step.REMIND, 1), (Step.RESTART, 1)),
    Trouble.CIRCLES: ((Step.INTERRUPT, 1),),
    Trouble.ENDLESS: ((Step.INTERRUPT, _Count.REMINDERS),),
    Trouble.OVERDUE: ((Step.INTERRUPT, 1),),
    Trouble.CAPPED: ((Step.INTERRUPT, 3),),
    Trouble.FAILED: ((Step.RESTART, _Count.RESTARTS),),
    Trouble.DONE: ((Step.REMIND, _Count.KEEP_GOING),),
}
"""When these are used up, or there are none, the step is `escalate`."""

HARMLESS = frozenset({Trouble.RETRYING, Trouble.DONE})
"""These end in `none` instead, and no LLM is asked about them."""

_BUSY = {
    FindingKind.CIRCLES: Trouble.CIRCLES,
    FindingKind.ENDLESS_COMMAND: Trouble.ENDLESS,
    FindingKind.TASK_LIMIT: Trouble.OVERDUE,
}
BUSY = frozenset({*_BUSY.values(), Trouble.CAPPED})
"""The stalls of an agent that is at work. Their steps are due at once, and no LLM is asked."""

_ERRORS = {
    ErrorKind.PASSING: Trouble.PASSING_ERROR,
    ErrorKind.LIMIT: Trouble.LIMIT,
    ErrorKind.ACCOUNT: Trouble.ACCOUNT_ERROR,
    ErrorKind.OTHER: Trouble.UNKNOWN_ERROR,
}
_STALLS: dict[State | None, Trouble] = {
    State.THINKING: Trouble.HUNG,
    State.GENERATING: Trouble.HUNG,
    State.TOOL_EXECUTING: Trouble.STALLED_TOOL,
    State.COMPACTING: Trouble.STALLED_COMPACTING,
}


@frozen
class Problem:
    trouble: Trouble
    message: str | None = None


def diagnose(detector: Detector, cap: str | None) -> Problem | None:
    activity, reading = detector.activity, detector.reading
    if cap:
        # Any other step would have the model spend more, and the cap calls a person anyway.
        asks = detector.asking and detector.asking.dialog.kind in PERMISSIONS
        goes_on = detector.turns.phase is TurnPhase.RUNNING and (detector.working or asks)
        return Problem(Trouble.CAPPED, cap) if goes_on and not detector.exited else None
    if detector.exited:
        return Problem(Trouble.FAILED) if detector.run.failed else None
    if stall := detector.headway.to_break_off:
        return Problem(_BUSY[stall[0]], stall[1])
    if detector.is_asking:
        if detector.prompt and detector.prompt.dialog.kind is PromptKind.LIMIT:
            return Problem(
                Trouble.LIMIT, f"{reading.error or ''}\n{detector.prompt.dialog.text}".strip()
            )
        return Problem(Trouble.UNANSWERED) if activity.state is State.STALLED else None
    if activity.state is State.ERROR and reading.state is State.ERROR:
        message = reading.error or ""
        if reading.declined:
            return Problem(Trouble.DECLINED, message)
        trouble = Trouble.RETRYING if reading.retrying else _ERRORS[classify_error(message)]
        return Problem(trouble, message)
    if activity.state is State.STALLED and activity.stalled_in in _STALLS:
        return Problem(_STALLS[activity.stalled_in])
    if detector.run.continue_error:
        return Problem(Trouble.STRANDED, detector.run.continue_error)
    if detector.findings.awaited or detector.findings.of_latest_task:
        # A reminder to keep going would be taken for the person's reply.
        return None
    return None if detector.turns.answer is None else Problem(Trouble.DONE)


def next_step(trouble: Trouble, taken: int, settings: Settings) -> Step:
    counts = {
        _Count.REMINDERS: settings.max_reminders,
        _Count.RESTARTS: settings.max_restarts,
        _Count.KEEP_GOING: settings.keep_going,
    }
    for step, count in _STEPS.get(trouble, ()):
        taken -= counts[count] if isinstance(count, _Count) else count
        if taken < 0:
            return step
    return Step.NONE if trouble in HARMLESS else Step.ESCALATE


def wait_before(step: Step, trouble: Trouble, taken: int, settings: Settings) -> int:
    """From when the trouble began, or the step before ended."""
    base = settings.recovery_backoff_ms
    # A limit that names no reset may last hours, so its waits grow faster.
    growth: int = (4 if trouble is Trouble.LIMIT else 2) ** min(taken, 20)
    if trouble is Trouble.HUNG:
        return settings.remind_after_ms + min(base * (growth - 1), LONGEST_BACKOFF_MS)
    if step is Step.ESCALATE and taken and trouble in _ERRORS.values():
        return OLD_ERROR_MS
    if step is Step.ESCALATE or trouble is Trouble.DONE or trouble in BUSY:
        return 0
    return min(base * growth, LONGEST_BACKOFF_MS)
