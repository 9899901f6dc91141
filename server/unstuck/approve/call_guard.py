"""Puts the guard in front of the calls that hooks report, and tracks whether hooks arrive."""

from __future__ import annotations

from unstuck.approve import timeouts
from unstuck.approve.gate import HELD_BY_US, Gate
from unstuck.approve.held_calls import HeldCalls
from unstuck.core.context import Context
from unstuck.core.hooks import HoldBy, HookEvent, HookKind, HookReply, Reply, ToolCall
from unstuck.core.saved import OpenCall, SavedHooks
from unstuck.detect.detector import Detector
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.shapes import Actor, Coverage, Mode, Outcome, State
from unstuck.shapes.turns import Turn


class CallGuard:
    def __init__(
        self, context: Context, detector: Detector, keyboard: Keyboard, gate: Gate, held: HeldCalls
    ) -> None:
        self._held = held
        self._context, self._detector = context, detector
        self._keyboard, self._gate = keyboard, gate
        self._hooks_work = self._heard_this_turn = False
        self._ever_heard = self._has_worked = False
        self._reported: bool | None = None
        self._looked_at: set[int] = set()
        """The events whose hooks wait for a verdict."""
        detector.turns.log.listen(self._follow_turn)

    @property
    def is_on(self) -> bool:
        chosen = self._context.settings.guard_calls
        automatic = (
            self._context.identity.was_automatic or self._context.chosen_mode is not Mode.MANUAL
        )
        return automatic if chosen is None else chosen

    @property
    def coverage(self) -> Coverage:
        return Coverage.CALLS if self.is_on and self._hooks_work else Coverage.PROMPTS

    @property
    def notice(self) -> str | None:
        """Set while calls should be guarded, and there is reason to think that they are not."""
        identity = self._context.identity
        if not (self.is_on and identity.wants_hooks) or self._ever_heard or self._hooks_work:
            return None
        cause = identity.hooks_obstacle or (self._has_worked and "none has been heard")
        return f"It has no hooks, so the guard sees only its prompts: {cause}" if cause else None

    def update(self) -> None:
        self._has_worked |= self._detector.activity.state is State.TOOL_EXECUTING
        self._context.identity.was_automatic |= self._context.chosen_mode is not Mode.MANUAL
        if self.is_on != self._reported:
            self._reported = self.is_on
            self._context.host.guard_calls_changed(on=self.is_on)

    def heard(self, event: HookEvent, reply: Reply, opened: OpenCall | None) -> None:
        own = self._detector.calls.is_own(event)

        def tell(answer: HookReply | None) -> None:
            if opened:
                self._detector.calls.note_settled(opened, answer)
            reply(answer)

        if own:
            self._hooks_work = self._ever_heard = True
            self._heard_this_turn |= event.kind is not HookKind.SESSION
        self._held.heard(event)
        if event.kind is HookKind.CALL and self._held.rejoin(event, tell):
            return
        is_new = event.kind is HookKind.CALL and not (opened and opened.passed_its_dialog)
        if event.kind is HookKind.HOOK_LOST:
            self._looked_at.discard(event.number)
        if not (is_new and self.is_on and (call := event.call)):
            reply(self._note_for(event) if own else None)
            return

        def settle() -> None:
            if event.number not in self._looked_at:
                return
            self._looked_at.remove(event.number)
            if self._held.rejoin(event, tell):
                return
            if ruling.reason is None:
                reply(None)
            else:
                self._hold(event, call, ruling.reason, tell)

        self._looked_at.add(event.number)
        ruling = self._gate.judge_call(call, asked=False, once_looked=settle)
        if not ruling.is_looking:
            settle()

    def save(self) -> SavedHooks:
        return SavedHooks(
            self._hooks_work,
            self._heard_this_turn,
            self._ever_heard,
            self._has_worked,
            self._context.identity.hooks_obstacle,
        )

    def restore(self, saved: SavedHooks) -> None:
        self._hooks_work, self._heard_this_turn = saved.work, saved.heard_this_turn
        self._ever_heard, self._has_worked = saved.ever_heard, saved.has_worked
        self._context.identity.hooks_obstacle = saved.obstacle

    def note_restart(self) -> None:
        self._hooks_work = self._heard_this_turn = False
        self._ever_heard = self._has_worked = False

    def _follow_turn(self, turn: Turn) -> None:
        """A whole turn without an event shows that the hooks have stopped working."""
        if turn.outcome is Outcome.DONE:
            self._has_worked = True
            self._hooks_work, self._heard_this_turn = self._heard_this_turn, False

    def _note_for(self, event: HookEvent) -> HookReply | None:
        if event.kind is HookKind.TURN_STARTED and not event.subagent:
            notes = self._detector.turns.postscripts.take_notes()
            return HookReply("note", notes) if notes else None
        if event.kind is not HookKind.CALL_ENDED:
            return None
        if note := self._detector.headway.take_note():
            reason = f"Told the agent through its hook: {note.reason}"
            self._keyboard.note(ActionRequest(Actor.RECOVERY, "remind", reason))
        return note

    def _hold(self, event: HookEvent, call: ToolCall, reason: str, reply: Reply) -> None:
        if event.hold_by is HoldBy.WAIT:
            self._held.hold(event, call, reason, reply)
        elif event.hold_by is HoldBy.ASK:
            reply(HookReply("ask", f"{HELD_BY_US}: {reason}"))
        else:
            self._deny_at_once(call, reason, reply)

    def _deny_at_once(self, call: ToolCall, why_held: str, reply: Reply) -> None:
        reason = f"A call was denied, since its CLI can't ask: {why_held}"
        request = ActionRequest(Actor.RECOVERY, "deny", reason)
        self._keyboard.note_call(
            request, self._detector.prompts.new_id(), call.subject or call.tool, call.paths
        )
        reply(HookReply("deny", timeouts.denial_of(why_held)[1]))
        if self._context.mode is not Mode.UNATTENDED:
            self._detector.note_incident(reason)
