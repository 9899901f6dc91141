"""Brings an agent back to its own conversation, and never to whichever is the latest."""

from __future__ import annotations

import asyncio
import logging
import re
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from string import Template

from unstuck.adapters import adapter_of
from unstuck.adapters.base import ConversationStore, Start
from unstuck.agents.services import Services
from unstuck.agents.stored.state import SavedConversation
from unstuck.errors import Code, UnstuckError
from unstuck.process.child import Child
from unstuck.process.forked import in_child
from unstuck.process.running import Process, ProcessError
from unstuck.profiles.invocations import parse_invocation
from unstuck.profiles.launch import Setup
from unstuck.profiles.schema import Profile
from unstuck.shapes import State

READ_S = 10
"""How long the CLI's files may take to read."""
RETRIES, RETRY_S = 20, 1

# What reading another program's files can raise, once their format has changed.
_UNREADABLE = (OSError, ProcessError, ValueError, LookupError, TypeError, AttributeError)

log = logging.getLogger(__name__)


class Conversation:
    """One agent's conversation through all its starts.

    Give `id` for an agent that ran before: "" if its conversation was never learned.
    `resumes`, `launch` and `refresh` read the CLI's files, so a server calls them `in_child`.
    """

    def __init__(
        self,
        profile: Profile,
        command: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        id: str | None = None,
    ) -> None:
        self._id_format = adapter_of(profile).conversation_id
        self.id = id if id and self._id_format.fullmatch(id) else None
        self._command = list(command)
        self._invocation = parsed = parse_invocation(profile, command)
        store = adapter_of(profile).conversations
        self._store: ConversationStore | None = None
        if parsed and ((pattern := parsed.grammar.conversation_file) or store):
            folder, cli_env = folder_and_env(parsed.setup, cwd, env)
            self._store = (store or ConversationStore)(folder, cli_env, pattern)
        self._has_run = id is not None
        # Until a turn has begun, a restart may safely send the opening prompt again.
        self._was_under_way = id is not None
        self._start = Start(self.id, time.time())
        self._is_heard = False
        self._repaired: str | None = None
        self._fault: str | None = None
        """For the log, to which a child can't write."""

    @property
    def resumes(self) -> bool:
        """Whether the next `launch` continues this agent's conversation."""
        try:
            return bool(self.id and self._store and self._store.is_stored(self.id))
        except _UNREADABLE as error:
            self._fault = f"could not look for conversation {self.id}: {error!r}"
            return False

    def launch(self) -> list[str]:
        """The command for the next start."""
        invocation, self._is_heard = self._invocation, False
        if invocation is None:
            return list(self._command)
        new_id = str(uuid.uuid4()) if invocation.grammar.session_flag else None
        if self.id and self.resumes:
            command, self._was_under_way = invocation.resuming(self.id), True
            self._repair()
        elif invocation.choice and not self._has_run:
            command, self.id = list(self._command), self._chosen_id()
        elif invocation.choice or self._was_under_way:
            command, self.id = invocation.fresh(new_id), new_id
        else:
            command, self.id = invocation.first(new_id), new_id
        self._has_run, self._start = True, Start(self.id, time.time())
        return command

    async def launch_in_child(self) -> tuple[list[str], bool]:
        """The command for the next start, and whether it resumes."""
        if not (self.id and self._store):
            return self.launch(), False

        def launch() -> tuple[list[str], str | None, SavedConversation, str | None]:
            resumed, command = self.resumes, self.launch()
            return command, self.id, self.save(resumed=resumed), self._fault

        try:
            command, id, saved, fault = await in_child(launch, READ_S)
        except UnstuckError as error:
            cause = f"Its conversation could not be looked for. {error}"
            raise UnstuckError(Code.COULD_NOT_START, cause) from None
        if fault:
            log.warning("%s", fault)
        self.restore(id, saved)
        return command, saved.resumed

    @property
    def is_understood(self) -> bool:
        """Whether a later start can leave out the opening prompt."""
        return self._invocation is not None

    def note_turn(self) -> None:
        """Record a turn seen on screen, since the CLI's files may be unreadable, as under sudo."""
        self._was_under_way = True

    def hear(self, id: str) -> None:
        """A hook has named the conversation, so this process's files need not be searched."""
        if self._store and self._id_format.fullmatch(id):
            self.id, self._is_heard = id, True

    def note_activity(self) -> None:
        """With no id, no file can show whether the opening prompt was taken, so assume it was."""
        self._was_under_way = self._was_under_way or bool(self._store and self.id is None)

    @property
    def needs_refresh(self) -> bool:
        if self._store is None:
            return False
        may_need_repair = self._store.needs_repairs and self._was_under_way
        return not self._is_heard or (may_need_repair and self._repaired != self.id)

    def refresh(self, pid: int) -> None:
        """Learn which conversation the running agent is in. Call it as a turn starts or ends."""
        if self._store is None:
            return
        if not self._is_heard:
            with suppress(*_UNREADABLE):
                found = self._store.current(Process(pid), self._start, self.id)
                self.id = found if found and self._id_format.fullmatch(found) else None
        if self.id is None or self.resumes:
            self._was_under_way, self._repaired = True, self.id
        self._repair()

    async def refresh_in_child(self, pid: int) -> None:
        def refresh() -> tuple[str | None, ConversationStore | None, str | None, bool]:
            self.refresh(pid)
            # A store remembers how far it has read.
            return self.id, self._store, self._repaired, self._was_under_way

        before = (self.id, self._start, self._is_heard)
        try:
            found = await in_child(refresh, READ_S)
        except UnstuckError as error:
            log.warning("could not tell the conversation of process %d: %s", pid, error)
            return
        # A hook or a restart meanwhile knows better.
        if before == (self.id, self._start, self._is_heard):
            self.id, self._store, self._repaired, was_under_way = found
            self._was_under_way = self._was_under_way or was_under_way

    def save(self, *, resumed: bool) -> SavedConversation:
        return SavedConversation(self._is_heard, self._was_under_way, self._start, resumed)

    def restore(self, id: str | None, saved: SavedConversation | None) -> None:
        """Without `saved`, an opening prompt may have been sent, and so is not sent again."""
        self.id, self._has_run, self._was_under_way = id, True, True
        self._start = Start(id, self._start.at)
        if saved:
            self._is_heard, self._was_under_way = saved.is_heard, saved.was_under_way
            self._start = saved.start

    def _repair(self) -> None:
        try:
            if self.id and self._store:
                self._store.repair(self.id)
        except _UNREADABLE as error:
            self._fault = f"could not repair conversation {self.id}: {error!r}"

    def _chosen_id(self) -> str | None:
        """The id in the user's own command, unless the command forks that conversation."""
        invocation = self._invocation
        if not invocation or not invocation.choice or invocation.has(*invocation.grammar.forks):
            return None
        id = invocation.choice[-1].rpartition("=")[2]
        return next(filter(self._id_format.fullmatch, (id, id.lower())), None)


