"""The life of a turn, as a table. Every change of phase is a row of it.

    starting -> idle -> submitted -> RUNNING <-> RESTING -> idle
                 ^ |                  ^  ^
                 | v                  |  +-----> FAILING -> failed
               stirring --------------+

A turn is open in the phases in capitals. It begins on the way into them and ends on the way out, or
on `NEXT`. Events come from the screen, the keys, hooks and the process. None of those is under our
control, so an event that has no row in a phase changes nothing.
"""

from __future__ import annotations

from enum import StrEnum, auto


class TurnPhase(StrEnum):
    STARTING = auto()
    """The program has not shown its input box yet. A CLI's banner is no turn."""
    IDLE = auto()
    STIRRING = auto()
    """Work that nobody asked for has shown, so far too briefly to be a turn."""
    SUBMITTED = auto()
    """Enter was pressed, so the first sign of work begins a turn, however short."""
    RUNNING = auto()
    RESTING = auto()
    """The screen shows a finished turn, which may be a flicker."""
    FAILING = auto()
    """The screen shows an error, which may be left from the turn before."""
    FAILED = auto()
    """An error has ended the turn, and its work is left to do."""
    EXITED = auto()
    EXITED_MID_TURN = auto()


class TurnEvent(StrEnum):
    WORK = auto()
    """Work has outlasted the hysteresis, or the agent asks what only a turn asks."""
    GLIMPSE = auto()
    """A single reading shows work."""
    ASIDE = auto()
    """A single reading shows work under a local command or a notice."""
    START_UP = auto()
    """The CLI is still loading, though its input box is drawn."""
    PROMPT = auto()
    """The program asks something that need not belong to a turn."""
    REST = auto()
    ERROR = auto()
    UNCLEAR = auto()
    """The screen shows none of these."""
    SETTLED = auto()
    """The rest or the error has outlasted the hysteresis."""
    SUBMIT = auto()
    """A message or an answer got its Enter."""
    ACCEPT = auto()
    """The message has left the input box, or a hook reports it."""
    NEXT = auto()
    """Hooks report that the turn has ended and a queued message has begun, with no rest between."""
    FINISH = auto()
    """A program with no input box has exited cleanly, which is how it finishes its work."""
    QUIT = auto()
    """A CLI that had an input box has exited cleanly."""
    STOP = auto()
    """The program was ended."""
    CRASH = auto()
    RESTART = auto()


_P, _E = TurnPhase, TurnEvent

OPEN = (_P.RUNNING, _P.RESTING, _P.FAILING)
UNFINISHED = (*OPEN, _P.FAILED, _P.EXITED_MID_TURN)
_QUIET = (_P.STARTING, _P.IDLE, _P.STIRRING, _P.SUBMITTED)
_BUSY = (_E.WORK, _E.GLIMPSE, _E.ASIDE, _E.START_UP, _E.PROMPT, _E.UNCLEAR)
_EXITS = (_E.FINISH, _E.QUIT, _E.STOP, _E.CRASH)

_ROWS: tuple[tuple[tuple[TurnPhase, ...], tuple[TurnEvent, ...], TurnPhase], ...] = (
    ((_P.STARTING, _P.STIRRING), (_E.REST,), _P.IDLE),
    ((_P.STARTING,), (_E.GLIMPSE,), _P.STIRRING),
    ((_P.IDLE, _P.STIRRING), (_E.START_UP,), _P.STARTING),
    ((_P.IDLE,), (_E.GLIMPSE, _E.ASIDE, _E.PROMPT), _P.STIRRING),
    ((*_QUIET, _P.RESTING), (_E.SUBMIT,), _P.SUBMITTED),
    ((*_QUIET, *OPEN, _P.FAILED), (_E.WORK, _E.ACCEPT), _P.RUNNING),
    ((_P.SUBMITTED,), (_E.GLIMPSE, _E.PROMPT), _P.RUNNING),
    ((_P.FAILED,), (_E.GLIMPSE,), _P.RUNNING),
    (OPEN, (*_BUSY, _E.NEXT), _P.RUNNING),
    (OPEN, (_E.REST,), _P.RESTING),
    (OPEN, (_E.ERROR,), _P.FAILING),
    ((_P.RESTING, _P.FAILED), (_E.SETTLED,), _P.IDLE),
    ((_P.FAILING,), (_E.SETTLED, _E.SUBMIT), _P.FAILED),
    (_QUIET, _EXITS, _P.EXITED),
    ((*OPEN, _P.FAILED), _EXITS, _P.EXITED_MID_TURN),
    (tuple(TurnPhase), (_E.RESTART,), _P.STARTING),
)

TRANSITIONS = {
    (phase, event): to for phases, events, to in _ROWS for phase in phases for event in events
}
