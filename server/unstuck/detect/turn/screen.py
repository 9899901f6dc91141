"""What the screen says of a turn: the event that it shows, and the reply or the refusal."""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from unstuck.core.context import Context
from unstuck.detect.activity import ActivityTracker
from unstuck.detect.readers.reply import refusal_on, reply_on
from unstuck.detect.reading import Dialog
from unstuck.detect.sampler import ScreenSampler
from unstuck.detect.turn.phases import OPEN, TurnEvent, TurnPhase
from unstuck.shapes import PERMISSIONS, WORKING, PromptKind, State

_ASKED_BY_A_TURN = {*PERMISSIONS, PromptKind.PLAN, PromptKind.QUESTION}
_ALSO_ASKED_AT_A_START = {PromptKind.CONFIRM, PromptKind.QUESTION}


@frozen
class Situation:
    """What the screen has to be read against."""

    phase: TurnPhase
    since: float
    after_a_command: bool
    """The last message is a slash command, and no turn has begun with it."""
    hooks_work: bool


class TurnScreen:
    def __init__(self, context: Context, sampler: Callable[[], ScreenSampler]) -> None:
        self.content_before: tuple[str, ...] = ()
        """The transcript at the last Enter."""
        self._context, self._sampler = context, sampler

    def event(self, activity: ActivityTracker, dialog: Dialog | None, now: Situation) -> TurnEvent:
        reading = self._sampler().reading
        if self.is_picker(dialog, now):
            return TurnEvent.UNCLEAR
        if dialog:
            only_in_a_turn = is_of_a_turn(dialog) and dialog.kind not in _ALSO_ASKED_AT_A_START
            only_in_a_turn |= bool(self._context.profile.menus.loop.search(dialog.text))
            return TurnEvent.WORK if only_in_a_turn else TurnEvent.PROMPT
        if reading.starts_up:
            return TurnEvent.START_UP
        at_rest = reading.input_box is not None and reading.state is State.WAITING
        banner = now.phase is TurnPhase.STARTING and self._context.profile.has_own_box
        # The reported state trails the screen, so at rest it may still be that of the last turn.
        trails = reading.state is State.WAITING and activity.since <= now.since
        # Where hooks work, one reports any slash command that goes to the model.
        is_local = now.hooks_work and now.after_a_command
        only_spins = is_local and activity.state is State.THINKING
        if at_rest and now.phase in OPEN:
            return TurnEvent.REST
        if activity.state in WORKING and not (banner or trails or only_spins):
            return TurnEvent.WORK
        if reading.state in WORKING:
            return TurnEvent.ASIDE if reading.at_aside or is_local else TurnEvent.GLIMPSE
        if reading.state is State.ERROR and not reading.retrying:
            return TurnEvent.ERROR
        return TurnEvent.REST if at_rest and activity.state not in WORKING else TurnEvent.UNCLEAR

    def is_picker(self, dialog: Dialog | None, now: Situation) -> bool:
        """A dialog that a slash command has opened neither begins a turn nor belongs to one."""
        is_other = dialog is not None and dialog.kind is PromptKind.OTHER
        return is_other and self._context.profile.has_own_box and now.after_a_command

    def reply_to(self, message: str | None) -> str:
        sampler, profile = self._sampler(), self._context.profile
        content = sampler.reading.content
        return reply_on(sampler.view, profile, content, self.content_before, message)

    def refusal_of(self, message: str | None) -> str | None:
        sampler, profile = self._sampler(), self._context.profile
        content = sampler.reading.content
        return message and refusal_on(sampler.view, profile, content, self.content_before, message)


def is_of_a_turn(dialog: Dialog) -> bool:
    return not dialog.on_a_line and dialog.kind in _ASKED_BY_A_TURN
