"""Starts an agent's process: the first one, and one for each restart or handover."""

import shlex

from unstuck.agents.hooks import AgentHooks
from unstuck.agents.places import place_of_cli
from unstuck.agents.starting.conversations import Conversation
from unstuck.agents.starting.launch import Launch
from unstuck.core.context import Identity
from unstuck.errors import Code, UnstuckError
from unstuck.guard import Place
from unstuck.keeper.link import KeeperLink
from unstuck.process import probes, process_tree
from unstuck.process.child import Child
from unstuck.process.spawning import Process, spawn
from unstuck.profiles.invocations import parse_invocation
from unstuck.text.masking import MASK


class Launcher:
    def __init__(self, launch: Launch, keeper: KeeperLink | None) -> None:
        self._keeper = keeper
        self._take(launch)
        self.resumed = False
        """Whether the latest process continues an earlier conversation."""

    @property
    def place(self) -> Place:
        launch = self.launch
        command = launch.request.command
        return place_of_cli(launch, launch.profile, command, launch.cwd, launch.worktree)

    def identity(self, agent_id: str, name: str, pid: int) -> Identity:
        launch, request = self.launch, self.launch.request
        is_first = launch.conversation is None
        invocation = parse_invocation(launch.profile, request.command) if is_first else None
        return Identity(
            agent_id=agent_id,
            run=launch.run,
            name=name,
            pid=pid,
            command=request.command,
            cwd=launch.cwd,
            project=launch.worktree.describe(),
            origin=request.origin,
            wants_hooks=self.hooks.are_wanted,
            hooks_obstacle=self.hooks.obstacle,
            is_shell=probes.is_interactive_shell(list(request.command)),
            resumed=self.resumed,
            restart_repeats=launch.restart_repeats,
            opening_prompt=invocation.prompt if invocation else None,
            was_automatic=launch.was_automatic,
        )

    def switch(self, launch: Launch) -> None:
        """From now on it starts another CLI, with hooks and a conversation of its own."""
        guarding = self.hooks.guarding
        self.hooks.close()
        self._take(launch)
        self.hooks.set_guarding(on=guarding)

    async def start(self, cols: int, rows: int) -> Child:
        launch, env = self.launch, self.launch.env | {process_tree.MARKER: self.launch.run}
        command, self.resumed = await self.conversation.launch_in_child()
        if launch.conversation is not None and any(MASK in word for word in command):
            cause = f"Its command held a secret, which was not stored: {shlex.join(command)}"
            advice = "Start it yourself, and drop it with `unstuck resume --forget`"
            raise UnstuckError(Code.COULD_NOT_START, f"{cause}. {advice}")
        with self.hooks.added_to(command, env) as (command, env):
            program = (command, launch.cwd, env, cols, rows, launch.inheritance)
            if self._keeper and not self._keeper.lost:
                return self.child_for(await self._keeper.spawn(launch.run, *program))
            return self.child_for(spawn(*program))

    def child_for(self, process: Process) -> Child:
        profile = self.launch.profile
        return Child(process, cli=profile.name if profile.has_own_box else None)

    def _take(self, launch: Launch) -> None:
        self.launch = launch
        self.conversation = Conversation(
            launch.profile, launch.request.command, launch.cwd, launch.env, launch.conversation
        )
        self.hooks = AgentHooks(launch)
