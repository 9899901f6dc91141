"""Turns the state of an agent's parts into a Snapshot, and publishes it when it changes."""

from __future__ import annotations

import math
from collections import deque
from itertools import takewhile

from attrs import evolve, frozen

from unstuck.core.findings import named_in, sentence
from unstuck.core.spending import caps_of
from unstuck.detect.health import NEEDS_YOU, STUCK, assess_attention, assess_health, status_line
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.rows import without_borders
from unstuck.session import options
from unstuck.session.card import worded
from unstuck.session.parts import Parts
from unstuck.session.summaries import summarised
from unstuck.shapes import Attention, Coverage, FindingKind, HealthStatus, Phase
from unstuck.shapes.cards import Work
from unstuck.shapes.prompts import Approval, Prompt
from unstuck.shapes.snapshot import Activity, Health, Snapshot, Transition
from unstuck.shapes.turns import Finding

VELOCITY_INTERVAL_MS = 1000
"""A change of velocity alone is published no more often than this. Beside an input box, where
it decides nothing, half as often."""
CHARACTERS_PER_TOKEN = 4
_SHOWN = 500
"""The characters of a task or a command that a snapshot carries."""


@frozen
class _Status:
    health: Health
    attention: Attention | None
    prompt: Prompt | None
    approval: Approval
    answer: str | None
    findings: tuple[Finding, ...]
    work: Work | None
    caps: dict[str, float]


