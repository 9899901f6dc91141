"""The methods that end an agent's work in its worktree. It may have left the list."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from attrs import evolve

from unstuck import limits
from unstuck.agents.account import with_stored
from unstuck.agents.agent import Agent
from unstuck.agents.checkpoints.writer import JOB_S
from unstuck.agents.occupants import Occupants
from unstuck.agents.services import Services
from unstuck.agents.starting.launch import overlay, require_plain
from unstuck.agents.starting.sandboxes import confinement_of
from unstuck.config.file import load_config
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.process.forked import in_child
from unstuck.project.linked import removing
from unstuck.project.linked.landing import Landing
from unstuck.project.linked.making import why_bad_name
from unstuck.project.linked.planning import Mending
from unstuck.project.linked.site import WorktreeSite, listed, site_at, site_named
from unstuck.project.worktree import find_worktree
from unstuck.rpc.clients import Client
from unstuck.rpc.dispatch import Handler
from unstuck.rpc.hub import Hub
from unstuck.settings import Settings
from unstuck.shapes import Actor
from unstuck.shapes.actions import Action
from unstuck.text.counting import counted
from unstuck.text.masking import plain_line
from unstuck.wire.changes import WorktreeState
from unstuck.wire.landing import (
    DiscardParams,
    LandParams,
    NameParams,
    NameVerdict,
    WorktreeParams,
    WorktreePlan,
)
from unstuck.wire.messages import AgentParams, RemoveParams

T = TypeVar("T")

LANDING_S = 24 * 3600
"""Only a last resort: each slow step has a limit of its own, and the wait for others has none."""
_SUBJECT_CHARACTERS = 72


class WorktreeHandlers:
    def __init__(self, hub: Hub, client: Client) -> None:
        self._fleet, self._services, self._client = hub.fleet, hub.services, client
        self._mendings = hub.mendings

    def table(self) -> dict[str, Handler]:
        return {
            "agent/worktree": self.worktree,
            "agent/remove": self.remove,
            "agent/land": self.land,
            "agent/discard": self.discard,
            "worktree/checkName": self.check_name,
        }

    async def check_name(self, params: NameParams) -> NameVerdict:
        cause = why_bad_name(params.name)
        return NameVerdict(cause and f"The name {cause}")

    async def worktree(self, params: AgentParams) -> WorktreeState:
        return (await self._examine(self._fleet.get(params.agent_id)))[1]

    async def remove(self, params: RemoveParams) -> None:
        agent = self._fleet.get(params.agent_id)
        await asyncio.shield(self._fleet.remove(agent, discard_tasks=bool(params.discard_tasks)))
        if params.remove_worktree:
            await agent.checkpoints.settle(JOB_S)
            site, state = await self._examine(agent)
            if state.keep or site is None:
                raise UnstuckError(Code.CONFLICT, f"The worktree stays. {state.keep}")
            days = agent.settings.checkpoint_days
            await self._locked(site, partial(removing.remove, site, days, landed=True))

    async def land(self, params: LandParams) -> WorktreePlan:
        for name, text in (("message", params.message), ("onto", params.onto)):
            require_plain(name, text or "")
            limits.require_within(name, len(text or ""), limits.STORED_CHARACTERS)
        site, occupants = await self._find(params)
        occupants.require_at_rest()
        agent, settings = occupants.agent, _settings(site, occupants)
        if params.mend:
            return await self._mend(site, agent, params, settings)
        last_turn = _last_turn(agent)
        with self._reserving(site, params):
            if agent:
                await agent.checkpoints.settle(JOB_S)
            plan = await self._try(site, agent, params, settings)
            if isinstance(plan, Mending):
                raise _stopped_by(plan, site, agent)
            if not plan.done:
                return plan
            self._log(site, agent, "land", plan.title)
            if agent and (agent.is_working or agent.tasks or _last_turn(agent) != last_turn):
                stays = f"{agent.name} was given more to do meanwhile, so it and its worktree stay"
                return evolve(plan, lines=(*plan.lines, stays))
            await asyncio.shield(self._end(site, occupants, settings, landed=True))
        return evolve(plan, lines=(*plan.lines, *_aftermath(site, settings, landed=True)))

    async def discard(self, params: DiscardParams) -> WorktreePlan:
        if params.undo:
            return await self._bring_back(params)
        site, occupants = await self._find(params)
        agent, settings = occupants.agent, _settings(site, occupants)
        # All of it can be had back, so the plan holds while the agent goes on working.
        plan_id = site.record.root
        if params.plan_id not in (None, plan_id):
            raise UnstuckError(Code.CONFLICT, "planId: that plan is about another worktree")
        with self._reserving(site, params):
            going = await self._locked(site, partial(removing.what_is_discarded, site))
            tasks = [plain_line(task.text, 60) for _, queue in occupants.queues for task in queue]
            if tasks:
                going.insert(0, f"Drop {counted(len(tasks), 'queued task')}: {listed(tasks, '; ')}")
            if agent:
                going.insert(0, f"End {agent.name}{', which is at work' * agent.is_working}")
            if params.dry_run:
                lines = (*going, removing.way_back(site.name, settings.checkpoint_days))
                return WorktreePlan(f"Discard {site.name}", lines, plan_id, done=False)
            self._log(site, agent, "discard", title := f"Discarded {site.name}")
            await asyncio.shield(self._end(site, occupants, settings, landed=False))
        return WorktreePlan(title, _aftermath(site, settings, landed=False), plan_id, done=True)

    async def _try(
        self, site: WorktreeSite, agent: Agent | None, params: LandParams, settings: Settings
    ) -> WorktreePlan | Mending:
        sandbox = confinement_of(agent.launch) if agent else site.record.sandbox

        def land() -> WorktreePlan | Mending:
            message = _tasks_in_brief(agent, self._services) if agent else ""
            message = message or f"Add the work of {site.name}"
            return Landing(site, params, settings, message, sandbox).run()

        outcome = await in_child(land, LANDING_S, progress=self._client.progress)
        if agent and isinstance(outcome, Mending) and not params.dry_run:
            self._mendings[agent.run] = (_last_turn(agent), outcome)
        return outcome

    async def _mend(
        self, site: WorktreeSite, agent: Agent | None, params: LandParams, settings: Settings
    ) -> WorktreePlan:
        """A conflict is looked for anew. A failed check is remembered, since it may take long."""
        if not (agent and agent.running):
            raise UnstuckError(Code.CONFLICT, f"No agent runs there. {_new_agent(site)}")
        found = await self._try(site, agent, evolve(params, dry_run=True, plan_id=None), settings)
        turn, failure = self._mendings.get(agent.run, (None, None))
        remembered = failure if turn == _last_turn(agent) else None
        if (mending := found if isinstance(found, Mending) else remembered) is None:
            raise UnstuckError(Code.CONFLICT, "Nothing is known to need mending. Land it to see")
        lines = tuple(mending.task.splitlines())
        if params.dry_run:
            return WorktreePlan(f"Queue the mending to {agent.name}", lines, "", done=False)
        agent.enqueue(mending.task)
        title = f"Queued the mending to {agent.name}. Land it again when that is done"
        return WorktreePlan(title, lines, "", done=True)

    async def _bring_back(self, params: DiscardParams) -> WorktreePlan:
        if params.name is None or params.dry_run:
            raise UnstuckError(Code.INVALID_PARAMS, "undo: takes a name, and has no dry run")
        site = await self._named(params.name, removed=True)
        notices = await self._locked(site, partial(removing.bring_back, site))
        self._log(site, None, "undo", title := f"Brought {site.name} back")
        lines = (
            f"Its files are in {site.root}, as they were",
            *notices,
            f"`unstuck land {site.name}` lands them. {_new_agent(site)}",
        )
        return WorktreePlan(title, lines, site.record.root, done=True)

    async def _end(
        self, site: WorktreeSite, occupants: Occupants, settings: Settings, *, landed: bool
    ) -> None:
        await occupants.remove(self._client.caller)
        days = settings.checkpoint_days
        await self._locked(site, partial(removing.remove, site, days, landed=landed))

    async def _examine(self, agent: Agent) -> tuple[WorktreeSite | None, WorktreeState]:
        launch = agent.launch
        site = site_at(self._services.worktrees, launch.worktree, launch.env)
        state = await in_child(partial(removing.examine, site), JOB_S, must_finish=False)
        occupants = Occupants(self._fleet, launch.worktree.root, agent)
        others = [it.name for it in occupants.listed if it is not agent and it.needs_server]
        others += [each.name for each in occupants.stored.values()]
        return site, WorktreeState(state.path, f"{others[0]} works in it", ()) if others else state

    async def _find(self, params: WorktreeParams) -> tuple[WorktreeSite, Occupants]:
        if (params.agent_id is None) == (params.name is None):
            raise UnstuckError(Code.INVALID_PARAMS, "agentId: give either it or name")
        agent = None if params.agent_id is None else self._fleet.get(params.agent_id)
        if agent is None:
            site = await self._named(params.name or "", removed=False)
        elif found := site_at(
            self._services.worktrees, agent.launch.worktree, self._client.caller.env
        ):
            site = found
        else:
            cause = f"{agent.name} is in no worktree of Unstuck's. `unstuck undo` takes work back"
            raise UnstuckError(Code.CONFLICT, cause)
        removing.require_removable(site)
        occupants = Occupants(self._fleet, site.root, agent)
        occupants.require_one()
        if occupants.agent:
            # The person's identity and keys make the commits, and the agent's tools run the check.
            site.env = {**occupants.agent.launch.env, **_credentials(site)}
        return site, occupants

    async def _named(self, name: str, *, removed: bool) -> WorktreeSite:
        require_plain("name", name)
        limits.require_within("name", len(name), limits.NAME_CHARACTERS)
        caller, store = self._client.caller, self._services.worktrees
        finding = partial(site_named, store, name, caller.folder(None), caller.env, removed=removed)
        return await in_child(finding, JOB_S)

    async def _locked(self, site: WorktreeSite, work: Callable[[], T]) -> T:
        def run() -> T:
            with site.locked():
                return work()

        return await in_child(run, LANDING_S, progress=self._client.progress)

    @contextmanager
    def _reserving(self, site: WorktreeSite, params: WorktreeParams) -> Iterator[None]:
        """Meanwhile its agent gets no message."""
        self._fleet.require_staying(site.root)
        if not params.dry_run:
            self._fleet.leaving.add(site.root)
        try:
            yield
        finally:
            if not params.dry_run:
                self._fleet.leaving.discard(site.root)

    def _log(self, site: WorktreeSite, agent: Agent | None, what: str, reason: str) -> None:
        agent_id, name, run = (agent.id, agent.name, agent.run) if agent else ("", site.name, "")
        action = Action(
            agent_id, epoch_now(), Actor.PERSON, what, "", None, None, reason, name, run
        )
        with suppress(FileError):
            self._services.audit.append(action)


def _last_turn(agent: Agent | None) -> int:
    return agent.turns[-1].number if agent and agent.turns else 0


def _credentials(site: WorktreeSite) -> dict[str, str]:
    return {
        name: text for name, text in site.env.items() if name.startswith(("GIT_", "SSH_", "GNUPG"))
    }


def _settings(site: WorktreeSite, occupants: Occupants) -> Settings:
    """The config file is read afresh, so a `verify` that was added overnight counts."""
    general = load_config().settings_for(find_worktree(site.record.root, site.env), site.record.cwd)
    agent = occupants.agent
    settings = overlay(general, agent.records.config if agent else site.record.config)
    return (
        evolve(settings, verify=agent.settings.verify)
        if agent and settings.verify is None
        else settings
    )


def _tasks_in_brief(agent: Agent, services: Services) -> str:
    """The first line of each of the agent's tasks."""
    asked: dict[int, str] = {}
    for turn in with_stored(agent.turns, agent.checkpoints.recorder.blank.runs, services):
        asked.setdefault(turn.task, (turn.message or "").strip().partition("\n")[0])
    tasks = (each for each in asked.values() if each and not agent.launch.profile.is_command(each))
    return "\n\n".join(plain_line(each, _SUBJECT_CHARACTERS) for each in tasks)


def _stopped_by(mending: Mending, site: WorktreeSite, agent: Agent | None) -> UnstuckError:
    first, _, output = mending.cause.partition("\n")
    can_mend = agent is not None and agent.running
    advice = "" if can_mend else f". {_new_agent(site)}"
    message = f"{first}. Nothing was changed{advice}\n{output}".rstrip()
    return UnstuckError(Code.NEEDS_MENDING if can_mend else Code.CONFLICT, message)


def _new_agent(site: WorktreeSite) -> str:
    return f"`unstuck run --worktree {site.name} -- COMMAND` starts an agent on it"


def _aftermath(site: WorktreeSite, settings: Settings, *, landed: bool) -> tuple[str, ...]:
    way_back = removing.way_back(site.name, settings.checkpoint_days)
    return (f"The agent and its worktree are removed. {way_back}",) if landed else (way_back,)
