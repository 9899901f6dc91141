"""The set of agents that one server owns."""

from __future__ import annotations

import asyncio
import os
import shlex
import signal
from collections.abc import Awaitable, Callable, Collection, Iterator
from functools import partial
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from attrs import evolve

from unstuck import limits
from unstuck.agents.agent import Agent
from unstuck.agents.hooks import remove_hook_folder
from unstuck.agents.services import Services
from unstuck.agents.starting.caps import require_measurable
from unstuck.agents.starting.contenders import before_handover
from unstuck.agents.starting.launch import Caller, Launch, prepare
from unstuck.agents.starting.launcher import Launcher
from unstuck.agents.stored.long_tasks import reuse_masks
from unstuck.agents.stored.stored_queue import require_no_tasks, resumable
from unstuck.agents.stored.takeover import KeptAgent, forget_agent, keep_launch, unused_numbers
from unstuck.core.queue import QueueState
from unstuck.core.spending import Bookmark
from unstuck.errors import Code, UnstuckError
from unstuck.keeper.journal import Journal
from unstuck.process import process_tree
from unstuck.process.child import Child
from unstuck.process.clock import epoch_now
from unstuck.process.identity import identity_of
from unstuck.process.pacing import Pacer
from unstuck.shapes import Mode
from unstuck.store.agent_list import StoredAgent
from unstuck.store.environments import differences
from unstuck.wire.messages import SpawnParams

LAST_CHECKPOINT_S = 2
"""How long a stopping server waits for the checkpoints of the turns that it cut short."""

ORPHAN_CHECK_S = 0.5


class Spawned(NamedTuple):
    id: str
    name: str
    pty: Child
    launcher: Launcher


