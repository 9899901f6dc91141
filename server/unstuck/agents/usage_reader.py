"""Follows one agent's transcripts, and gives what is new in them to its session.

They are looked at only after output or a hook's event, and read only if one has grown. So an agent
at rest costs nothing.
"""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

from attrs import evolve

from unstuck import limits
from unstuck.adapters import adapter_of
from unstuck.adapters.usage import PLUGIN_LOG, News, read_news
from unstuck.agents.driver import Driver
from unstuck.agents.hooks import AgentHooks
from unstuck.agents.services import Services
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.core.spending import TranscriptFile, UsageReads
from unstuck.errors import FileError, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.process.forked import in_child
from unstuck.session.session import Session

FLUSH_S = 0.25
"""A CLI may write a response down only after it has ended the turn."""
GAP_S = 1
"""Between two readings. One more follows the last event, for a CLI that is slow to write."""
READ_S = 10

log = logging.getLogger(__name__)


class UsageReader(UsageReads):
    def __init__(
        self, session: Session, driver: Driver, hooks: AgentHooks, services: Services
    ) -> None:
        self._session, self._driver, self._hooks, self._services = session, driver, hooks, services
        self._format = adapter_of(session.context.profile).usage if hooks.are_wanted else None
        self._named: dict[str, TranscriptFile] = {}
        """The transcripts that hooks have named, until a reading has put them in the bookmark."""
        self._sizes: dict[str, int] = {}
        """At the last reading. A file that is gone or cut off is not tried until it changes."""
        self._reading = asyncio.Lock()
        self._following: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None
        self._is_stirred = self._is_closed = False

    def hear(self, event: HookEvent) -> None:
        """The CLI waits for the hook of a start, so what a transcript has by then is history."""
        is_start = event.kind in (HookKind.SESSION, HookKind.TURN_STARTED)
        turns, known = self._session.turns, {each.path for each in self._transcripts}
        since = turns[-1].started_at if turns and not is_start else epoch_now()
        for path in set(event.transcripts) - known:
            offset = _size(path) if is_start else 0
            self._named[path] = TranscriptFile(path, event.conversation, since, offset)
        self._named = dict(list(self._named.items())[-limits.TRANSCRIPTS :])
        if (own := str(self._hooks.folder / PLUGIN_LOG)) not in known:
            self._named[own] = TranscriptFile(own, None, 0)
        self.stir()

    def stir(self) -> None:
        """Something has happened that the CLI may have recorded."""
        self._is_stirred = True
        if (not self._following or self._following.done()) and self._transcripts:
            self._following = self._services.in_background(self._follow())

    def note_turn_ended(self) -> None:
        if self._transcripts:
            self.is_awaited = True
            self._ending = self._services.in_background(self._read_turns_end())

    def catch_up(self) -> None:
        """After a takeover. No task may be sent before it is known what was spent meanwhile."""
        if self._changed():
            self.note_turn_ended()
        self.stir()

    async def settle(self) -> None:
        """Read all that there is."""
        async with self._reading:
            while self._format and (changed := self._changed()):
                asked = evolve(self._session.spending.bookmark, transcripts=self._transcripts)
                try:
                    news = await in_child(partial(read_news, self._format, asked), READ_S)
                except UnstuckError as error:
                    log.warning("an agent's usage could not be read: %s", error)
                    return
                self._take(news, asked.transcripts)
                if news.is_complete:
                    self._sizes = changed
                    return

    def close(self) -> None:
        self._is_closed = True

    @property
    def _transcripts(self) -> tuple[TranscriptFile, ...]:
        if self._is_closed or not self._format:
            return ()
        return (*self._session.spending.bookmark.transcripts, *self._named.values())

    def _changed(self) -> dict[str, int]:
        """The sizes of the transcripts that are not read to their end, if one of them is news."""
        sizes = ((each, _size(each.path)) for each in self._transcripts)
        unread = {each.path: size for each, size in sizes if size != each.offset}
        return {} if unread.items() <= self._sizes.items() else unread

    async def _follow(self) -> None:
        await asyncio.sleep(FLUSH_S)
        await self.settle()
        while self._is_stirred:
            self._is_stirred = False
            await asyncio.sleep(GAP_S)
            await self.settle()

    async def _read_turns_end(self) -> None:
        try:
            await asyncio.sleep(FLUSH_S)
            await self.settle()
        finally:
            if self._ending is asyncio.current_task() and not self._is_closed:
                self.is_awaited = False
                self.stir()
                with self._driver as session:
                    session.advance()

    def _take(self, news: News, asked: tuple[TranscriptFile, ...]) -> None:
        if self._is_closed:
            return
        read = {each.path for each in (*asked, *news.bookmark.transcripts)}
        self._named = {path: each for path, each in self._named.items() if path not in read}
        # Somebody else may go on with a conversation that the agent has left.
        own = self._hooks.conversation
        keeps_all = not (own and news.is_complete)
        kept = (
            it for it in news.bookmark.transcripts if keeps_all or it.conversation in (None, own)
        )
        with self._driver as session:
            before = session.spending.quota
            session.spent(news.entries, evolve(news.bookmark, transcripts=tuple(kept)))
            quota, cli = session.spending.quota, session.context.profile.name
        for entry in news.entries:
            if entry.usage:
                self._services.metrics.count_usage(cli, entry.usage)
        if quota and quota != before:
            with suppress(FileError):
                self._services.quotas.put(cli, quota)


def _size(path: str) -> int:
    with suppress(OSError, ValueError):
        return Path(path).stat().st_size
    return 0
