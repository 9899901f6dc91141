"""Brings an agent back to its own conversation, and never to whichever is the latest."""

from __future__ import annotations

import logging
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

import psutil

from unstuck.adapters.transcripts import UUID, Start, transcripts_of
from unstuck.profiles.invocations import parse_invocation
from unstuck.profiles.launch import Surroundings
from unstuck.profiles.schema import Profile

# What reading another program's files can raise, once their format has changed.
_UNREADABLE = (OSError, psutil.Error, ValueError, LookupError, TypeError, AttributeError)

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
        self.id = id if id and UUID.fullmatch(id) else None
        self._command = list(command)
        self._invocation = parsed = parse_invocation(profile, command)
        self._transcripts = (
            transcripts_of(profile.name, *_arrive(parsed.surroundings, cwd, env))
            if parsed
            else None
        )
        self._has_run = id is not None
        # Until a turn has begun, nothing came of the opening prompt, and it may be given again.
        self._was_under_way = id is not None
        self._start = Start(self.id, time.time())

    @property
    def resumes(self) -> bool:
        """Whether the next `launch` continues this agent's conversation."""
        try:
            return bool(self.id and self._transcripts and self._transcripts.holds(self.id))
        except _UNREADABLE as error:
            log.warning("could not look for conversation %s: %r", self.id, error)
            return False

    def launch(self) -> list[str]:
        """The command for the next start."""
        invocation = self._invocation
        if invocation is None:
            return list(self._command)
        new_id = str(uuid.uuid4()) if invocation.grammar.session_flag else None
        if self.id and self.resumes:
            command, self._was_under_way = invocation.resuming(self.id), True
            self._mend()
        elif invocation.choice and not self._has_run:
            command, self.id = list(self._command), self._chosen_id()
        elif invocation.choice or self._was_under_way:
            command, self.id = invocation.afresh(new_id), new_id
        else:
            command, self.id = invocation.first(new_id), new_id
        self._has_run, self._start = True, Start(self.id, time.time())
        return command

    @property
    def is_understood(self) -> bool:
        """Whether a later start can leave out the opening prompt."""
        return self._invocation is not None

    def note_turn(self) -> None:
        """The CLI's files may be out of sight, as under `sudo`, so the screen counts too."""
        self._was_under_way = True

    def refresh(self, pid: int) -> None:
        """Learn which conversation the running agent is in. Call it as a turn starts or ends."""
        if self._transcripts is None:
            return
        try:
            found = self._transcripts.current(psutil.Process(pid), self._start, self.id)
        except _UNREADABLE as error:
            log.debug("could not tell the conversation of process %d: %r", pid, error)
        else:
            self.id = found if found and UUID.fullmatch(found) else None
        self._was_under_way = self._was_under_way or self.id is None or self.resumes
        self._mend()

    def _mend(self) -> None:
        try:
            if self.id and self._transcripts:
                self._transcripts.mend(self.id)
        except _UNREADABLE as error:
            log.warning("could not mend conversation %s: %r", self.id, error)

    def _chosen_id(self) -> str | None:
        """The id in the user's own command, unless that only says what to make a copy of."""
        invocation = self._invocation
        if not invocation or not invocation.choice or invocation.has("fork", "--fork-session"):
            return None
        id = invocation.choice[-1].rpartition("=")[2].lower()
        return id if UUID.fullmatch(id) else None


def _arrive(around: Surroundings, cwd: str, env: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The folder and environment that the CLI gets, as far as the command's text shows them."""
    changed = dict(env)

    def expand(text: str) -> str:
        return Template(re.sub(r"^~(?=/|$)", "$HOME", text)).safe_substitute(changed)

    for name, text in around.variables:
        changed[name] = expand(text)
    return str(Path(cwd, *map(expand, around.folders))), changed
