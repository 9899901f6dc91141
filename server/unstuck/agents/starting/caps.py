"""Refuses a cap that nothing would measure."""

from __future__ import annotations

from unstuck.adapters import adapter_of
from unstuck.agents.hooks import AgentHooks
from unstuck.agents.starting.launch import Launch
from unstuck.core.spending import Cap, caps_of
from unstuck.errors import Code, UnstuckError
from unstuck.settings import Settings


def require_measurable(launch: Launch, settings: Settings) -> None:
    for cap in caps_of(settings):
        if cause := _obstacle_to(cap, launch):
            raise UnstuckError(Code.INVALID_PARAMS, f"`{cap}` can't be measured, since {cause}")


def _obstacle_to(cap: Cap, launch: Launch) -> str | None:
    usage = adapter_of(launch.profile).usage
    if not usage:
        return "only a known CLI that takes hooks reports what it spends"
    if cap not in usage.caps:
        return f"{launch.profile.title} reports no {cap.measure}"
    return AgentHooks(launch).why_unmeasured(cap)
