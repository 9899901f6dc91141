"""The hooks that wait for an answer to a held call, where a CLI can't be made to ask.

Such a call is a prompt like any other, but its answer is the hook's reply, and no key is typed.
The CLI would run the call whenever the hook is released, even after its turn. So only a person
or their new pattern releases one, and it is denied at any sign that its turn has moved on.
"""

from __future__ import annotations

import math

from unstuck import limits
from unstuck.approve import timeouts
from unstuck.core.context import Context
from unstuck.core.hooks import TURN_EVENTS, HookEvent, HookKind, HookReply, Reply, ToolCall
from unstuck.core.saved import DeniedCall, HeldCall
from unstuck.detect.detector import Detector
from unstuck.detect.prompts import PendingPrompt
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.shapes import Actor

LONGEST_HOLD_MS = 23 * 3_600_000
"""By the wall clock, since a CLI runs the call when its own timer for the hook ends."""
RETURN_MS = 6000
"""A hook that has lost its server sends its call again, and gives up after 5 s."""

_BY_A_PERSON = "A person denied it. Do not retry it or reach the same effect another way."
_MOVED_ON = "its turn has moved on"


class HeldCalls:
    def __init__(self, context: Context, detector: Detector, keyboard: Keyboard) -> None:
        self._replies: dict[str, dict[int, Reply]] = {}
        """For each prompt, its hooks by their events' numbers. A duplicate adds one."""
        self.denied: tuple[DeniedCall, ...] = ()
        self._context, self._clock = context, context.clock
        self._detector, self._keyboard = detector, keyboard
        self._taken_over_at = 0.0
        self._resting_since: float | None = None
        self._denied_at = -math.inf
        """When a person or `unattended` last denied a call."""

    def can_run(self, prompt: PendingPrompt) -> bool:
        """Whether the call's hook still waits, and so does its turn."""
        held = prompt.held
        return bool(held and self._replies.get(prompt.id) and not self._is_at_rest(held))

    def hold(self, event: HookEvent, call: ToolCall, reason: str, reply: Reply) -> None:
        prompt = self._detector.hold_call(HeldCall(event, call, reason, self._clock.epoch))
        self._replies[prompt.id], self._resting_since = {event.number: reply}, None
        if len(self._replies) > limits.OPEN_CALLS:
            self._give_up(prompt, f"{limits.OPEN_CALLS} calls are held already")

    def rejoin(self, event: HookEvent, reply: Reply) -> bool:
        """A call that comes again, as it does after a takeover, shares the first one's fate."""
        for prompt, held in self._held():
            if _repeats(event, held):
                self._replies.setdefault(prompt.id, {})[event.number] = reply
                return True
        if denied := next((each for each in self.denied if _is_about(event, each)), None):
            reply(_denial(denied.reason))
        return denied is not None

    def deliver(self, prompt: PendingPrompt, request: ActionRequest, message: str | None) -> None:
        """Give the hook the answer. `message` is what a denial tells the model."""
        denies = request.action == "deny"
        self._denied_at = self._clock.now if denies else self._denied_at
        self._settle(
            prompt, request, HookReply("deny", message or _BY_A_PERSON) if denies else None
        )

    def heard(self, event: HookEvent) -> None:
        ends_a_call = event.kind is HookKind.CALL_ENDED
        for prompt, held in self._held():
            if event.kind is HookKind.HOOK_LOST and event.number in self._replies.get(
                prompt.id, ()
            ):
                self._note_hook_lost(prompt, held)
            elif ends_a_call and _is_about(event, _as_denied(prompt, held)):
                self._give_up(prompt, "it has ended already")
            elif self._has_moved_on(prompt, held, event):
                self._give_up(prompt, _MOVED_ON)
        ran = next((each for each in self.denied if ends_a_call and _is_about(event, each)), None)
        if ran:
            self.denied = tuple(each for each in self.denied if each is not ran)
            reason = f"A held call ran without approval: {ran.reason}"
            request = ActionRequest(Actor.RECOVERY, "escalate", reason)
            self._keyboard.note_call(request, ran.prompt_id, ran.subject)
            self._detector.note_incident(reason)

    def update(self) -> None:
        detector, clock = self._detector, self._clock
        if not any(self._is_at_rest(held) for _, held in self._held()):
            self._resting_since = None
        elif self._resting_since is None:
            self._resting_since = clock.now
        rest_ms = self._context.settings.hysteresis_ms
        longest_ms = self._context.profile.held_calls.longest_ms
        rested = self._resting_since is not None and clock.reached(self._resting_since + rest_ms)
        for prompt, held in self._held():
            if detector.exited or detector.run.ending:
                self._give_up(prompt, "the agent has ended")
            elif rested and self._is_at_rest(held):
                self._give_up(prompt, _MOVED_ON)
            elif prompt.id not in self._replies and clock.reached(self._taken_over_at + RETURN_MS):
                self._give_up(prompt, "its hook did not find the new server")
            elif clock.reached_epoch(held.since_epoch + LONGEST_HOLD_MS):
                self._give_up(prompt, "it has waited for 23 hours")
            elif longest_ms and clock.reached(prompt.since + longest_ms):
                self._give_up(prompt, "its CLI would have run it without an answer")

    def restore(self, denied: tuple[DeniedCall, ...]) -> None:
        """The hooks have lost the last server, and have yet to come to this one."""
        self.denied, self._replies, self._taken_over_at = denied, {}, self._clock.now

    def _held(self) -> list[tuple[PendingPrompt, HeldCall]]:
        return [(each, each.held) for each in self._detector.prompts.held if each.held]

    def _is_at_rest(self, held: HeldCall) -> bool:
        """The screen says that no turn waits for it. A subagent works on behind such a screen."""
        detector = self._detector
        at_rest = detector.reading.input_box and not (detector.working or detector.prompt)
        return bool(at_rest) and held.event.subagent is None

    def _has_moved_on(self, prompt: PendingPrompt, held: HeldCall, event: HookEvent) -> bool:
        if (event.conversation, event.subagent) != (held.event.conversation, held.event.subagent):
            return False
        together_ms = self._context.profile.held_calls.together_ms
        if event.kind is HookKind.CALL and together_ms is not None:
            # After a takeover, calls that were made together come again in any order.
            is_new = not any(_repeats(event, each) for _, each in self._held())
            return is_new and self._clock.now > prompt.since + together_ms
        return event.kind in (*TURN_EVENTS, HookKind.SUBAGENT_ENDED)

    def _note_hook_lost(self, prompt: PendingPrompt, held: HeldCall) -> None:
        """A denial may fail a whole script, whose other calls the CLI then drops."""
        together_ms = self._context.profile.held_calls.together_ms or 0
        just_denied = self.denied and self._clock.now <= self._denied_at + together_ms
        if just_denied and abs(self.denied[-1].since - prompt.since) <= together_ms:
            reason = f"Its CLI dropped it along with a denied call: {held.reason}"
            self._settle(
                prompt, ActionRequest(Actor.RECOVERY, "deny", reason), _denial(held.reason)
            )
        else:
            self._lose(prompt, "A held call lost its hook, and may have run")

    def _give_up(self, prompt: PendingPrompt, why: str) -> None:
        self._lose(prompt, f"A held call was denied, since {why}")

    def _lose(self, prompt: PendingPrompt, what: str) -> None:
        assert prompt.held
        reason = f"{what}: {prompt.held.reason}"
        request = ActionRequest(Actor.RECOVERY, "deny", reason)
        self._settle(prompt, request, _denial(prompt.held.reason))
        if not (self._detector.exited or self._detector.run.ending):
            self._detector.note_incident(reason)

    def _settle(
        self, prompt: PendingPrompt, request: ActionRequest, reply: HookReply | None
    ) -> None:
        assert prompt.held
        self._keyboard.note(request, prompt)
        if reply:
            self.denied = (*self.denied, _as_denied(prompt, prompt.held))[-limits.OPEN_CALLS :]
        for each in self._replies.pop(prompt.id, {}).values():
            each(reply)
        self._detector.release_call(prompt)


def _denial(reason: str) -> HookReply:
    return HookReply("deny", timeouts.denial_of(reason)[1])


def _as_denied(prompt: PendingPrompt, held: HeldCall) -> DeniedCall:
    call = held.call
    subject = call.subject or call.tool
    return DeniedCall(prompt.id, held.event.call_id, call.key, subject, held.reason, prompt.since)


def _repeats(event: HookEvent, held: HeldCall) -> bool:
    """Without an id, an equal call may be a second one, which needs an answer of its own."""
    same_id = event.call_id is not None and event.call_id == held.event.call_id
    return same_id and event.call == held.call


def _is_about(event: HookEvent, denied: DeniedCall) -> bool:
    same_id = event.call_id is not None and event.call_id == denied.call_id
    return same_id and (event.call is None or event.call.key == denied.key)
