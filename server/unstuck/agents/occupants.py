"""The agents of one worktree, which go when it does."""

from __future__ import annotations

from pathlib import Path

from attrs import frozen

from unstuck.agents.agent import Agent
from unstuck.agents.checkpoints.writer import JOB_S
from unstuck.agents.fleet import Fleet
from unstuck.agents.starting.launch import Caller
from unstuck.agents.stored.stored_queue import require_no_tasks
from unstuck.errors import Code, UnstuckError
from unstuck.process.identity import is_running
from unstuck.process.running import Process, ProcessError, with_descendants
from unstuck.profiles.launch import find_programs
from unstuck.shapes.turns import QueuedTask
from unstuck.store.agent_list import StoredAgent


@frozen
class Occupants:
    fleet: Fleet
    root: Path
    named: Agent | None
    """The one that a request is about, if it gave an id."""

    @property
    def listed(self) -> list[Agent]:
        """The one that is meant comes first."""
        agents = [
            each for each in reversed([*self.fleet]) if each.launch.worktree.root == self.root
        ]
        return sorted(agents, key=lambda it: (it is not self.named, not it.running))

    @property
    def agent(self) -> Agent | None:
        return next(iter(self.listed), None)

    @property
    def stored(self) -> dict[str, StoredAgent]:
        """By run, those of other servers, and those that can be resumed."""
        store, listed = self.fleet.services.agent_list, {each.run for each in self.listed}
        entries = ((run, store.get(run)) for run in store.keys() if run not in listed)  # noqa: SIM118
        return {
            run: entry
            for run, entry in entries
            if entry and Path(entry.cwd).resolve().is_relative_to(self.root)
        }

    @property
    def queues(self) -> list[tuple[str, tuple[QueuedTask, ...]]]:
        stored = [(each.name, each.queue.tasks) for each in self.stored.values() if each.queue]
        return [*((each.name, each.tasks) for each in self.listed), *stored]

    def require_one(self) -> None:
        for entry in self.stored.values():
            if is_running(entry.server):
                cause = f"{entry.name} works in {self.root} under another server. End it first"
                raise UnstuckError(Code.CONFLICT, cause)
        for other in self.listed[1:]:
            if other.running:
                raise UnstuckError(Code.CONFLICT, f"{other.name} works in {self.root} too")

    def require_at_rest(self) -> None:
        require_no_tasks(self.queues, "It can't land while tasks wait")
        if (agent := self.agent) is None:
            return
        runs_on = agent.is_mid_script and not _is_at_closing_sleep(agent)
        has_more = agent.task_goes_on and (agent.running or agent.awaits_restart)
        if runs_on or has_more or agent.is_working:
            cause = (
                f"{agent.name} is at work. Wait for the end of its task, interrupt it or kill it"
            )
            raise UnstuckError(Code.CONFLICT, cause)

    async def remove(self, caller: Caller) -> None:
        """With their tasks."""
        if stored := self.stored:
            await self.fleet.resume(caller, stored.keys(), forget=True)
        for agent in self.listed:
            await self.fleet.remove(agent, discard_tasks=True)
            await agent.checkpoints.settle(JOB_S)


def _is_at_closing_sleep(agent: Agent) -> bool:
    """A script may end in a `sleep`, to keep its terminal. After any other it has more to do."""
    try:
        root, *others = (each.cmdline() for each in with_descendants(Process(agent.pty.pid)))
    except ProcessError:
        return False
    if not others:
        return root[:1] == ["sleep"]
    programs = find_programs(root)
    lines = [[each.path, *(word.text for word in each.arguments)] for each in programs]
    # A command in a loop or a function has no `rewrite`.
    is_last = others == lines[-1:] and lines.count(others[0]) == 1 and programs[-1].rewrite
    return bool(is_last) and others[0][0] == "sleep"
