"""Starts an agent's process: the first one, and one for each restart."""

import shlex

from unstuck.agents.conversations import Conversation
from unstuck.agents.hooks import AgentHooks
from unstuck.agents.launch import Launch
from unstuck.errors import Code, UnstuckError
from unstuck.keeper.link import KeeperLink
from unstuck.process import process_tree
from unstuck.process.child import Child
from unstuck.process.spawning import Process, spawn
from unstuck.text.masking import MASK


class Launcher:
    def __init__(self, launch: Launch, keeper: KeeperLink | None) -> None:
        self.launch, self._keeper = launch, keeper
        self.conversation = Conversation(
            launch.profile, launch.request.command, launch.cwd, launch.env, launch.conversation
        )
        self.hooks = AgentHooks(launch)
        self.resumed = False
        """Whether the latest process continues an earlier conversation."""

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