class Describer:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._context, self._clock = parts.context, parts.context.clock
        self._transitions: deque[Transition] = deque(maxlen=1000)
        self._since = self._clock.epoch
        self._published: tuple[object, ...] | None = None
        self._call: object = None
        self._called_at = self._clock.epoch
        self._velocity = 0.0
        self._published_at = -math.inf
        self._deadline: tuple[float | None, int | None] = (None, None)

    def publish(self) -> None:
        changes = self._parts.detector.activity.take_transitions()
        transitions = [
            Transition(each.from_, each.to, self._clock.to_epoch(each.at), each.trigger)
            for each in changes
        ]
        if transitions:
            self._transitions.extend(transitions)
            self._since = transitions[-1].timestamp
        status = self._status()
        if (call := (status.attention, status.prompt and status.prompt.id)) != self._call:
            self._call, self._called_at = call, self._clock.epoch
        fields, velocity = self._compared_fields(status), self._parts.detector.activity.velocity
        if transitions or fields != self._published:
            self._published, self._velocity, self._published_at = fields, velocity, self._clock.now
            snapshot = self._snapshot(status)
            for transition in transitions or (None,):
                self._context.host.publish(snapshot, transition)
        elif velocity != self._velocity and self._clock.reached(self._velocity_due_at):
            self._velocity, self._published_at = velocity, self._clock.now
            self._context.host.publish_velocity(self._snapshot(status))
        if velocity and (falls_at := self._parts.detector.activity.velocity_falls_at):
            self._clock.wake(max(self._clock.on_grid(falls_at), self._velocity_due_at))

    def snapshot(self, *, screen: bool = False) -> Snapshot:
        snapshot = self._snapshot(self._status())
        terminal = self._parts.detector.terminal
        return evolve(snapshot, screen=terminal.view().rows) if screen else snapshot

    @property
    def _velocity_due_at(self) -> float:
        intervals = 2 if self._parts.detector.sampler.at_own_box else 1
        return self._clock.on_grid(self._published_at + intervals * VELOCITY_INTERVAL_MS)

    def _compared_fields(self, status: _Status) -> tuple[object, ...]:
        parts, prompt = self._parts, status.prompt
        activity, identity = parts.detector.activity, self._context.identity
        checkpoints = self._context.checkpoints
        return (
            # A dialog's text may hold a timer or a blinking mark.
            evolve(status, prompt=evolve(prompt, text="")) if prompt else status,
            (activity.state, activity.tool, activity.error),
            (identity.pid, identity.project, parts.repainter.size, self._at_input_box()),
            parts.recovery.recommendation,
            (checkpoints.summary, checkpoints.notice, identity.folder_notice),
            (identity.cwd, identity.foreground_notice, identity.config_notice),
            (self._context.spending.total, self._context.spending.quota, parts.call_guard.notice),
            (parts.detector.turns.follow_ups, parts.detector.background),
            (parts.detector.findings.awaited, parts.verifier.state, parts.verifier.summary),
            # The host stores these when they are published.
            parts.handover.state,
            (parts.queue.status, parts.queue.state, parts.detector.turns.log.turns[-1:]),
        )

    def _status(self) -> _Status:
        parts = self._parts
        healing = parts.handover.healing or parts.recovery.healing or parts.watchdog.healing
        stuck_at = parts.watchdog.stuck_at
        health = assess_health(parts.detector, self._context, healing=healing, stuck_at=stuck_at)
        # Attention stays as it was during a round of self-healing.
        stuck = health == STUCK or (parts.watchdog.healing is not None and self._was_stuck())
        prompt = parts.detector.prompt
        # A prompt whose id keeps changing never stays long enough to be held.
        unstable = (
            prompt is not None and prompt.blocked_since < prompt.since and health == NEEDS_YOU
        )
        held = unstable or parts.approver.phase is Phase.HELD
        findings = parts.detector.findings
        # A prompt that comes round again and again is only a sign of the circles.
        held &= not findings.has(FindingKind.CIRCLES)
        attention = assess_attention(
            parts.detector, held=held, stuck=stuck and not parts.watchdog.seen
        )
        answer = self._answer() if attention is Attention.DONE else None
        queue = parts.queue.status
        moving_on = attention not in (None, Attention.DONE) or self._has_work_ahead()
        finding = findings.most_pressing(moving_on=moving_on)
        if finding and attention not in (Attention.PROMPT, Attention.ERROR):
            attention = Attention.STALLED
            health = health if healing else Health(HealthStatus.DEGRADED, sentence(finding))
        busy = parts.detector.working or parts.detector.is_asking or healing
        if queue and queue.stopped and attention in (None, Attention.DONE) and not busy:
            attention = Attention.STALLED
            health = Health(HealthStatus.DEGRADED, f"The queue has stopped. {queue.reason}")
        caps = {cap.value: most for cap, most in caps_of(self._context.settings).items()}
        shown, approval, work = self._prompt(), self._approval(), self._work()
        return _Status(health, attention, shown, approval, answer, findings.current, work, caps)

    def _has_work_ahead(self) -> bool:
        detector, queue = self._parts.detector, self._parts.queue.status
        under_way = detector.turns.open or detector.turns.follow_ups or detector.findings.awaited
        return bool(under_way or (queue and not queue.stopped))

    def _attention_since(self, status: _Status) -> int | None:
        """The times of a turn's end and of a finding are kept, also through a reload."""
        turns = self._parts.detector.turns.log.turns
        if status.attention is Attention.DONE and turns and turns[-1].ended_at:
            return turns[-1].ended_at
        if finding := named_in(status.health.reason, status.findings):
            return finding.found_at
        return self._called_at if status.attention else None

    def _was_stuck(self) -> bool:
        last = self._published[0] if self._published else None
        return isinstance(last, _Status) and last.attention is Attention.STALLED

    def _prompt(self) -> Prompt | None:
        prompt, folder = self._parts.detector.asking, self._context.identity.cwd
        if prompt is None:
            return None
        described = self._describe(prompt)
        return summarised(described, prompt.paths, folder, leaves_sandbox=prompt.leaves_sandbox)

    def _describe(self, prompt: PendingPrompt) -> Prompt:
        approver, dialog, call = self._parts.approver, prompt.exact, prompt.call
        guarded, form = approver.is_guarded(prompt), prompt.form
        return Prompt(
            id=prompt.id,
            kind=dialog.kind,
            subject=dialog.subject,
            truncated=dialog.truncated or bool(form and form.cut),
            text=dialog.text if prompt.held else without_borders(dialog.text),
            score=prompt.score,
            options=options.options_of(prompt),
            hold=approver.hold,
            guarded=guarded,
            cwd=call.cwd if call else None,
            tool=call.tool if call else None,
            arguments=call.arguments if call else None,
            changes=call.changes if call else (),
            can_allow_here=guarded and approver.gate.can_allow_here(prompt),
            can_approve=options.can_approve(prompt),
            question=(form and form.question) or dialog.question,
            multi_select=bool(form and form.multi_select),
            accepts_text=options.accepts_text(prompt),
            plan=form.plan if form else None,
            can_deny_with_message=options.takes_a_reason(
                prompt, is_agent=self._parts.detector.is_agent
            ),
            off_screen=prompt.held is not None,
        )

    def _approval(self) -> Approval:
        context, approver = self._context, self._parts.approver
        due, coverage = approver.due, self._parts.call_guard.coverage
        if due != self._deadline[0]:
            # Worked out once, since the two clocks drift against each other.
            epoch = None if due is None else self._clock.to_epoch(due)
            self._deadline = (due, epoch)
        return Approval(
            mode=context.chosen_mode,
            phase=approver.phase,
            deadline=self._deadline[1],
            notice=None if coverage is Coverage.CALLS else self._parts.detector.notice,
            until=context.until,
            paused=context.paused,
            coverage=coverage,
        )

    def _answer(self) -> str | None:
        """Lists show only its last line, so that is where background work is named."""
        detector = self._parts.detector
        answer = detector.turns.answer
        return f"{answer} ({detector.background})" if detector.background else answer

    def _work(self) -> Work | None:
        detector = self._parts.detector
        if not (turns := detector.turns.log.turns):
            return None
        task = turns[-1].task
        *_, first = takewhile(lambda turn: turn.task == task, reversed(turns))
        call = None if detector.asking else detector.calls.running_command
        message, command = first.message, call.command if call else None
        return Work(
            task, message and message[:_SHOWN], command and command[:_SHOWN], detector.turns.open
        )

    def _at_input_box(self) -> bool:
        detector = self._parts.detector
        return (
            detector.reading.input_box is not None and not detector.prompt and not detector.exited
        )

    def _snapshot(self, status: _Status) -> Snapshot:
        parts, context, identity = self._parts, self._context, self._context.identity
        kept = context.settings.transition_history_count
        cols, rows = parts.repainter.size
        snapshot = Snapshot(
            agent_id=identity.agent_id,
            name=identity.name,
            pid=identity.pid,
            cli_type=context.profile.name,
            command=identity.command,
            cwd=identity.cwd,
            exit_code=parts.detector.run.exit_code,
            activity=self._activity(),
            health=status.health,
            attention=status.attention,
            prompt=status.prompt,
            approval=status.approval,
            status_line=status_line(parts.detector, context, status.health),
            transitions=tuple(self._transitions)[-kept:] if kept else (),
            answer=status.answer,
            recommendation=parts.recovery.recommendation,
            at_input_box=self._at_input_box(),
            project=identity.project,
            origin=identity.origin,
            cols=cols,
            rows=rows,
            work=status.work,
            restart_repeats=identity.restart_repeats,
            command_signs=self._context.profile.command_signs,
            changes=context.checkpoints.summary,
            checkpoint_notice=context.checkpoints.notice,
            folder_notice=identity.folder_notice,
            queue=parts.queue.status,
            check=parts.verifier.summary,
            foreground_notice=identity.foreground_notice,
            hooks_notice=parts.call_guard.notice,
            config_notice=identity.config_notice,
            findings=status.findings,
            usage=context.spending.total,
            quota=context.spending.quota,
            caps=status.caps,
            attention_since=self._attention_since(status),
        )
        return worded(snapshot)

    def _activity(self) -> Activity:
        activity = self._parts.detector.activity
        return Activity(
            state=activity.state,
            since=self._since,
            duration=max(0, self._clock.epoch - self._since),
            confidence=activity.confidence,
            tool=activity.tool,
            error=activity.error,
            velocity=round(activity.velocity, 2),
            token_velocity=round(activity.velocity / CHARACTERS_PER_TOKEN * 60, 2),
        )
