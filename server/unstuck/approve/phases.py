"""The life of one prompt, as a table. Every change of phase is a row of it.

    idle -> prompt_detected -> countdown -> approving -> idle
                  |  ^            |            |
                  v  |            v            v
                  held <----------+------------+

A dialog, a form and a call that is held at its hook all go through it. For the last, the key is the
hook's reply.

Only `held` has no time limit, and it is the phase that asks for a person's attention. So a prompt
is always either on its way to an answer or being shown to somebody.
"""

from __future__ import annotations

from enum import Enum, auto

from unstuck.settings import Settings
from unstuck.shapes import Phase


class PromptEvent(Enum):
    APPEARED = auto()
    ALLOWED = auto()
    """The mode and the guard allow it, the screen is steady, and nobody is typing."""
    REFUSED = auto()
    """The mode, the guard or a person forbids it, or the phase has timed out."""
    UNSTEADY = auto()
    """The prompt was being redrawn when its key was due."""
    KEY_SENT = auto()
    NEXT_RUNG = auto()
    RELEASED = auto()
    """The reason for the hold no longer applies."""
    GONE = auto()


TRANSITIONS = {
    (Phase.IDLE, PromptEvent.APPEARED): Phase.PROMPT_DETECTED,
    (Phase.PROMPT_DETECTED, PromptEvent.ALLOWED): Phase.COUNTDOWN,
    (Phase.PROMPT_DETECTED, PromptEvent.REFUSED): Phase.HELD,
    (Phase.PROMPT_DETECTED, PromptEvent.KEY_SENT): Phase.APPROVING,
    (Phase.PROMPT_DETECTED, PromptEvent.GONE): Phase.IDLE,
    (Phase.COUNTDOWN, PromptEvent.KEY_SENT): Phase.APPROVING,
    (Phase.COUNTDOWN, PromptEvent.UNSTEADY): Phase.PROMPT_DETECTED,
    (Phase.COUNTDOWN, PromptEvent.REFUSED): Phase.HELD,
    (Phase.COUNTDOWN, PromptEvent.GONE): Phase.IDLE,
    (Phase.APPROVING, PromptEvent.KEY_SENT): Phase.APPROVING,
    (Phase.APPROVING, PromptEvent.NEXT_RUNG): Phase.COUNTDOWN,
    (Phase.APPROVING, PromptEvent.REFUSED): Phase.HELD,
    (Phase.APPROVING, PromptEvent.GONE): Phase.IDLE,
    (Phase.HELD, PromptEvent.KEY_SENT): Phase.APPROVING,
    (Phase.HELD, PromptEvent.RELEASED): Phase.PROMPT_DETECTED,
    (Phase.HELD, PromptEvent.GONE): Phase.IDLE,
}


def phase_timeout_ms(phase: Phase, settings: Settings, *, on_ladder: bool) -> int | None:
    return {
        Phase.PROMPT_DETECTED: settings.prompt_detected_ms,
        Phase.COUNTDOWN: settings.ladder_step_ms if on_ladder else settings.countdown_ms,
        Phase.APPROVING: settings.approving_ms,
    }.get(phase)
