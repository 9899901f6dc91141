"""Saves an agent's state in its journal, and puts it back in the next server."""

from __future__ import annotations

import asyncio
import codecs
import logging
import math
from collections.abc import Callable

from attrs import evolve, frozen

from unstuck.agents.alerting import Alerting
from unstuck.agents.foreground import Foreground
from unstuck.agents.rule_watcher import RuleWatcher
from unstuck.agents.services import Services
from unstuck.agents.starting.launch import overlay
from unstuck.agents.starting.launcher import Launcher
from unstuck.agents.stored.long_tasks import reuse_masks
from unstuck.agents.stored.records import AgentRecords
from unstuck.agents.stored.state import (
    AgentState,
    Life,
    Listing,
    SavedRecords,
    dump,
    load,
    state_from,
    values_of,
)
from unstuck.agents.stored.stored_queue import resumable
from unstuck.keeper.journal import Contents, Journal
from unstuck.keeper.link import KeeperLink
from unstuck.process.child import Child
from unstuck.session.session import Session
from unstuck.settings import Settings
from unstuck.store.agent_list import StoredAgent
from unstuck.store.privacy import Withholding
from unstuck.terminal.emulator import SavedScreen

_STATE_LOST = "Some of its state was lost when the server was replaced"
RENEW_GAP_S = 0.2
"""The least time between two journals for a flood, since each begins with a repaint."""
RETRY_S = 1

log = logging.getLogger(__name__)


@frozen
class AgentSaving:
    session: Session
    launcher: Launcher
    records: AgentRecords
    rules: RuleWatcher
    foreground: Foreground
    alerting: Alerting
    services: Services

    def entry(self) -> StoredAgent:
        return self.records.entry_for(self.session, self.launcher.conversation.id)

    def save(self, life: Life) -> AgentState:
        return AgentState(
            entry=self.entry(),
            settings=self.session.context.settings,
            session=self.session.saving.save(),
            records=self.records.save(),
            conversation=self.launcher.conversation.save(resumed=self.launcher.resumed),
            inner_cli=self.foreground.cli,
            alert=self.alerting.save(),
            life=evolve(life),
        )

    def restore(self, journal: Contents | None, pty: Child) -> Life:
        """None stands for a journal that the last server could not write."""
        state, lost = None, journal is None
        if journal:
            text, used = codecs.utf_8_decode(journal.output, "replace", False)
            self.session.saving.restore_screen(load(journal.values["screen"], SavedScreen), text)
            pty.put_back(journal.output[used:])
            try:
                state = state_from(journal.values)
            except ValueError as error:
                log.warning("%s", error)
                lost = True
        life = self._from_state(state) if state else self._from_files(lost=lost)
        if journal is None or journal.missed_output:
            self.session.saving.note_missed_output()
        return life

    def _from_state(self, state: AgentState) -> Life:
        self._from_entry(state.entry, state.settings, state.records)
        self.launcher.conversation.restore(state.entry.conversation, state.conversation)
        self.launcher.resumed = state.conversation.resumed
        self.launcher.hooks.conversation = state.session.heard_conversation
        self.alerting.restore(state.alert)
        self.session.saving.restore(state.session)
        self.foreground.restore(state.inner_cli)
        return state.life

    def _from_files(self, *, lost: bool) -> Life:
        """Another version's journal is no loss, since that server kept the files up to date."""
        session, launch = self.session, self.launcher.launch
        session.saving.start_afresh(self.services.turns.all_of(launch.run))
        entry = self.services.agent_list.latest(launch.run)
        if entry is None:
            self.records.delete()
            self.launcher.conversation.restore(None, None)
            keeper = self.services.keeper
            if keeper and keeper.exit_codes.get(launch.run) is not None:
                # A crashed agent stays listed, so this one has ended for good.
                return Life(ending=True)
            session.fall_back_to_manual(_STATE_LOST)
            return Life()
        queue = entry.queue and resumable(entry.queue)[0]
        entry = evolve(entry, queue=queue.stopped_by(_STATE_LOST) if queue and lost else queue)
        settings = overlay(launch.settings, entry.config)
        withholding = Withholding(messages=not settings.store_messages)
        self._from_entry(entry, settings, SavedRecords(Listing.LISTED, withholding, None))
        self.launcher.conversation.restore(entry.conversation, None)
        # A setting that held a secret is back only if the agent was launched with it.
        if lost or not set(entry.withheld) <= set(launch.request.config or ()):
            session.fall_back_to_manual(_STATE_LOST)
        return Life()

    def _from_entry(self, entry: StoredAgent, settings: Settings, records: SavedRecords) -> None:
        reuse_masks(entry, stored=self.services.agent_list.get(self.launcher.launch.run))
        self.records.restore(entry, records)
        self.rules.add_request(entry.config)
        self.session.saving.restore_check(entry.check)
        self.session.saving.restore_spending(entry.spending)
        self.session.saving.restore_handover(entry.handover)
        self.session.saving.restore_controls(
            entry.mode,
            entry.until,
            settings,
            entry.queue,
            was_automatic=entry.was_automatic,
            restart_repeats=entry.restart_repeats,
            had_cli=entry.had_cli,
        )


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
        saved, self._saved = self._saved, values_of(self._state(), self._saved)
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
        values = {**self._values, "screen": dump(self._session.saving.save_screen())}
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
