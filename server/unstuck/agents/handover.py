"""Keeps one agent's journal up to date, and brings a new server's session to where it says."""

from __future__ import annotations

import asyncio
import codecs
import logging
import math
import os
from collections.abc import Callable

from unstuck.agents.carried_state import CarriedState, dump, load
from unstuck.agents.driver import Driver
from unstuck.keeper.journal import Contents, Journal
from unstuck.keeper.link import KeeperLink
from unstuck.process.child import Child
from unstuck.session.session import Session
from unstuck.terminal.emulator import SavedScreen

RENEW_GAP_S = 0.2
"""The least time between two journals for a flood, since each begins with a repaint."""
RETRY_S = 1

log = logging.getLogger(__name__)


class Handover:
    def __init__(
        self, run: str, keeper: KeeperLink, session: Session, pty: Callable[[], Child]
    ) -> None:
        self._run, self._keeper, self._session, self._pty = run, keeper, session, pty
        self._state = CarriedState(*session.state_owners)
        self._values: dict[str, str] = {}
        self._journal: Journal | None = None
        self._begun_for: object = None
        self._renewed_at = -math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._closed = self._failure_logged = False

    def read(self, terminal: int, most: int) -> bytes:
        return self._journal.read_from(terminal, most) if self._journal else os.read(terminal, most)

    def save(self, *, state: bool) -> None:
        """Without `state`, only the screen is looked after, which costs next to nothing."""
        if self._closed or self._keeper.lost:
            return
        journal = self._journal
        try:
            if self._begun_for != self._screen_identity:
                self._renew()
            elif journal and state and (changes := self._take_changes()):
                journal.append(changes)
        except OSError as error:
            self._give_up(error)
        if self._journal and self._journal.is_filling_up and not self._timer:
            self._timer = self._loop.call_at(self._renewed_at + RENEW_GAP_S, self._on_timer)

    def restore(self, contents: Contents | None, driver: Driver) -> None:
        """None stands for a journal that the last server could not write."""
        values, text = dict(contents.values) if contents else {}, ""
        with driver as session:
            values.pop("now", None)
            if contents:
                text, used = codecs.utf_8_decode(contents.output, "replace", False)
                session.restore_screen(load(values.pop("screen"), SavedScreen), text)
                self._pty().put_back(contents.output[used:])
            whole = self._state.restore(values) and contents is not None
            missed_output = contents is None or contents.missed_output
            session.take_over(state_is_whole=whole, missed_output=missed_output)

    def close(self) -> None:
        self._closed = True
        if self._timer:
            self._timer.cancel()
        self._replace(None)

    @property
    def _screen_identity(self) -> object:
        """Output can only be replayed on the screen, and at the size, that it was written for."""
        return self._pty(), self._session.screen_size

    def _take_changes(self) -> dict[str, str]:
        if changes := self._state.changes():
            changes["now"] = dump(self._session.clock.now)
            self._values |= changes
        return changes

    def _renew(self) -> None:
        self._begun_for, self._renewed_at = self._screen_identity, self._loop.time()
        self._take_changes()
        values = {**self._values, "screen": dump(self._session.save_screen())}
        journal = Journal(values, self._pty().undelivered)
        self._keeper.put(self._run, descriptors=[journal.descriptor])
        self._replace(journal)

    def _on_timer(self) -> None:
        self._timer = self._begun_for = None
        self.save(state=True)

    def _give_up(self, error: OSError) -> None:
        """An outdated journal could lack a refusal, so the keeper had better have none."""
        if not self._failure_logged:
            log.warning("an agent's state can't be saved for the next server: %s", error)
        self._failure_logged = True
        self._keeper.put(self._run)
        self._replace(None)
        self._timer = self._timer or self._loop.call_later(RETRY_S, self._on_timer)

    def _replace(self, journal: Journal | None) -> None:
        if self._journal:
            self._journal.close()
        self._journal = journal
