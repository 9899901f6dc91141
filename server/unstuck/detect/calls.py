"""The tool calls that hooks have reported, and which of them the dialog on screen is about.

Any process of the user can send an event. So no event takes away a call that the CLI has said it
asks about: only the screen does. A made-up event can then add doubt, but not remove any.
"""

from __future__ import annotations

import math

from attrs import evolve

from unstuck import limits
from unstuck.core.clock import Clock
from unstuck.core.hooks import CallKind, HookEvent, HookKind, HookReply, Question, ToolCall
from unstuck.core.pace import REACTION_MS, REDRAW_MS
from unstuck.core.saved import OpenCall
from unstuck.detect.agreement import agrees
from unstuck.detect.reading import Dialog
from unstuck.shapes import Outcome
from unstuck.shapes.turns import Turn

_OUR_ID = "event-"


class OpenCalls:
    def __init__(self, clock: Clock) -> None:
        self.conversation: str | None = None
        self._clock = clock
        self._open: list[OpenCall] = []
        self._heard_in_turn = False
        self._entered_at = self._dialog_at = -math.inf

    def is_own(self, event: HookEvent) -> bool:
        """False for the event of a CLI that the agent has started itself."""
        return event.conversation in (None, self.conversation)

    def adopt(self, event: HookEvent) -> bool:
        """Take the event's conversation for the agent's, if it can be. True if that is a change."""
        if self.is_own(event):
            return False
        starts = event.kind in (HookKind.SESSION, HookKind.TURN_STARTED) and not event.subagent
        # A CLI changes its conversation only just after an Enter, as it does for `/clear`.
        asked_for = self._clock.now <= self._entered_at + REACTION_MS
        nested = any(each.call.kind is CallKind.COMMAND and not each.ended for each in self._open)
        if self.conversation is None or (starts and asked_for and not nested):
            self.conversation = event.conversation
        return self.is_own(event)

    def open(self, event: HookEvent, call: ToolCall) -> OpenCall:
        """A duplicate gets the call that is open already."""
        for each in self._open:
            if event.call_id and (each.call_id, each.call) == (event.call_id, call):
                return each
        call_id = event.call_id or f"{_OUR_ID}{event.number}"
        return self._add(OpenCall(call, call_id, event.subagent, self._clock.now))

    def note_asked(self, event: HookEvent, call: ToolCall) -> None:
        """A dialog and its call may be reported in either order."""
        same = [each for each in self._open if each.call.key == call.key]
        known = [each for each in same if each.call_id and not each.answered]
        for each in known:
            each.asked, each.heard_at = True, self._clock.now
        if not known:
            for each in same:
                # An earlier dialog for it was denied, or this one would not have come.
                each.ended |= each.call_id is None and each.answered and each.call == call
            self._add(OpenCall(call, None, event.subagent, self._clock.now)).asked = True

    def pass_on_answer(self, opened: OpenCall, keyed: tuple[OpenCall, ...]) -> None:
        """A call that comes after its own dialog was approved there. One dialog serves one call.

        `keyed` fit a dialog that has had its key, but has not been seen to leave yet.
        """
        approved = [each for each in self._open if each.answered]
        approved += [each for each in keyed if each.asked] if tied_call(keyed) else []
        early = (each for each in approved if each.call_id is None and not each.ended)
        first = next((each for each in early if each.call == opened.call), None)
        if first and not opened.answered:
            first.ended = opened.answered = opened.passed_its_dialog = True
            self._drop_ended()

    def follow_turn(self, turn: Turn) -> None:
        """A turn's calls end with it. Its subagents work on, unless it was interrupted."""
        if turn.outcome is not Outcome.RUNNING:
            self._heard_in_turn = False
            for each in self._open:
                each.ended |= each.subagent is None or turn.outcome is Outcome.INTERRUPTED
            self.forget_approvals()
            self._drop_ended()

    def forget_approvals(self) -> None:
        """An approved dialog lets no call through that comes after a turn's start or end."""
        for each in self._open:
            each.ended |= each.call_id is None

    def note_subagent_ended(self, subagent: str | None) -> None:
        for each in self._open:
            each.ended |= subagent is not None and each.subagent == subagent
        self._drop_ended()

    def note_refused(self, fitting: tuple[OpenCall, ...]) -> None:
        """A dialog got a no. Its call never runs, and no hook says so."""
        if tied_call(fitting):
            next(each for each in fitting if each.asked).ended = True

    def note_ended(self, event: HookEvent) -> OpenCall | None:
        """Returns the open call that it names."""
        running = sorted((each for each in self._open if not each.ended), key=lambda c: c.asked)
        if event.call_id:
            named = (each for each in running if each.call_id == event.call_id)
        else:
            named = (each for each in running if event.call and each.call.key == event.call.key)
        if found := next(named, None):
            found.ended = True
            self._drop_ended()
        return found

    def note_settled(self, opened: OpenCall, reply: HookReply | None) -> None:
        """The guard has held it, and its hook gets this reply. None is a person's approval."""
        if reply is None:
            opened.approved_by_person = True
        elif reply.decision == "ask":
            opened.held_by_us = True
        else:
            opened.ended = True
            self._drop_ended()

    def note_enter(self) -> None:
        self._entered_at = self._clock.now

    def note_answered(self, fitting: tuple[OpenCall, ...]) -> None:
        """A dialog has left after a key. `fitting` are the calls that it could have been about."""
        asked = [each for each in fitting if each.asked]
        if tied_call(fitting):
            first = next((each for each in asked if each.ended), asked[0])
            first.asked, first.answered = False, True
            for each in asked:
                each.confusable |= each.call != first.call
        for each in self._open:
            each.asked &= not each.ended
        self._drop_ended()

    def update(self, *, dialog_shown: bool, at_rest: bool) -> None:
        """Expire calls. This sets no timer, so call it before every use of `fitting`."""
        now = self._clock.now
        if self._dialog_at == math.inf:
            self._dialog_at = now
        for each in self._open:
            if now >= max(each.heard_at, self._dialog_at) + REDRAW_MS:
                each.asked = False
                # Work that was too brief to be a turn leaves calls too.
                each.ended |= at_rest and each.subagent is None
        self._drop_ended()
        if dialog_shown:
            self._dialog_at = math.inf

    def fitting(self, dialog: Dialog) -> tuple[OpenCall, ...]:
        return tuple(each for each in self._open if not each.answered and agrees(dialog, each.call))

    def has_only_twins_behind(self, fitting: tuple[OpenCall, ...]) -> bool:
        """The CLI has queued dialogs for several equal calls that fit, and for no other call."""
        asked = [each for each in self._open if each.asked]
        # Without the CLI's own ids, two events may be about one call.
        named = [each for each in asked if each.call_id and not each.call_id.startswith(_OUR_ID)]
        return len(named) > 1 and all(it in fitting and it.call == asked[0].call for it in asked)

    def is_made_again(self, opened: OpenCall) -> bool:
        """Whether an equal call came before it, of whose end there has been no word."""
        others = (each for each in self._open if each is not opened and each.call_id)
        return any((it.call, it.subagent) == (opened.call, opened.subagent) for it in others)

    @property
    def running_command(self) -> ToolCall | None:
        """The latest, if there are several."""
        running = (each for each in reversed(self._open) if each.call_id and not each.ended)
        return next((each.call for each in running if each.call.command is not None), None)

    @property
    def any_running(self) -> bool | None:
        """None until hooks have reported a call of this turn, since they may not be working."""
        running = any(not each.ended for each in self._open)
        return running if running or self._heard_in_turn else None

    @property
    def questions(self) -> list[Question]:
        return [asked for each in self._open if not each.ended for asked in each.call.questions]

    def save(self) -> tuple[OpenCall, ...]:
        return tuple(map(evolve, self._open))

    def restore(self, conversation: str | None, calls: tuple[OpenCall, ...]) -> None:
        self.conversation = conversation
        self._open = list(calls)
        # A dialog that is still up has not been read yet.
        self._dialog_at = math.inf

    def forget(self) -> None:
        """The process has gone."""
        self.conversation, self._open = None, []

    def _add(self, opened: OpenCall) -> OpenCall:
        self._open.append(opened)
        self._heard_in_turn = True
        if len(self._open) > limits.OPEN_CALLS:
            self._open.remove(next(each for each in self._open if not each.asked))
        return opened

    def _drop_ended(self) -> None:
        self._open = [each for each in self._open if each.asked or not each.ended]


def tied_call(fitting: tuple[OpenCall, ...]) -> ToolCall | None:
    """The call that a dialog is about, unless none or several could be.

    Calls that differ only in their arguments or diffs count as one, and those are left out.
    """
    asked = [each for each in fitting if each.asked]
    if not asked:
        return None
    first = asked[0].call
    if all(each.call == first and not each.confusable for each in asked):
        return first
    outline = _outline(first)
    return outline if all(_outline(each.call) == outline for each in asked) else None


def _outline(call: ToolCall) -> ToolCall:
    changes = tuple(evolve(each, diff="", truncated=True) for each in call.changes)
    return evolve(call, arguments=None, changes=changes)
