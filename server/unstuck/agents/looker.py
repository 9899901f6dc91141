"""Gives one agent's guard its looks at the disk, one at a time, each in a child process."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from unstuck import limits
from unstuck.agents.checkpoints.checkpointer import Checkpointer
from unstuck.agents.driver import Driver
from unstuck.agents.services import Services
from unstuck.core.context import Context
from unstuck.core.looks import GuardCheck, Looked, Looks
from unstuck.errors import Code, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.process.forked import in_child
from unstuck.project.authors import Periods
from unstuck.project.look import AgentRun, RealDisk


class Looker(Looks):
    def __init__(
        self,
        context: Context,
        services: Services,
        checkpoints: Checkpointer,
        driver: Callable[[], Driver],
        age_ms: int,
    ) -> None:
        self._context, self._services = context, services
        self._checkpoints, self._driver = checkpoints, driver
        self._started_at = epoch_now() - age_ms
        self._waits, self._tool_runs = Periods(), Periods()
        self._one_at_a_time = asyncio.Lock()

    def start(self, check: GuardCheck, done: Looked) -> bool:
        self._services.in_background(self._look(check, done))
        return True

    def note_doing(self, *, waits: bool, runs_a_tool: bool) -> None:
        self._waits.note(is_on=waits)
        self._tool_runs.note(is_on=runs_a_tool)

    async def _look(self, check: GuardCheck, done: Looked) -> None:
        result: str | UnstuckError | None
        try:
            async with asyncio.timeout(limits.LOOK_SECONDS), self._one_at_a_time:
                # Many looks need no checkpoint, so a slow one must leave them time.
                await self._checkpoints.settle(limits.LOOK_SECONDS / 2)
                context, env = self._context, self._checkpoints.recorder.env
                custody = self._checkpoints.custody
                run = AgentRun(self._started_at, custody, self._waits.all, self._tool_runs.all)
                result = await look(RealDisk(context.place, env, context.settings, run), check)
        except TimeoutError:
            result = UnstuckError(Code.TIMED_OUT, f"It took more than {limits.LOOK_SECONDS} s")
        except UnstuckError as error:
            result = error
        with self._driver() as session:
            done(result)
            session.advance()


async def look(disk: RealDisk, check: GuardCheck) -> str | None:
    return await in_child(partial(disk.show_to, check), limits.LOOK_SECONDS, must_finish=False)
