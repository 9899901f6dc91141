"""Calls that are held by leaving their hook without a reply, where a CLI can't be made to ask.

The CLI shows no dialog for one, so no key is ever typed. It may also go on without the call, and
would still run it whenever the hook is released. So only a person releases one, and it is denied
as soon as anything says that its turn has moved on.
"""

from __future__ import annotations

import math

from attrs import evolve, frozen

from unstuck import limits
from unstuck.approve import timeouts
from unstuck.approve.gate import Hold
from unstuck.core.carried import Carried
from unstuck.core.context import Context
from unstuck.core.hooks import TURN_EVENTS, HookEvent, HookKind, HookReply, Reply, ToolCall
from unstuck.detect import keystrokes
from unstuck.detect.detector import Detector
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.shapes import Actor, Mode

PARALLEL_MS = 2000
"""A call that comes this soon after a held one was made together with it."""
UNATTENDED_MS = 25_000
"""Codex waits 30 s for a call. The reason of a later denial may never reach the model."""
LONGEST_HOLD_MS = 23 * 3_600_000
"""The hook times out after a day, and the CLI would then run the call."""
RETURN_MS = 6000
"""A hook that has lost its server sends its call again, and gives up after 5 s."""

_BY_A_PERSON = "A person denied it. Do not retry it or reach the same effect another way."
_MOVED_ON = "its turn has moved on"


@frozen
class HeldCall:
    id: str
    """Its id as a prompt."""
    call: ToolCall
    event: HookEvent
    hold: Hold
    since: float
    cancelled: bool = False
    """A person has stopped `unattended` from denying it."""


