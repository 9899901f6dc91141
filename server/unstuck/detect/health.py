"""Health, attention and the status line. In each, the first match wins."""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.detect.detector import Detector
from unstuck.shapes import PERMISSIONS, Attention, HealthStatus, Mode, State
from unstuck.shapes.snapshot import Health
from unstuck.text.durations import format_duration

HEALTHY = Health(HealthStatus.HEALTHY, None)
STUCK = Health(HealthStatus.DEGRADED, "Stuck?")
SLOW = Health(HealthStatus.DEGRADED, "Slow to start")
NEEDS_YOU = Health(HealthStatus.DEGRADED, "Needs you")

_STATE_LABELS = {
    State.WAITING: "Ready",
    State.THINKING: "Thinking",
    State.GENERATING: "Generating",
    State.TOOL_EXECUTING: "Running a tool",
    State.COMPACTING: "Compacting",
    State.IDLE: "Idle",
    State.EXITED: "Exited",
}
_LONGEST_REASON = 80


def assess_health(
    detector: Detector, context: Context, *, healing: str | None, stuck_at: float | None
) -> Health:
    activity, settings, reached = detector.activity, context.settings, context.clock.reached
    state = activity.state
    if detector.run.failed:
        return Health(HealthStatus.UNHEALTHY, f"Exited with code {detector.run.exit_code}")
    if detector.is_retrying:
        return Health(HealthStatus.DEGRADED, f"Retrying: {activity.error}")
    if state is State.ERROR:
        return Health(HealthStatus.UNHEALTHY, activity.error or "Error")
    if state is State.STALLED and reached(activity.since + settings.stalled_unhealthy_ms):
        return Health(
            HealthStatus.UNHEALTHY, f"Stalled > {format_duration(settings.stalled_unhealthy_ms)}"
        )
    if healing:
        return Health(HealthStatus.SELF_HEALING, healing)
    if state is State.STALLED:
        return Health(HealthStatus.DEGRADED, "Agent stalled")
    if detector.run.continue_error and not detector.exited:
        return Health(HealthStatus.DEGRADED, detector.run.continue_error)
    if detector.cut_off:
        return Health(HealthStatus.DEGRADED, detector.cut_off)
    blocked_since = detector.blocked_since
    if blocked_since is not None and reached(blocked_since + settings.stuck_after_ms):
        return NEEDS_YOU
    if stuck_at is not None and reached(stuck_at):
        return SLOW if detector.is_starting else STUCK
    if detector.incident and not detector.exited:
        return Health(HealthStatus.DEGRADED, detector.incident)
    rests = state is State.IDLE and not detector.findings.awaited
    if rests and reached(activity.since + settings.idle_degraded_ms):
        return Health(HealthStatus.DEGRADED, f"Idle > {format_duration(settings.idle_degraded_ms)}")
    if fault := detector.sampler.fault or detector.run.internal_fault:
        return Health(HealthStatus.DEGRADED, fault)
    return HEALTHY


def assess_attention(detector: Detector, *, held: bool, stuck: bool) -> Attention | None:
    state = detector.activity.state
    if held:
        return Attention.PROMPT
    if (state is State.ERROR and not detector.is_retrying) or detector.run.failed:
        return Attention.ERROR
    untold = (detector.run.continue_error or detector.incident) and not detector.exited
    if state is State.STALLED or stuck or untold:
        return Attention.STALLED
    if detector.cut_off and not detector.turns.cut_off_seen:
        return Attention.STALLED
    return None if detector.turns.answer is None or detector.findings.awaited else Attention.DONE


def status_line(detector: Detector, context: Context, health: Health) -> str:
    if health.status is HealthStatus.SELF_HEALING:
        summary = "Self-healing..."
    else:
        reason = " ".join((health.reason or _activity_label(detector)).split())
        if len(reason) > _LONGEST_REASON:
            reason = reason[: _LONGEST_REASON - 1] + "…"
        summary = f"{health.status.title()} - {reason}"
    switch = "OFF" if context.mode is Mode.MANUAL else "ON"
    return f"[PID {context.identity.pid}] {summary} (auto-approve {switch})"


def _activity_label(detector: Detector) -> str:
    if prompt := detector.asking:
        permission = prompt.dialog.kind in PERMISSIONS
        return "Waiting for approval" if permission else "Waiting for an answer"
    if detector.activity.state is State.TOOL_EXECUTING and detector.activity.tool:
        return f"Running {detector.activity.tool}"
    if not detector.turns.open and (awaited := detector.findings.awaited):
        return awaited
    if detector.background and detector.activity.state in (State.WAITING, State.IDLE):
        return f"{_STATE_LABELS[detector.activity.state]}, {detector.background}"
    return _STATE_LABELS[detector.activity.state]
