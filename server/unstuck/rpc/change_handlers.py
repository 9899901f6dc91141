"""The methods about an agent's files. They also serve an agent that has left the list."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from attrs import evolve

from unstuck.agents.agent import Agent
from unstuck.agents.checkpoints.checkpointer import bounds_of
from unstuck.agents.checkpoints.writer import JOB_S
from unstuck.config.file import load_config
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.process.forked import in_child
from unstuck.process.identity import is_running
from unstuck.project import review, undoing
from unstuck.project.recording import Recorder, open_turns
from unstuck.project.worktree import find_worktree
from unstuck.rpc.clients import Client
from unstuck.rpc.dispatch import Handler
from unstuck.rpc.hub import Hub
from unstuck.shapes import Actor
from unstuck.shapes.actions import Action
from unstuck.store.checkpoints import Ledger
from unstuck.text.counting import counted
from unstuck.wire.changes import Diff, DiffParams, TurnParams, Undo, UndoParams


class ChangeHandlers:
    def __init__(self, hub: Hub, client: Client) -> None:
        self._fleet, self._services, self._client = hub.fleet, hub.services, client

    def table(self) -> dict[str, Handler]:
        return {
            "agent/diff": self.diff,
            "agent/undo": self.undo,
        }

    async def diff(self, params: DiffParams) -> Diff:
        if params.all and (params.turn or params.task):
            raise UnstuckError(Code.INVALID_PARAMS, "all: goes with no task or turn")
        if (file := params.patch_file) is not None and (file[:1] != "/" or "\0" in file):
            raise UnstuckError(Code.INVALID_PARAMS, "patchFile: must be an absolute path")
        agent, recorder = await self._find(params)
        last_task = agent.checkpoints.latest_task if agent else None
        if not (params.all or params.turn or params.task):
            params = evolve(params, task=last_task or None)
        reaches_latest = params.all or params.task == last_task
        latest = agent.checkpoints.latest_turn if agent and reaches_latest else None
        work = partial(review.diff, recorder, params, latest)
        return await in_child(work, JOB_S, must_finish=False)

    async def undo(self, params: UndoParams) -> Undo:
        if params.redo and (params.turn or params.task or params.held):
            raise UnstuckError(Code.INVALID_PARAMS, "redo: goes with no task, turn or held")
        agent, recorder = await self._find(params)
        if agent and agent.is_working:
            raise _at_work(agent.name)
        if agent and (queue := agent.snapshot().queue) and queue.reason is None:
            cause = f"{agent.name} is about to get its next task. Pause it, or clear its queue"
            raise UnstuckError(Code.CONFLICT, cause)
        latest = agent.checkpoints.latest_turn if agent else None
        if agent and not (params.redo or params.turn or params.task):
            # If the last task has no checkpoint, an earlier one must not be undone in its place.
            params = evolve(params, task=agent.checkpoints.latest_task or None)
        folders = (self._client.caller.cwd, *(each.launch.cwd for each in self._fleet))
        in_use = {Path(os.path.realpath(each)) for each in folders if each}
        work = partial(undoing.undo, recorder, params, latest, in_use)
        result, ledger = await in_child(work, JOB_S, must_finish=not params.dry_run)
        if result.done:
            self._log(agent, ledger, result)
        if agent:
            if result.done:
                with agent.driver as session:
                    session.note_undo(result.title, redo=bool(params.redo))
            agent.checkpoints.note_ledger(ledger)
            agent.advance()
        return result

    async def _find(self, params: TurnParams) -> tuple[Agent | None, Recorder]:
        if (params.agent_id is None) == (params.name is None):
            raise UnstuckError(Code.INVALID_PARAMS, "agentId: give either it or name")
        if params.task and params.turn:
            raise UnstuckError(Code.INVALID_PARAMS, "task: goes with no turn")
        if params.agent_id is None:
            ledger = await in_child(partial(self._latest_ledger, params.name or ""), JOB_S)
            agent = next((each for each in self._fleet if each.run in ledger.runs), None)
            if agent is None:
                return None, self._recorder_for(ledger, params)
        else:
            agent = self._fleet.get(params.agent_id)
        await agent.checkpoints.settle(JOB_S)
        if not self._services.checkpoints.get(agent.checkpoints.recorder.blank.runs[0]):
            why = agent.checkpoints.notice or "They are off for it, or have been deleted"
            raise UnstuckError(Code.NO_CHECKPOINT, f"{agent.name} has no checkpoints. {why}")
        return agent, agent.checkpoints.recorder

    def _latest_ledger(self, name: str) -> Ledger:
        """Of those in the client's project, if there are any: one name is used in many."""
        named = [
            each
            for each in self._services.checkpoints.ledgers()
            if each.turns and name in (each.name, *each.runs)
        ]
        here = str(find_worktree(self._client.caller.folder(None), self._client.caller.env).root)
        named = [each for each in named if each.root == here] or named
        if not named:
            cause = f"No agent with checkpoints has the name {name[:100]!r}"
            raise UnstuckError(Code.UNKNOWN_AGENT, cause)
        latest = {each.root: each for each in sorted(named, key=lambda it: it.turns[-1].started_at)}
        if len(latest) > 1:
            listed = ", ".join(f"{each.runs[-1]} (in {root})" for root, each in latest.items())
            raise UnstuckError(Code.INVALID_PARAMS, f"name: say which, by its run: {listed}")
        return next(iter(latest.values()))

    def _recorder_for(self, ledger: Ledger, params: TurnParams) -> Recorder:
        elsewhere = ledger.server != self._services.identity and is_running(ledger.server)
        if isinstance(params, UndoParams) and elsewhere and open_turns(ledger):
            raise _at_work(ledger.name)
        settings = load_config().settings_for(find_worktree(ledger.root, self._client.caller.env))
        folder = self._services.checkpoints.folder.parent
        return Recorder(folder, ledger, self._client.caller.env, bounds_of(settings))

    def _log(self, agent: Agent | None, ledger: Ledger, result: Undo) -> None:
        action = Action(
            agent_id=agent.id if agent else "",
            timestamp=epoch_now(),
            actor=Actor.PERSON,
            action="undo",
            keys="",
            prompt_id=None,
            subject=None,
            reason=f"Took back {result.title} ({counted(result.file_count, 'file')})",
            name=ledger.name,
            run=ledger.runs[-1],
        )
        with suppress(FileError):
            self._services.audit.append(action)
        if agent:
            agent.announce(action)


def _at_work(name: str) -> UnstuckError:
    cause = f"{name} is in the middle of a turn. Wait for its end, interrupt it or kill it"
    return UnstuckError(Code.CONFLICT, cause)