class HeldCalls:
    _held: Carried[dict[str, HeldCall]]
    _denied: Carried[list[HeldCall]]
    _mode_changed_at: Carried[float]

    def __init__(self, context: Context, detector: Detector, keyboard: Keyboard) -> None:
        self._held = {}
        self._replies: dict[str, dict[int, Reply]] = {}
        """For each held call, its hooks by their events' numbers. A duplicate adds one."""
        self._denied = []
        self._context, self._clock = context, context.clock
        self._detector, self._keyboard = detector, keyboard
        self._mode_changed_at = self._taken_over_at = 0.0
        self._resting_since: float | None = None
        self._denied_at = -math.inf
        """When a person or `unattended` last denied a call."""

    @property
    def shown(self) -> HeldCall | None:
        """The one that is the agent's prompt. A dialog on screen comes first."""
        return None if self._detector.prompt else next(iter(self._held.values()), None)

    @property
    def due(self) -> float | None:
        """When `unattended` denies the one that is shown."""
        return self._denial_due(self.shown) if self.shown else None

    def find(self, prompt_id: str | None) -> HeldCall | None:
        return self.shown if prompt_id is None else self._held.get(prompt_id)

    def is_at_rest(self, held: HeldCall) -> bool:
        """The screen says that no turn waits for it. A subagent works on behind such a screen."""
        detector = self._detector
        at_rest = detector.reading.input_box and not (detector.working or detector.prompt)
        return bool(at_rest) and held.event.subagent is None

    def can_run(self, held: HeldCall) -> bool:
        """Its hook waits, and so does its turn."""
        return bool(self._replies[held.id]) and not self.is_at_rest(held)

    def rejoin(self, event: HookEvent, reply: Reply) -> bool:
        """A call that comes again, as it does after a takeover, shares the first one's fate."""
        if twin := next((each for each in self._held.values() if _repeats(event, each)), None):
            self._replies[twin.id][event.number] = reply
        elif twin := next((each for each in self._denied if _is_about(event, each)), None):
            reply(_denial(twin))
        return twin is not None

    def hold(self, event: HookEvent, call: ToolCall, hold: Hold, reply: Reply) -> None:
        held = HeldCall(self._detector.prompts.new_id(), call, event, hold, self._clock.now)
        self._held[held.id], self._replies[held.id] = held, {event.number: reply}
        self._resting_since = None
        self._note_change()
        if len(self._held) > limits.OPEN_CALLS:
            self._give_up(held, f"{limits.OPEN_CALLS} calls are held already")

    def heard(self, event: HookEvent) -> None:
        for held in list(self._held.values()):
            if event.kind is HookKind.HOOK_LOST and event.number in self._replies[held.id]:
                self._note_hook_lost(held)
            elif _ends(event, held):
                self._give_up(held, "it has ended already")
            elif self._has_moved_on(held, event):
                self._give_up(held, _MOVED_ON)
        if ran := next((each for each in self._denied if _ends(event, each)), None):
            self._denied.remove(ran)
            reason = f"A held call ran without approval: {ran.hold.reason}"
            self._log(ran, ActionRequest(Actor.RECOVERY, "escalate", reason))
            self._detector.note_lost_call(reason)

    def update(self) -> None:
        detector, reached = self._detector, self._clock.reached
        if not any(map(self.is_at_rest, self._held.values())):
            self._resting_since = None
        elif self._resting_since is None:
            self._resting_since = self._clock.now
        rest_ms = self._context.settings.hysteresis_ms
        rested = self._resting_since is not None and reached(self._resting_since + rest_ms)
        for held in list(self._held.values()):
            due = self._denial_due(held)
            if detector.exited or detector.run.ending:
                self._give_up(held, "the agent has ended")
            elif rested and self.is_at_rest(held):
                self._give_up(held, _MOVED_ON)
            elif not self._replies[held.id] and reached(self._taken_over_at + RETURN_MS):
                self._give_up(held, "its hook did not find the new server")
            elif reached(held.since + LONGEST_HOLD_MS):
                self._give_up(held, "it has waited for 23 hours")
            elif due is not None and reached(due):
                self._denied_at = self._clock.now
                self._settle(held, timeouts.denial_of(held.hold)[0], _denial(held))

    def approve(self, held: HeldCall) -> None:
        self._settle(held, ActionRequest(Actor.PERSON, "approve", "A person answered"), None)

    def deny(self, held: HeldCall, message: str | None = None) -> None:
        request = ActionRequest(Actor.PERSON, "deny", "A person answered")
        self._denied_at = self._clock.now
        self._settle(held, request, HookReply("deny", message or _BY_A_PERSON))

    def note_person(self, keys: str) -> None:
        """Esc is a no. Some versions of Codex end the turn at it, but leave the hook waiting."""
        if self.shown and keystrokes.cancels(keys):
            for held in list(self._held.values()):
                self.deny(held)

    def cancel(self, held: HeldCall) -> None:
        self._held[held.id] = evolve(held, cancelled=True)

    def note_mode_change(self) -> None:
        self._mode_changed_at = self._clock.now
        self._held = {key: evolve(held, cancelled=False) for key, held in self._held.items()}

    def taken_over(self) -> None:
        self._replies = {key: {} for key in self._held}
        self._taken_over_at = self._clock.now

    def _denial_due(self, held: HeldCall) -> float | None:
        if self._context.mode is not Mode.UNATTENDED or held.cancelled:
            return None
        waiting_since = max(held.since, self._mode_changed_at, self._detector.typed_at)
        return waiting_since + min(self._context.settings.hold_timeout_ms, UNATTENDED_MS)

    def _has_moved_on(self, held: HeldCall, event: HookEvent) -> bool:
        if (event.conversation, event.subagent) != (held.event.conversation, held.event.subagent):
            return False
        if event.kind is HookKind.CALL:
            # After a takeover, calls that were made together come again in any order.
            is_new = not any(_repeats(event, each) for each in self._held.values())
            return is_new and self._clock.now > held.since + PARALLEL_MS
        return event.kind in (*TURN_EVENTS, HookKind.SUBAGENT_ENDED)

    def _note_hook_lost(self, held: HeldCall) -> None:
        """A denial fails Codex's whole script, and it then drops the calls made with that one."""
        just_denied = self._denied and self._clock.now <= self._denied_at + PARALLEL_MS
        if just_denied and abs(self._denied[-1].since - held.since) <= PARALLEL_MS:
            reason = f"Its CLI dropped it along with a denied call: {held.hold.reason}"
            self._settle(held, ActionRequest(Actor.RECOVERY, "deny", reason), _denial(held))
        else:
            self._lose(held, f"A held call lost its hook, and may have run: {held.hold.reason}")

    def _give_up(self, held: HeldCall, why: str) -> None:
        self._lose(held, f"A held call was denied, since {why}: {held.hold.reason}")

    def _lose(self, held: HeldCall, reason: str) -> None:
        self._settle(held, ActionRequest(Actor.RECOVERY, "deny", reason), _denial(held))
        if not (self._detector.exited or self._detector.run.ending):
            self._detector.note_lost_call(reason)

    def _settle(self, held: HeldCall, request: ActionRequest, reply: HookReply | None) -> None:
        self._log(held, request)
        del self._held[held.id]
        for each in self._replies.pop(held.id).values():
            each(reply)
        if reply:
            # Without its diffs and arguments, which would be saved with every change.
            call = evolve(held.call, changes=(), arguments=None)
            brief = evolve(held, call=call, event=evolve(held.event, call=None))
            self._denied = [*self._denied, brief][-limits.OPEN_CALLS :]
        outcome = "denied" if reply else "approved_by_person"
        self._context.host.prompt_ended(held.call.prompt_kind, outcome)
        self._note_change()

    def _log(self, held: HeldCall, request: ActionRequest) -> None:
        self._keyboard.note_call(request, held.call, held.id)

    def _note_change(self) -> None:
        oldest = next(iter(self._held.values()), None)
        self._detector.note_held_call(oldest.since if oldest else None)


def _denial(held: HeldCall) -> HookReply:
    return HookReply("deny", timeouts.denial_of(held.hold)[1])


def _repeats(event: HookEvent, held: HeldCall) -> bool:
    """Without an id, an equal call may be a second one, which needs an answer of its own."""
    same_id = event.call_id is not None and event.call_id == held.event.call_id
    return same_id and event.call == held.call


def _is_about(event: HookEvent, held: HeldCall) -> bool:
    same_id = event.call_id is not None and event.call_id == held.event.call_id
    return same_id and (event.call is None or event.call.key == held.call.key)


def _ends(event: HookEvent, held: HeldCall) -> bool:
    return event.kind is HookKind.CALL_ENDED and _is_about(event, held)
