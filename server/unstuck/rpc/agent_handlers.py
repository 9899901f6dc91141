"""The methods that are about one agent. Each checks its params, calls the core, and describes."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from attrs import evolve

from unstuck import limits
from unstuck.agents.agent import Agent
from unstuck.agents.checkpoints.writer import JOB_S
from unstuck.agents.fleet import Spawned
from unstuck.agents.starting.caps import require_measurable
from unstuck.agents.starting.launch import (
    Launch,
    overlay,
    parse_until,
    prepare,
    require_known_fallback,
)
from unstuck.agents.starting.sandboxes import confinement_of
from unstuck.agents.starting.worktree_launch import move_into_worktree
from unstuck.agents.stored.long_tasks import mask_ahead
from unstuck.core.routines import Done
from unstuck.core.spending import caps_of
from unstuck.detect.keystrokes import persons_keys
from unstuck.detect.turn.log import as_turn_text
from unstuck.errors import Code, UnstuckError
from unstuck.keys.message_text import pasteable
from unstuck.process.forked import in_child
from unstuck.project.linked.making import note_agent
from unstuck.project.linked.site import WorktreeSite
from unstuck.rpc.clients import Client
from unstuck.rpc.dispatch import Deferred, Handler
from unstuck.rpc.hub import Hub
from unstuck.rpc.waiting import wait_for
from unstuck.session.session import Session
from unstuck.shapes import OptionKind
from unstuck.shapes.snapshot import Explanation, Snapshot
from unstuck.shapes.turns import Turn
from unstuck.shapes.usage import TaskUsage, total_of
from unstuck.wire import messages as m

_Answer = TypeVar("_Answer", bound=m.PromptParams)


class AgentHandlers:
    def __init__(self, hub: Hub, client: Client) -> None:
        self._fleet, self._clients, self._client = hub.fleet, hub.clients, client
        self._queueing = asyncio.Lock()
        """Keeps a client's short task behind its long one."""

    def table(self) -> dict[str, Handler]:
        return {
            "agent/spawn": self.spawn,
            "agent/snapshot": self.snapshot,
            "agent/approve": self.approve,
            "agent/answer": self.answer,
            "agent/deny": self.deny,
            "agent/cancelCountdown": self.cancel_countdown,
            "agent/send": self.send,
            "agent/queue": self.queue,
            "agent/input": self.input,
            "agent/resize": self.resize,
            "agent/attach": self.attach,
            "agent/detach": self.detach,
            "agent/follow": self.follow,
            "agent/wait": self.wait,
            "agent/configure": self.configure,
            "agent/explain": self.explain,
            "agent/turns": self.turns,
            "agent/markSeen": self.mark_seen,
            "agent/recover": self.recover,
            "agent/interrupt": self.interrupt,
            "agent/restart": self.restart,
            "agent/handover": self.handover,
            "agent/kill": self.kill,
            "guard/allow": self.allow_here,
        }

    def spawn(self, params: m.SpawnParams) -> Deferred:
        # Checked first, so that a bad request leaves no worktree behind.
        launch = prepare(params, self._client.caller)
        if params.worktree is None:
            return self._start(launch)
        # Before a worktree is made for nothing.
        require_measurable(launch, launch.settings)
        moving = partial(move_into_worktree, launch, self._fleet.services.worktrees)
        seconds = JOB_S + launch.settings.setup_timeout_ms / 1000
        return Deferred(
            in_child(moving, seconds, progress=self._client.progress),
            lambda moved: self._start(prepare(moved[0], self._client.caller), moved[1]),
        )

    def _start(self, launch: Launch, site: WorktreeSite | None = None) -> Deferred:
        def started(spawned: Spawned) -> Snapshot:
            agent = self._fleet.add(spawned)
            if site:
                note_agent(site, agent.name, agent.records.config, confinement_of(launch))
            return self._welcome(agent, launch.request)

        return Deferred(self._fleet.spawn(launch), started)

    def _welcome(self, agent: Agent, params: m.SpawnParams) -> Snapshot:
        if params.cols or params.rows:
            self._client.sizes[agent.id] = (agent.launch.cols, agent.launch.rows)
        if params.attach:
            self._client.attached.add(agent.id)
        return agent.snapshot()

    def snapshot(self, params: m.SnapshotParams) -> Snapshot:
        return self._fleet.get(params.agent_id).snapshot(screen=bool(params.screen))

    async def approve(self, params: m.ApproveParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        params = await _after_checkpoint(agent, params)
        if params.force:
            await self._request(agent, lambda session, done: session.force(done))
        else:
            await self._request(
                agent,
                lambda session, done: session.approve(params.prompt_id, params.option_id, done),
            )
        return agent.snapshot()

    async def answer(self, params: m.AnswerParams) -> Snapshot:
        agent, ids = self._fleet.get(params.agent_id), params.option_ids or ()
        params = await _after_checkpoint(agent, params)
        await self._request(
            agent, lambda session, done: session.answer(params.prompt_id, ids, params.text, done)
        )
        return agent.snapshot()

    async def deny(self, params: m.DenyParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        await self._request(
            agent, lambda session, done: session.deny(params.prompt_id, done, params.message)
        )
        return agent.snapshot()

    async def allow_here(self, params: m.PromptParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        params = await _after_checkpoint(agent, params)
        await self._request(agent, lambda session, done: session.allow_here(params.prompt_id, done))
        return agent.snapshot()

    def cancel_countdown(self, params: m.PromptParams) -> Snapshot:
        with self._fleet.get(params.agent_id).driver as session:
            session.cancel_countdown(params.prompt_id)
            return session.snapshot()

    async def send(self, params: m.SendParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        self._fleet.require_staying(agent.launch.worktree.root)
        limits.require_within("text", len(params.text), limits.QUEUED_INPUT_BYTES)
        if params.queue and params.shell:
            raise UnstuckError(Code.INVALID_PARAMS, "shell: a queued task goes only to a CLI")
        if params.queue:
            async with self._queueing:
                await mask_ahead(pasteable(params.text, "text"))
                self._fleet.require_staying(agent.launch.worktree.root)
                with agent.driver as session, session.asked_by(self._client.device):
                    agent.enqueue(params.text, params.verify)
        else:
            # The turn's message is stored, for a handover.
            await mask_ahead(as_turn_text(pasteable(params.text, "text")) or "")
            await self._request(
                agent,
                lambda session, done: session.send(
                    params.text, done, verify=params.verify, to_shell=bool(params.shell)
                ),
            )
        return agent.snapshot()

    def queue(self, params: m.QueueParams) -> m.TaskList:
        with self._fleet.get(params.agent_id).driver as session:
            if params.clear or params.remove is not None:
                session.dequeue(None if params.clear else params.remove)
            if params.resume:
                session.resume_queue()
            return m.TaskList(session.queue.tasks, session.snapshot().queue)

    def input(self, params: m.InputParams) -> None:
        agent = self._fleet.get(params.agent_id)
        if agent.running and persons_keys(params.data):
            self._clients.note_typing(self._client, agent)
        with agent.driver as session:
            session.typed(params.data)

    def resize(self, params: m.ResizeParams) -> None:
        agent = self._fleet.get(params.agent_id)
        limits.require_screen_size(params.cols, params.rows)
        self._clients.note_size(self._client, agent, params.cols, params.rows)

    def attach(self, params: m.AgentParams) -> m.Repaint:
        agent = self._fleet.get(params.agent_id)
        self._client.attached.add(agent.id)
        self._client.missed_output.discard(agent.id)
        return m.Repaint(agent.screen_text())

    def detach(self, params: m.AgentParams) -> None:
        self._clients.detach(self._client, self._fleet.get(params.agent_id).id)

    def follow(self, params: m.AgentParams) -> None:
        self._client.followed = self._fleet.get(params.agent_id).id

    async def wait(self, params: m.WaitParams) -> Snapshot:
        return await wait_for(self._fleet.get(params.agent_id), params)

    def configure(self, params: m.ConfigureParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        with agent.driver as session:
            context = session.context
            settings = overlay(context.settings, params.config)
            if caps_of(settings).keys() - caps_of(context.settings).keys():
                require_measurable(agent.launch, settings)
            if "fallback" in (params.config or ()):
                require_known_fallback(settings)
            mode = params.mode or context.chosen_mode
            until = parse_until(params.until, mode, context.zone)
            agent.records.add_config(params.config or {})
            agent.rules.add_request(params.config)
            session.set_settings(settings)
            if params.mode or until:
                session.set_mode(mode, until)
            agent.update_records(session.snapshot())
            return session.snapshot()

    def explain(self, params: m.AgentParams) -> Explanation:
        with self._fleet.get(params.agent_id).driver as session:
            return session.explain()

    def turns(self, params: m.TurnsParams) -> m.TurnList:
        with self._fleet.get(params.agent_id).driver as session:
            turns = session.turns[-(params.limit or limits.TURNS) :]
            return m.TurnList(turns, session.task_goes_on, _tasks_of(turns, session.turns))

    def mark_seen(self, params: m.SeenParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        if not params.answer_only:
            self._fleet.services.note_seen(agent.run)
        with agent.driver as session:
            session.mark_seen(answer_only=bool(params.answer_only))
            return session.snapshot()

    async def recover(self, params: m.AgentParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        await self._request(agent, lambda session, done: session.recover(done))
        return agent.snapshot()

    async def interrupt(self, params: m.AgentParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        await self._request(agent, lambda session, done: session.interrupt(done))
        return agent.snapshot()

    async def restart(self, params: m.AgentParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        await self._request(agent, lambda session, done: session.restart(done))
        return agent.snapshot()

    async def handover(self, params: m.HandoverParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        self._fleet.require_staying(agent.launch.worktree.root)
        to = agent.find_cli(params.command, params.cli_type)
        await self._request(agent, lambda session, done: session.hand_over(to, done))
        return agent.snapshot()

    async def kill(self, params: m.AgentParams) -> Snapshot:
        agent = self._fleet.get(params.agent_id)
        await asyncio.shield(self._fleet.kill(agent))
        return agent.snapshot()

    async def _request(self, agent: Agent, start: Callable[[Session, Done], None]) -> None:
        await agent.driver.request(start, self._client.device)


async def _after_checkpoint(agent: Agent, params: _Answer) -> _Answer:
    """Save the files before a held call is approved. The answer stays tied to that call."""
    prompt = agent.snapshot().prompt
    if not (prompt and prompt.guarded and params.prompt_id in (None, prompt.id)):
        return params
    chosen = getattr(params, "option_ids", None) or [getattr(params, "option_id", None)]
    if any(each.id in chosen and each.kind is OptionKind.REJECT for each in prompt.options):
        return params
    await agent.checkpoints.before_approval()
    if (now := agent.snapshot().prompt) is None or now.id != prompt.id:
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"Prompt {prompt.id} has gone; nothing was typed")
    return evolve(params, prompt_id=prompt.id)


def _tasks_of(shown: Sequence[Turn], kept: Sequence[Turn]) -> tuple[TaskUsage, ...]:
    tasks = dict.fromkeys(turn.task for turn in shown)
    return tuple(TaskUsage(n, total_of(it.usage for it in kept if it.task == n)) for n in tasks)
