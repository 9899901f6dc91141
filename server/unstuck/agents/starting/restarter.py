"""Starts an agent's program again, or for a handover another CLI in its place."""

from __future__ import annotations

import asyncio
from typing import Protocol

from unstuck.agents.account import account_for
from unstuck.agents.checkpoints.checkpointer import Checkpointer
from unstuck.agents.driver import Driver
from unstuck.agents.services import Services
from unstuck.agents.starting.contenders import contender_of, launch_for
from unstuck.agents.starting.launch import Launch
from unstuck.agents.starting.launcher import Launcher
from unstuck.agents.stored.state import Life
from unstuck.agents.stored.takeover import keep_launch
from unstuck.agents.usage_reader import UsageReader
from unstuck.core.handover import Passage
from unstuck.errors import Code, UnstuckError
from unstuck.process import process_tree
from unstuck.process.child import Child
from unstuck.session.session import Session


class Restartable(Protocol):
    """What a restart needs of its agent."""

    id: str
    name: str
    pty: Child
    life: Life
    driver: Driver
    usage: UsageReader
    checkpoints: Checkpointer

    @property
    def running(self) -> bool: ...

    async def before_ending(self) -> None: ...

    def change_cli(self, launch: Launch, account: str | None) -> None: ...

    def change_process(self, pty: Child) -> None: ...

    def show_new_process(self) -> None: ...


class Restarter:
    def __init__(
        self, agent: Restartable, session: Session, launcher: Launcher, services: Services
    ) -> None:
        self.spawning = asyncio.Lock()
        """Held while the next process is being spawned."""
        self._agent, self._session = agent, session
        self._launcher, self._services = launcher, services
        self._endings: set[asyncio.Future[None]] = set()

    def wait_for(self, ending: asyncio.Future[None]) -> None:
        """A restart waits for `ending`, which would otherwise kill the new process too."""
        self._endings.add(ending)
        ending.add_done_callback(self._endings.discard)

    async def restart(self) -> None:
        """Clears `life.restarting`, which the caller has set, and tells the session the outcome."""
        agent, launcher = self._agent, self._launcher
        try:
            await self._replace_process()
        except UnstuckError as error:
            agent.life.restarting = False
            with agent.driver as session:
                session.restart_failed(error)
                if agent.pty.exit_code is not None and not agent.life.restarting:
                    session.exited(agent.pty.exit_code, on_request=agent.life.ending)
        except BaseException:
            agent.life.restarting = False
            raise
        else:
            agent.life.restarting = False
            with agent.driver as session:
                session.note_hooks_obstacle(launcher.hooks.obstacle)
                session.restarted(agent.pty.pid, resumed=launcher.resumed)
            agent.show_new_process()

    async def _replace_process(self) -> None:
        agent, launcher = self._agent, self._launcher
        if self._endings:
            await asyncio.wait(self._endings)
        await agent.before_ending()
        await process_tree.end_all([agent.pty.pid] if agent.running else [], [launcher.launch.run])
        await agent.pty.until_reaped()
        self._require_vacancy()
        if passage := self._session.handover.passage:
            await self._switch_cli(passage)
        size = self._session.size
        async with self.spawning:
            pty = await launcher.start(*size)
        agent.change_process(pty)
        if size != self._session.size:
            pty.set_size(*self._session.size)

    def _require_vacancy(self) -> None:
        agent = self._agent
        if agent.life.ending or agent.life.retired or agent.running:
            raise UnstuckError(Code.COULD_NOT_START, "It was ended, or its process won't end")

    async def _switch_cli(self, passage: Passage) -> None:
        """Between the end of one CLI and the start of the next. A new server does it again."""
        agent, launcher, services = self._agent, self._launcher, self._services
        with agent.driver as session:
            repeats = session.context.identity.restart_repeats
            session.left(contender_of(launcher, restart_repeats=repeats))
            carried = session.handover.task if passage.owes_task else None
        await agent.usage.settle()
        account = await account_for(session.turns, carried, agent.checkpoints, services)
        self._require_vacancy()
        launch = launch_for(passage.to, launcher.launch, services.worktrees)
        if services.keeper:
            keep_launch(services.keeper, agent.id, agent.name, launch)
        agent.change_cli(launch, account)
