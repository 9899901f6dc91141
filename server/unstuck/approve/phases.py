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


class Event(Enum):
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
    (Phase.IDLE, Event.APPEARED): Phase.PROMPT_DETECTED,
    (Phase.PROMPT_DETECTED, Event.ALLOWED): Phase.COUNTDOWN,
    (Phase.PROMPT_DETECTED, Event.REFUSED): Phase.HELD,
    (Phase.PROMPT_DETECTED, Event.KEY_SENT): Phase.APPROVING,
    (Phase.PROMPT_DETECTED, Event.GONE): Phase.IDLE,
    (Phase.COUNTDOWN, Event.KEY_SENT): Phase.APPROVING,
    (Phase.COUNTDOWN, Event.UNSTEADY): Phase.PROMPT_DETECTED,
    (Phase.COUNTDOWN, Event.REFUSED): Phase.HELD,
    (Phase.COUNTDOWN, Event.GONE): Phase.IDLE,
    (Phase.APPROVING, Event.KEY_SENT): Phase.APPROVING,
    (Phase.APPROVING, Event.NEXT_RUNG): Phase.COUNTDOWN,
    (Phase.APPROVING, Event.REFUSED): Phase.HELD,
    (Phase.APPROVING, Event.GONE): Phase.IDLE,
    (Phase.HELD, Event.KEY_SENT): Phase.APPROVING,
    (Phase.HELD, Event.RELEASED): Phase.PROMPT_DETECTED,
    (Phase.HELD, Event.GONE): Phase.IDLE,
}


def phase_timeout_ms(phase: Phase, settings: Settings, *, on_ladder: bool) -> int | None:
    return {
        Phase.PROMPT_DETECTED: settings.prompt_detected_ms,
        Phase.COUNTDOWN: settings.ladder_step_ms if on_ladder else settings.countdown_ms,
        Phase.APPROVING: settings.approving_ms,
    }.get(phase)
