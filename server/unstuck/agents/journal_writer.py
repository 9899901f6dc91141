"""Keeps one agent's journal up to date."""

from __future__ import annotations

import asyncio
import logging
import math
from collections.abc import Callable

from unstuck.agents.state import AgentState, dump, values_of
from unstuck.keeper.journal import Journal
from unstuck.keeper.link import KeeperLink
from unstuck.process.child import Child
from unstuck.session.session import Session

RENEW_GAP_S = 0.2
"""The least time between two journals for a flood, since each begins with a repaint."""
RETRY_S = 1

log = logging.getLogger(__name__)


class JournalWriter:
    def __init__(
        self,
        run: str,
        keeper: KeeperLink,
        journal: Journal,
        session: Session,
        pty: Callable[[], Child],
        state: Callable[[], AgentState],
    ) -> None:
        self._run, self._keeper, self._session, self._pty = run, keeper, session, pty
        self._journal, self._state = journal, state
        self._saved: dict[str, object] = {}
        self._values: dict[str, str] = {}
        self._begun_for: object = None
        self._renewed_at = -math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._closed = self._failure_logged = self._is_kept = False

    def read(self, terminal: int, most: int) -> bytes:
        return self._journal.read_from(terminal, most)

    def save(self, *, state: bool) -> None:
        """Without `state`, only the screen is looked after, which costs next to nothing."""
        if self._closed or self._keeper.lost:
            return
        journal = self._journal
        try:
            if self._begun_for != self._screen_identity:
                self._renew()
            elif journal.is_begun and state and (changes := self._take_changes()):
                journal.append(changes)
        except OSError as error:
            self._give_up(error)
        if journal.is_filling_up and not self._timer:
            self._timer = self._loop.call_at(self._renewed_at + RENEW_GAP_S, self._on_timer)

    def close(self) -> None:
        self._closed = True
        if self._timer:
            self._timer.cancel()
        self._journal.close()

    @property
    def _screen_identity(self) -> object:
        """Output can only be replayed on the screen, and at the size, that it was written for."""
        return self._pty(), self._session.screen_size

    def _take_changes(self) -> dict[str, str]:
        saved, self._saved = self._saved, values_of(self._state())
        changes = {
            name: dump(value)
            for name, value in self._saved.items()
            if name not in saved or value != saved[name]
        }
        if changes:
            changes["now"] = dump(self._session.clock.now)
            self._values |= changes
        return changes

    def _renew(self) -> None:
        self._begun_for, self._renewed_at = self._screen_identity, self._loop.time()
        self._take_changes()
        values = {**self._values, "screen": dump(self._session.save_screen())}
        self._journal.begin(values, self._pty().undelivered)
        if not self._is_kept:
            self._keeper.put(self._run, descriptors=self._journal.descriptors)
            self._is_kept = True

    def _on_timer(self) -> None:
        self._timer = self._begun_for = None
        self.save(state=True)

    def _give_up(self, error: OSError) -> None:
        """An outdated journal could lack a refusal, so the keeper had better have none."""
        if not self._failure_logged:
            log.warning("an agent's state can't be saved for the next server: %s", error)
        self._failure_logged = True
        self._journal.erase()
        self._timer = self._timer or self._loop.call_later(RETRY_S, self._on_timer)
