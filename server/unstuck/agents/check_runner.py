"""Runs one agent's checks, in its folder, its environment and its sandbox."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from unstuck.agents.checkpoints.checkpointer import Checkpointer
from unstuck.agents.checkpoints.writer import JOB_S
from unstuck.agents.driver import Driver
from unstuck.agents.services import Services
from unstuck.agents.starting.launcher import Launcher
from unstuck.agents.starting.sandboxes import confinement_of
from unstuck.process.run_command import confined, run_line


class CheckRunner:
    def __init__(
        self, launcher: Launcher, services: Services, checkpoints: Checkpointer, driver: Driver
    ) -> None:
        self._launcher, self._services = launcher, services
        self._checkpoints, self._driver = checkpoints, driver
        self._task: asyncio.Task[None] | None = None

    def start(self, line: str, timeout_ms: int, ended: Callable[[int | None, str], None]) -> None:
        self._task = self._services.in_background(self._run(line, timeout_ms, ended))

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _run(
        self, line: str, timeout_ms: int, ended: Callable[[int | None, str], None]
    ) -> None:
        # What the check writes must not count as the task's work.
        await self._checkpoints.settle(JOB_S)
        with self._driver as session:
            launch, cwd = self._launcher.launch, session.context.identity.cwd
        line = confined(line, confinement_of(launch))
        result = await run_line(line, cwd, launch.env, timeout_ms, inheritance=launch.inheritance)
        self._task = None
        with self._driver as session:
            ended(result.exit_code, result.output)
            session.advance()
