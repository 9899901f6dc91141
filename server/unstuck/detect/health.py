"""Health, attention and the status line. In each, the first match wins."""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.detect.detector import Watch
from unstuck.shapes import PERMISSIONS, Attention, Health, HealthStatus, Mode, State

HEALTHY = Health(HealthStatus.HEALTHY, None)
STUCK = Health(HealthStatus.DEGRADED, "Stuck?")
NEEDS_YOU = Health(HealthStatus.DEGRADED, "Needs you")

_DOING = {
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
    watch: Watch, context: Context, *, healing: str | None, stuck_at: float | None
) -> Health:
    activity, settings, reached = watch.activity, context.settings, context.clock.reached
    state = activity.state
    if watch.failed:
        return Health(HealthStatus.UNHEALTHY, f"Exited with code {watch.exit_code}")
    if state is State.ERROR:
        return Health(HealthStatus.UNHEALTHY, activity.error or "Error")
    if state is State.STALLED and reached(activity.since + settings.stalled_unhealthy_ms):
        return Health(HealthStatus.UNHEALTHY, f"Stalled > {spell(settings.stalled_unhealthy_ms)}")
    if healing:
        return Health(HealthStatus.SELF_HEALING, healing)
    if state is State.STALLED:
        return Health(HealthStatus.DEGRADED, "Agent stalled")
    if watch.stranded and not watch.exited:
        return Health(HealthStatus.DEGRADED, watch.stranded)
    if watch.cut_off:
        return Health(HealthStatus.DEGRADED, watch.cut_off)
    if watch.asking and reached(watch.asking.blocked_since + settings.stuck_after_ms):
        return NEEDS_YOU
    if stuck_at is not None and reached(stuck_at):
        return STUCK
    if state is State.IDLE and reached(activity.since + settings.idle_degraded_ms):
        return Health(HealthStatus.DEGRADED, f"Idle > {spell(settings.idle_degraded_ms)}")
    if fault := watch.sight.fault or watch.broken:
        return Health(HealthStatus.DEGRADED, fault)
    return HEALTHY


def assess_attention(watch: Watch, *, held: bool, stuck: bool) -> Attention | None:
    state = watch.activity.state
    if held:
        return Attention.PROMPT
    if state is State.ERROR or watch.failed:
        return Attention.ERROR
    if state is State.STALLED or stuck or (watch.stranded and not watch.exited):
        return Attention.STALLED
    if watch.cut_off and not watch.turns.cut_off_seen:
        return Attention.STALLED
    return None if watch.turns.answer is None else Attention.DONE


def status_line(watch: Watch, context: Context, health: Health) -> str:
    if health.status is HealthStatus.SELF_HEALING:
        summary = "Self-healing..."
    else:
        reason = " ".join((health.reason or _doing(watch)).split())
        if len(reason) > _LONGEST_REASON:
            reason = reason[: _LONGEST_REASON - 1] + "…"
        summary = f"{health.status.title()} - {reason}"
    switch = "OFF" if context.mode is Mode.MANUAL else "ON"
    return f"[PID {context.identity.pid}] {summary} (auto-approve {switch})"


def spell(ms: float) -> str:
    if ms >= 60_000 and ms % 60_000 == 0:
        return f"{ms / 60_000:.0f} min"
    return f"{ms / 1000:g} s"


def _doing(watch: Watch) -> str:
    if watch.asking:
        permission = watch.asking.dialog.kind in PERMISSIONS
        return "Waiting for approval" if permission else "Waiting for an answer"
    if watch.activity.state is State.TOOL_EXECUTING and watch.activity.tool:
        return f"Running {watch.activity.tool}"
    if watch.background and watch.activity.state in (State.WAITING, State.IDLE):
        return f"{_DOING[watch.activity.state]}, {watch.background}"
    return _DOING[watch.activity.state]