class Fleet:
    def __init__(self, services: Services) -> None:
        self.services = services
        self._agents: dict[str, Agent] = {}
        self._starting = asyncio.Lock()
        """Held from `spawn` to `add`, so that a new agent's hooks don't wait for other spawns."""
        self._keeper = keeper = services.keeper
        self._numbers = unused_numbers(keeper, "agents")
        self._dropped_runs: list[str] = (keeper and keeper.notes["dropped"]) or []
        self._neighbours: dict[Agent, str | None] = {}
        self.leaving: set[PurePath] = set()
        """The worktrees that are being landed or discarded."""
        self._pacer = Pacer()
        # No deadline passes while a kill or a pause waits for its turn.
        services.inbox.sources.add(self._pacer)
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, self._on_child_signal)

    def __iter__(self) -> Iterator[Agent]:
        return iter(list(self._agents.values()))

    def find(self, agent_id: str) -> Agent | None:
        return self._agents.get(agent_id)

    def get(self, agent_id: str) -> Agent:
        if agent_id not in self._agents:
            raise UnstuckError(Code.UNKNOWN_AGENT, f"No agent has the id {agent_id[:100]!r}")
        return self._agents[agent_id]

    def require_staying(self, root: PurePath) -> None:
        if root in self.leaving:
            raise UnstuckError(Code.CONFLICT, f"{root} is being landed or discarded")

    @property
    def is_busy(self) -> bool:
        return self._starting.locked() or any(agent.is_busy for agent in self)

    async def spawn(self, launch: Launch) -> Spawned:
        """Starts the process. Its output waits until the caller passes the result to `add`."""
        await self._starting.acquire()
        try:
            if self.services.closing:
                raise UnstuckError(Code.COULD_NOT_START, "The server is stopping")
            self.require_staying(launch.worktree.root)
            require_measurable(launch, launch.settings)
            running = sum(each.running for each in self)
            limits.require_within("running agents", running + 1, limits.AGENTS)
            name = launch.request.name or self._free_name(launch)
            agent_id, launcher = f"a{next(self._numbers)}", Launcher(launch, self._keeper)
            if self._keeper:
                keep_launch(self._keeper, agent_id, name, launch)
            return Spawned(agent_id, name, await launcher.start(launch.cols, launch.rows), launcher)
        except BaseException:
            self._starting.release()
            remove_hook_folder(launch.run)
            self._forget(launch.run)
            raise

    def add(self, spawned: Spawned) -> Agent:
        self._starting.release()
        agent = Agent(*spawned, self.services, Journal())
        # The process's exit may have been signalled already.
        asyncio.get_running_loop().call_soon(agent.pty.reap)
        self._agents[agent.id] = agent
        self._find_neighbours()
        self._note_neighbour(agent)
        with agent.driver as session:
            session.advance()
        finished = [each for each in self if not (each.running or each.tasks)]
        for old in finished[: -limits.EXITED_AGENTS]:
            self._dropped_runs.append(old.run)
            self._keep("dropped", self._dropped_runs)
            self._drop(old)
        return agent

    def take_over(self, agents: list[KeptAgent]) -> None:
        """Go on with the agents of the last server, and with any ending that it had begun."""
        for kept in agents:
            launcher, saved = Launcher(kept.launch, self._keeper), kept.journal.contents()
            pty, age_ms = launcher.child_for(kept.process), saved.values["now"] if saved else 0
            agent = Agent(kept.id, kept.name, pty, launcher, self.services, kept.journal, age_ms)
            self._agents[agent.id] = agent
            agent.take_over(saved, profile_is_missing=kept.profile_is_missing)
            if agent.life.retired:
                self.services.in_background(self.remove(agent, discard_tasks=True))
            elif agent.life.ending:
                self.services.in_background(self.kill(agent))
        self._pacer.run(self._reaping())

    async def go_on_without_keeper(self) -> None:
        """The agents are nobody's children from here on, so no signal tells of their exit."""
        self.services.identity = identity_of(os.getpid())
        orphans = {agent: agent.pty for agent in self}
        for agent in orphans:
            agent.update_records(agent.snapshot())
        while any(pty.exit_code is None for pty in orphans.values()):
            await asyncio.sleep(ORPHAN_CHECK_S)
            await self._reap()

    async def kill(self, agent: Agent) -> None:
        await self._pacer.wait()
        await self._end([agent], forget=True)

    async def remove(self, agent: Agent, *, discard_tasks: bool) -> None:
        if not discard_tasks:
            require_no_tasks([(agent.name, agent.tasks)], "Removing it would drop its queued tasks")
        agent.life.retired = True
        await self.kill(agent)
        await self._pacer.wait()
        if agent.id in self._agents:
            self._drop(agent)
            self.services.note_seen(agent.run)

    def require_stored_tasks(self) -> None:
        unstored = [(agent.name, agent.unstored_tasks) for agent in self]
        require_no_tasks(unstored, "Stopping would drop the queued tasks that are not stored")

    def require_no_tasks_left_behind(self, names: Collection[str] | None) -> None:
        queues = [
            (entry.name, entry.queue.tasks)
            for run, entry in self.services.agent_list.left_behind().items()
            if entry.queue and _is_named(run, entry, names)
        ]
        require_no_tasks(queues, "Forgetting would drop queued tasks")

    def set_paused(self, *, paused: bool) -> Awaitable[object]:
        """Holds for every agent at once. The result ends when each has stored and published it."""
        self.services.paused = paused
        self._keep("paused", paused)
        for agent in self:
            agent.context.paused = paused
        steps = (self.services.in_background(self._follow_pause(agent)) for agent in self)
        return asyncio.shield(asyncio.gather(*steps, return_exceptions=True))

    async def _follow_pause(self, agent: Agent) -> None:
        await self._pacer.wait()
        if agent.id in self._agents:
            with agent.driver as session:
                session.set_paused(paused=self.services.paused)

    async def resume(
        self, caller: Caller, names: Collection[str] | None, *, forget: bool
    ) -> tuple[list[Agent], list[str], list[str]]:
        """Returns the resumed agents, why the others failed, and warnings about the resumed."""
        agent_list, agents, failures, warnings = self.services.agent_list, [], [], []
        unmatched = set(names or ())
        for run, entry in agent_list.orphans():
            if not _is_named(run, entry, names):
                continue
            unmatched -= {entry.name, run}
            try:
                # Processes that outlived the old server must not run beside the new agent.
                await process_tree.end_all([], [run])
                if not forget:
                    reuse_masks(entry, stored=entry)
                    named = names is not None
                    agents.append(await self._resume_one(run, entry, caller, named=named))
                    env = agents[-1].launch.env
                    if lost := differences(entry.fingerprints or {}, entry.salt, env):
                        warnings.append(f"{entry.name}: its environment is not as it was ({lost})")
                    warnings += [
                        f"{entry.name}: its {setting} held a secret, and was not stored"
                        for setting in entry.withheld
                    ]
                    if entry.queue and (stop := resumable(entry.queue)[1]):
                        warnings.append(f"{entry.name}: its queue has stopped. {stop}")
                else:
                    self.services.note_seen(run)
                agent_list.remove(run)
                remove_hook_folder(run)
            except UnstuckError as error:
                failures.append(f"{entry.name}: {error}")
        if names is None:
            failures += [f"{path}: can't be read" for path in agent_list.damaged()]
        failures += [f"{name}: no stored agent has this name" for name in unmatched]
        return agents, failures, warnings

    async def close(self, *, forget: bool) -> None:
        """End every agent. Unless told to forget them, they can be resumed."""
        self.services.closing = True
        if self._keeper:
            self._keeper.tell("leave")
        # An agent that is being spawned has to end with the others.
        async with self._starting:
            for agent in self:
                agent.life.retired = True
        await self._end(list(self), self._dropped_runs, forget=forget)
        await asyncio.gather(*(agent.checkpoints.settle(LAST_CHECKPOINT_S) for agent in self))
        await self.services.cancel_background()
        for agent in self:
            agent.dispose()

    async def _resume_one(
        self, run: str, entry: StoredAgent, caller: Caller, *, named: bool
    ) -> Agent:
        entry = before_handover(entry)
        expired = entry.until is not None and entry.until <= epoch_now()
        request = SpawnParams(
            command=entry.command,
            cwd=entry.cwd,
            env=entry.env,
            name=entry.name,
            cols=entry.cols,
            rows=entry.rows,
            cli_type=entry.cli_type,
            mode=Mode.MANUAL if expired else entry.mode,
            config=entry.config,
            origin=entry.origin,
            kitty_keyboard=entry.kitty_keyboard,
        )
        until = None if expired else entry.until
        # Not None, which would let a `--continue` in its command resume another agent's.
        conversation = entry.conversation or ""
        launch = evolve(
            prepare(request, caller), conversation=conversation, until=until, earlier_run=run
        )
        launch = evolve(launch, was_automatic=entry.was_automatic or entry.mode is not Mode.MANUAL)
        if (entry.restart_repeats or launch.restart_repeats) and not named:
            cause = "not resumed, since its command would run again, which may repeat work"
            advice = f"`unstuck resume {shlex.quote(entry.name)}` runs it, and `--forget` drops it"
            raise UnstuckError(Code.COULD_NOT_START, f"{cause}. {advice}")
        # The old record is about to go, so the agent starts only once a new one is on disk.
        self.services.agent_list.put(launch.run, evolve(entry, server=self.services.identity))
        if entry.paused and not self.services.paused:
            self.set_paused(paused=True)
        try:
            agent = self.add(await self.spawn(launch))
        except BaseException:
            self.services.agent_list.remove(launch.run)
            raise
        with agent.driver as session:
            if entry.had_cli:
                session.saving.note_cli_ended()
            session.saving.restore_check(entry.check, self.services.turns.last_of(run))
            # Somebody else may have gone on with its conversation meanwhile.
            session.saving.restore_spending(evolve(entry.spending, bookmark=Bookmark()))
            session.saving.restore_handover(entry.handover)
            session.saving.restore_queue(resumable(entry.queue or QueueState())[0])
            session.advance()
            if entry.mid_turn:
                session.carry_on()
        return agent

    async def _end(
        self, agents: Collection[Agent], other_runs: Collection[str] = (), *, forget: bool
    ) -> None:
        ending = asyncio.create_task(self._end_processes(agents, other_runs))
        for agent in agents:
            agent.begin_ending(ending)
            if forget:
                # Unlist the agent first, so that a crash while it ends can't bring it back.
                agent.records.leave()
        await ending

    async def _end_processes(self, agents: Collection[Agent], other_runs: Collection[str]) -> None:
        await asyncio.gather(*(agent.before_ending() for agent in agents))
        leaders = {agent.pty.pid for agent in agents if agent.running}
        await process_tree.end_all(leaders, {*other_runs, *(agent.run for agent in agents)})
        await asyncio.gather(*(agent.pty.until_reaped() for agent in agents))
        await asyncio.gather(*(agent.usage.settle() for agent in agents))

    def _drop(self, agent: Agent) -> None:
        del self._agents[agent.id]
        agent.records.delete()
        agent.dispose()
        self._forget(agent.run)
        self.services.metrics.forget(agent.id, asyncio.get_running_loop().time() * 1000)
        self.services.listener.removed(agent.id)

    def _keep(self, name: str, note: object) -> None:
        if self._keeper:
            self._keeper.put(name, note)

    def _forget(self, run: str) -> None:
        if self._keeper:
            forget_agent(self._keeper, run)

    def _on_child_signal(self) -> None:
        self.services.in_background(self._reap())

    async def _reap(self) -> None:
        if self._keeper:
            await self._keeper.refresh()
        self._pacer.run(self._reaping())

    def _reaping(self) -> Iterator[Callable[[], None]]:
        yield from (agent.pty.reap for agent in self if agent.running)
        self._find_neighbours()
        yield from (partial(self._note_neighbour, agent) for agent in self)

    def _find_neighbours(self) -> None:
        """An agent names only the one before it in its folder, so an exit changes one notice."""
        latest: dict[PurePath, str] = {}
        self._neighbours = {}
        for agent in self:
            if agent.running:
                folder = agent.launch.worktree.root
                self._neighbours[agent], latest[folder] = latest.get(folder), agent.name

    def _note_neighbour(self, agent: Agent) -> None:
        agent.note_neighbour(self._neighbours.get(agent))

    def _free_name(self, launch: Launch) -> str:
        known = launch.profile.name != "other"
        base = launch.profile.name if known else PurePath(launch.request.command[0]).name
        taken = {agent.name for agent in self if agent.running}
        names = (base if number == 1 else f"{base}-{number}" for number in count(1))
        return next(name for name in names if name not in taken)


def _is_named(run: str, entry: StoredAgent, names: Collection[str] | None) -> bool:
    return names is None or entry.name in names or run in names
