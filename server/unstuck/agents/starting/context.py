"""Builds the context of a live agent's session from its launch."""

from __future__ import annotations

from unstuck.agents.driver import clock_readings
from unstuck.agents.starting.launcher import Launcher
from unstuck.core.checkpoints import Checkpoints
from unstuck.core.clock import Clock
from unstuck.core.context import Context, Identity
from unstuck.core.host import Host


def build_context(
    identity: Identity,
    launcher: Launcher,
    host: Host,
    checkpoints: Checkpoints,
    *,
    age_ms: int,
    paused: bool,
) -> Context:
    """`age_ms` is how long the agent has run under earlier servers."""
    steady, epoch = clock_readings()
    clock = Clock(steady - age_ms, epoch)
    clock.set(steady, epoch)
    launch, request = launcher.launch, launcher.launch.request
    return Context(
        identity=identity,
        profile=launch.profile,
        place=launcher.place,
        settings=launch.settings,
        clock=clock,
        host=host,
        zone=launch.zone,
        colours=(request.foreground, request.background),
        kitty_keyboard=bool(request.kitty_keyboard),
        chosen_mode=launch.mode,
        until=launch.until,
        paused=paused,
        checkpoints=checkpoints,
    )