class ConversationFinder:
    """Decides when the CLI's files are read. That takes a fork, so not at each change of state."""

    def __init__(
        self, conversation: Conversation, services: Services, changed: Callable[[], None]
    ) -> None:
        self._conversation, self._services, self._changed = conversation, services, changed
        self._stage: tuple[Child, bool] | None = None
        self._looking = asyncio.Lock()

    def follow(self, pty: Child, state: State, *, mid_turn: bool) -> None:
        """Looks as a turn begins or ends, and when the CLI first goes idle."""
        self._conversation.note_activity()
        was_mid_turn = self._stage == (pty, True)
        if (mid_turn or was_mid_turn or state is State.IDLE) and self._stage != (pty, mid_turn):
            self._stage = (pty, mid_turn)
            if self._conversation.needs_refresh:
                tries = RETRIES if mid_turn and pty.cli else 1
                self._services.in_background(self._look_during(self._stage, pty, tries))

    async def finish(self, pty: Child) -> None:
        """Before a process is ended or replaced, since only a live one can be looked at."""
        self._stage = None
        async with self._looking:
            await self._look(pty)

    async def _look_during(self, stage: object, pty: Child, tries: int) -> None:
        """A CLI may store its conversation some seconds into the first turn."""
        for _ in range(tries):
            async with self._looking:
                if stage is not self._stage:
                    return
                await self._look(pty)
            if self._conversation.id:
                return
            await asyncio.sleep(RETRY_S)

    async def _look(self, pty: Child) -> None:
        if pty.exit_code is None and self._conversation.needs_refresh:
            known = self._conversation.id
            await self._conversation.refresh_in_child(pty.pid)
            if self._conversation.id != known:
                self._changed()


def folder_and_env(setup: Setup, cwd: str, env: Mapping[str, str]) -> tuple[Path, dict[str, str]]:
    """The folder and environment that the CLI gets, as far as the command's text shows them."""
    changed = dict(env)
    for name, text in setup.variables:
        changed[name] = expanded(text, changed)
    return Path(cwd, *(expanded(each, changed) for each in setup.folders)).resolve(), changed


def expanded(text: str, env: Mapping[str, str]) -> str:
    return Template(re.sub(r"^~(?=/|$)", "$HOME", text)).safe_substitute(env)
