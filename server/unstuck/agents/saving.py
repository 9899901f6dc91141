"""Gathers an agent's state from its parts, and puts it back in the next server."""

from __future__ import annotations

import codecs
import logging

from attrs import evolve, frozen

from unstuck.agents.alerting import Alerting
from unstuck.agents.foreground import Foreground
from unstuck.agents.launch import epoch_now, overlay
from unstuck.agents.launcher import Launcher
from unstuck.agents.records import AgentRecords
from unstuck.agents.rule_watcher import RuleWatcher
from unstuck.agents.services import Services
from unstuck.agents.state import AgentState, Life, Listing, SavedRecords, load, state_from
from unstuck.agents.stored_queue import resumable
from unstuck.keeper.journal import Contents
from unstuck.process.child import Child
from unstuck.session.session import Session
from unstuck.settings import Settings
from unstuck.store.agent_list import StoredAgent
from unstuck.store.privacy import Withholding
from unstuck.terminal.emulator import SavedScreen

_STATE_LOST = "Some of its state was lost when the server was replaced"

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

    def entry(self, life: Life) -> StoredAgent:
        conversation = self.launcher.conversation.id
        return self.records.entry_for(self.session, conversation, mid_turn=life.mid_turn)

    def save(self, life: Life) -> AgentState:
        return AgentState(
            entry=self.entry(life),
            settings=self.session.context.settings,
            session=self.session.save(),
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
            self.session.restore_screen(load(journal.values["screen"], SavedScreen), text)
            pty.put_back(journal.output[used:])
            try:
                state = state_from(journal.values)
            except ValueError as error:
                log.warning("%s", error)
                lost = True
        life = self._from_state(state) if state else self._from_files(lost=lost)
        if journal is None or journal.missed_output:
            self.session.note_missed_output()
        return life

    def _from_state(self, state: AgentState) -> Life:
        self._from_entry(state.entry, state.settings, state.records)
        self.launcher.conversation.restore(state.entry.conversation, state.conversation)
        self.launcher.resumed = state.conversation.resumed
        self.launcher.hooks.conversation = state.session.heard_conversation
        self.alerting.restore(state.alert)
        self.session.restore(state.session)
        self.foreground.restore(state.inner_cli)
        return state.life

    def _from_files(self, *, lost: bool) -> Life:
        """Another version's journal is no loss, since that server kept the files up to date."""
        session, launch = self.session, self.launcher.launch
        turns = self.services.turns.since(epoch_now() - session.clock.now)
        session.start_afresh(turns.get(launch.run, ()))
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
        return Life(mid_turn=entry.mid_turn)

    def _from_entry(self, entry: StoredAgent, settings: Settings, records: SavedRecords) -> None:
        self.records.restore(entry.config, records)
        self.rules.add_request(entry.config)
        self.session.restore_controls(
            entry.mode,
            entry.until,
            settings,
            entry.queue,
            was_automatic=entry.was_automatic,
            restart_repeats=entry.restart_repeats,
            had_cli=entry.had_cli,
        )
