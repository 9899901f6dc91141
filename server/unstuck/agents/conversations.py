"""Brings an agent back to its own conversation, and never to whichever is the latest."""

from __future__ import annotations

import logging
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from unstuck.adapters import adapter_of
from unstuck.adapters.base import ConversationStore, Start
from unstuck.agents.state import SavedConversation
from unstuck.process.running import Process, ProcessError
from unstuck.profiles.invocations import parse_invocation
from unstuck.profiles.launch import Setup
from unstuck.profiles.schema import Profile

# What reading another program's files can raise, once their format has changed.
_UNREADABLE = (OSError, ProcessError, ValueError, LookupError, TypeError, AttributeError)

log = logging.getLogger(__name__)


class Conversation:
    """One agent's conversation through all its starts.

    Give `id` for an agent that ran before: "" if its conversation was never learned.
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

    @property
    def resumes(self) -> bool:
        """Whether the next `launch` continues this agent's conversation."""
        try:
            return bool(self.id and self._store and self._store.is_stored(self.id))
        except _UNREADABLE as error:
            log.warning("could not look for conversation %s: %r", self.id, error)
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

    def refresh(self, pid: int) -> None:
        """Learn which conversation the running agent is in. Call it as a turn starts or ends."""
        if self._store is None:
            return
        try:
            found = self.id
            if not self._is_heard:
                found = self._store.current(Process(pid), self._start, self.id)
        except _UNREADABLE as error:
            log.debug("could not tell the conversation of process %d: %r", pid, error)
        else:
            self.id = found if found and self._id_format.fullmatch(found) else None
        self._was_under_way = self._was_under_way or self.id is None or self.resumes
        self._repair()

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
            log.warning("could not repair conversation %s: %r", self.id, error)

    def _chosen_id(self) -> str | None:
        """The id in the user's own command, unless the command forks that conversation."""
        invocation = self._invocation
        if not invocation or not invocation.choice or invocation.has(*invocation.grammar.forks):
            return None
        id = invocation.choice[-1].rpartition("=")[2]
        return next(filter(self._id_format.fullmatch, (id, id.lower())), None)


def folder_and_env(setup: Setup, cwd: str, env: Mapping[str, str]) -> tuple[Path, dict[str, str]]:
    """The folder and environment that the CLI gets, as far as the command's text shows them."""
    changed = dict(env)

    def expand(text: str) -> str:
        return Template(re.sub(r"^~(?=/|$)", "$HOME", text)).safe_substitute(changed)

    for name, text in setup.variables:
        changed[name] = expand(text)
    return Path(cwd, *map(expand, setup.folders)).resolve(), changed
