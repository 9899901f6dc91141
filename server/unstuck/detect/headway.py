"""Finds the stalls of an agent that looks busy: circles, an endless command, an overdue task."""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.core.hooks import CallKind, CallResult, HookEvent, HookReply, ToolCall
from unstuck.core.saved import OpenCall, SavedHeadway, Trail
from unstuck.detect.activity import ActivityTracker
from unstuck.detect.calls import OpenCalls
from unstuck.detect.circles import Circles, identity_of, name_of
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Reading
from unstuck.detect.shown_calls import ShownCalls
from unstuck.detect.turn.phases import TurnPhase
from unstuck.detect.turn.turns import Turns
from unstuck.shapes import PERMISSIONS, WORKING, FindingKind, Mode, Outcome, PromptKind, State
from unstuck.shapes.turns import Turn
from unstuck.terminal.view import ScreenView
from unstuck.text.durations import format_duration

ROUNDS_AFTER_A_NOTE = 3
_SUBAGENT_TOOLS = ("Agent", "Task")
_OWN_LOOP_CHECK = "It goes in circles, as its CLI's own check has found"


class Headway:
    """A stall is a finding while it lasts. If the turn ends in it, the finding stays."""

    def __init__(
        self, context: Context, turns: Turns, calls: OpenCalls, activity: ActivityTracker
    ) -> None:
        self.circles = Circles()
        self._shown: ShownCalls | None = ShownCalls(self.circles)
        """None once this turn's commands are counted by their dialogs."""
        self._context, self._clock = context, context.clock
        self._turns, self._findings, self._calls = turns, turns.findings, calls
        self._activity = activity
        self._stalls: dict[FindingKind, str] = {}
        self._told_at: int | None = None
        """The circle's count when the agent was told of it."""
        self._running_since: float | None = None
        self._above_dialog: tuple[str, ...] = ()
        self._worked = False
        """Work has shown since the last dialog. Calls that queue up were one decision."""
        self._cli_found_loop = False
        self._interrupted = self._breaking_off = self._given_up = False
        turns.log.listen(self._follow_turn)

    @property
    def to_break_off(self) -> tuple[FindingKind, str] | None:
        """The stall that only a key can end, unless a person has marked it as seen."""
        if not self._stalls or self._turns.phase is not TurnPhase.RUNNING:
            return None
        circle = self.circles.found
        told_at = circle and (self._told_at or circle.rounds)
        persists = circle and told_at and circle.count >= told_at + ROUNDS_AFTER_A_NOTE
        for kind, text in self._stalls.items():
            due = kind is not FindingKind.CIRCLES or persists or self._cli_found_loop
            if (due or self._breaking_off) and self._findings.has(kind):
                return kind, text
        return None

    @property
    def awaits_tool_limit(self) -> bool:
        """A command runs that `unattended` has yet to get past, and nothing else is wrong."""
        context = self._context
        will_act = context.mode is Mode.UNATTENDED and context.settings.tool_limit_ms > 0
        is_silent = self._activity.stalled_in is State.TOOL_EXECUTING
        return will_act and is_silent and self._running_since is not None and not self._stalls

    def why_to_hold(self, prompt: PendingPrompt) -> str | None:
        """`unattended` approves a circle's calls for a while, since its note goes with a result."""
        stall = self.to_break_off
        if stall and (self._breaking_off or stall[0] is FindingKind.TASK_LIMIT):
            return stall[1]
        kind = FindingKind.CIRCLES
        if kind not in self._stalls or not self._findings.has(kind):
            return None
        if self._context.mode is Mode.UNATTENDED and not stall:
            return None
        calls = [each.call for each in prompt.calls] or filter(None, [_command_in(prompt)])
        asked = set(map(identity_of, calls))
        repeats = any(each.call in asked for each in self.circles.repeating)
        return self._stalls[kind] if repeats else None

    def update(self, reading: Reading, view: ScreenView, prompt: PendingPrompt | None) -> None:
        self._cli_found_loop |= bool(
            prompt and self._context.profile.menus.loop.search(prompt.dialog.text)
        )
        if prompt and reading.dialog and not prompt.keyed:
            self._above_dialog = reading.content
        self._worked |= reading.state in WORKING
        if not self._turns.open:
            return
        if self._shown and self._calls.conversation is None and not self._interrupted:
            self._shown.update(reading, view, self._context.profile.transcript)
        found = {
            FindingKind.TASK_LIMIT: self._overdue(),
            FindingKind.CIRCLES: self._circle(),
            FindingKind.ENDLESS_COMMAND: self._endless(reading, prompt),
        }
        kept = self._stalls if self._interrupted or self._breaking_off else {}
        for kind, text in found.items():
            # A stall that begins replaces an earlier one, which may have been marked as seen.
            begins = text and kind not in self._stalls
            if begins or (not text and kind in self._stalls and kind not in kept):
                self._findings.withdraw(kind)
        self._stalls = kept | {kind: text for kind, text in found.items() if text}
        self._add_findings(planned=self._context.mode is Mode.UNATTENDED and not self._given_up)

    def note_call(self, opened: OpenCall) -> None:
        """An agent that makes another call is not kept waiting by an earlier one."""
        self._running_since, self._interrupted = None, False
        if opened.call.kind is CallKind.EDIT and self._calls.is_made_again(opened):
            # A CLI may report no end for an edit that fails.
            self._count(opened.call, None, opened.subagent)

    def note_ended(self, call: ToolCall | None, event: HookEvent) -> None:
        self._running_since = None
        if call and not self._interrupted:
            self._count(call, event.result, event.subagent)

    def note_answered(self, prompt: PendingPrompt) -> None:
        """A CLI that asks about each call has had its answer. Hooks, if they work, know better."""
        worked, self._worked = self._worked, False
        if self._calls.any_running is not None or self._interrupted:
            return
        if call := _command_in(prompt):
            self._shown = None
            if worked:
                self.circles.note_shown(call, self._above_dialog)
        elif prompt.dialog.kind in PERMISSIONS:
            # A dialog may show too little of an edit to tell it from the last.
            self.circles.trail = Trail()

    def note_interrupt(self) -> None:
        """What an interrupt ends has not passed by itself."""
        self._interrupted = True

    def note_break_off(self) -> None:
        """Recovery ends the turn. No call that slips in meanwhile counts as headway."""
        self._breaking_off = True

    def note_stopped(self, text: str) -> None:
        """Recovery has dealt with an endless command, so that the task can go on."""
        self._stalls.pop(FindingKind.ENDLESS_COMMAND, None)
        self._running_since = None
        self._findings.withdraw(FindingKind.ENDLESS_COMMAND)
        self._findings.add(FindingKind.STOPPED_COMMAND, text)

    def note_given_up(self) -> None:
        """Recovery has no step left, though the turn goes on."""
        self._given_up = True

    def take_note(self) -> HookReply | None:
        """What the model is told of its circle, once."""
        circle = self.circles.found
        if not circle or self._told_at or self._context.mode is not Mode.UNATTENDED:
            return None
        self._told_at = circle.count
        return HookReply(
            "note",
            f"Unstuck: you are going in circles. {circle.name} has run {circle.count} times, and"
            " nothing has changed. Do not repeat it. Try another way, or stop and say what blocks"
            " you.",
        )

    def save(self) -> SavedHeadway:
        stalls = tuple(self._stalls.items())
        return SavedHeadway(self.circles.trail, self._told_at, self._running_since, stalls)

    def restore(self, saved: SavedHeadway) -> None:
        self.circles.trail, self._stalls = saved.trail, dict(saved.stalls)
        self._told_at, self._running_since = saved.told_at, saved.running_since

    def _follow_turn(self, turn: Turn) -> None:
        if turn.outcome is not Outcome.RUNNING:
            # The follow-up to an endless command lets the task go on.
            goes_on = self._turns.follow_ups and FindingKind.ENDLESS_COMMAND in self._stalls
            self._add_findings(planned=bool(goes_on))
        self._stalls, self.circles.trail = {}, Trail()
        self._shown = ShownCalls(self.circles)
        self._told_at = self._running_since = None
        self._cli_found_loop = self._interrupted = self._breaking_off = self._given_up = False

    def _count(self, call: ToolCall, result: CallResult | None, subagent: str | None) -> None:
        self._cli_found_loop = False
        self.circles.note_call(call, result, subagent)
        if not self.circles.found:
            self._told_at = None

    def _add_findings(self, *, planned: bool) -> None:
        for kind, text in self._stalls.items():
            self._findings.add(kind, text, planned=planned)

    def _circle(self) -> str | None:
        if circle := self.circles.found:
            return f"It goes in circles: {circle.name} ran {circle.count} times, to no effect"
        if not self._cli_found_loop:
            return None
        most = max(self.circles.repeating, key=lambda each: each.count, default=None)
        return f"{_OWN_LOOP_CHECK}: {most.name} ran {most.count} times" if most else _OWN_LOOP_CHECK

    def _endless(self, reading: Reading, prompt: PendingPrompt | None) -> str | None:
        activity, limit = self._activity, self._context.settings.tool_limit_ms
        call = self._calls.running_command
        runs = call or (activity.runs_a_tool and activity.tool not in _SUBAGENT_TOOLS)
        at_work = self._context.profile.has_own_box and self._turns.phase is TurnPhase.RUNNING
        if prompt or not (runs and at_work):
            self._running_since = None
            return None
        if self._running_since is None:
            self._running_since = self._clock.now
        name = f"The command {name_of(call)}" if call else "A command"
        if reading.awaits_input:
            return f"{name} awaits input, as its CLI says"
        if limit and self._clock.reached(self._running_since + limit):
            return f"{name} has run for over {format_duration(limit)}"
        return None

    def _overdue(self) -> str | None:
        limit, turns = self._context.settings.task_limit_ms, self._turns.log.turns
        if not (limit and turns):
            return None
        began = next(each.started_at for each in turns if each.task == turns[-1].task)
        over = self._clock.reached_epoch(began + limit)
        return f"It has passed its time limit of {format_duration(limit)}" if over else None


def _command_in(prompt: PendingPrompt) -> ToolCall | None:
    dialog = prompt.fullest
    is_whole = dialog.kind is PromptKind.COMMAND and not (dialog.truncated or dialog.on_a_line)
    line = dialog.subject if is_whole else None
    return ToolCall(CallKind.COMMAND, dialog.tool or "", "", "", line) if line else None
