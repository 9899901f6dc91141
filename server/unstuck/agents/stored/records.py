"""Keeps one agent's entries in the audit log, timeline, turns and agent list up to date."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from attrs import evolve

from unstuck.agents.services import Services
from unstuck.agents.starting.launch import Launch
from unstuck.agents.stored.state import Listing, SavedRecords
from unstuck.core.findings import named_in, sentence
from unstuck.core.queue import survives_storing
from unstuck.core.spending import tokens_of
from unstuck.errors import FileError
from unstuck.parsing.convert import Json
from unstuck.process.clock import epoch_now
from unstuck.profiles.invocations import parse_invocation
from unstuck.session.session import Session
from unstuck.settings import ADDING_UP
from unstuck.shapes import Attention, Coverage, State
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot
from unstuck.shapes.turns import QueuedTask, Turn
from unstuck.store.agent_list import StoredAgent
from unstuck.store.environments import fingerprints
from unstuck.store.privacy import Withholding
from unstuck.store.secrets import config_without_secrets
from unstuck.store.timeline import TimelineEntry

RETRY_S = 1
_HAD_ENDED = "The agent had ended with tasks left"

log = logging.getLogger(__name__)


def attention_reason(snapshot: Snapshot) -> str | None:
    if prompt := snapshot.prompt:
        # After `Password:`, masking would take the reason for the secret.
        asked = (prompt.text if prompt.needs_text else prompt.summary).rstrip(": ")
        return f"{asked} ({prompt.hold})" if prompt.hold else asked
    return snapshot.answer if snapshot.attention is Attention.DONE else snapshot.health.reason


def _stored_reason(snapshot: Snapshot) -> str | None:
    """A finding with no turn is stored only here. Quotes are not, since they are messages."""
    reason = attention_reason(snapshot)
    if snapshot.prompt and not snapshot.prompt.hold:
        # The report says as much only of a prompt that is held.
        reason = f"It asks: {reason}"
    named = named_in(reason, snapshot.findings)
    told = [it for it in snapshot.findings if it is named or (it.needs_you and it.task is None)]
    parts = (None if named else reason, *(sentence(evolve(it, quote=None)) for it in told))
    return ". ".join(filter(None, parts)) or None


class AgentRecords:
    """A file that can't be written is logged once, and stops no agent."""

    def __init__(self, run: str, launch: Launch, services: Services) -> None:
        self._run, self._services = run, services
        self.note_launch(launch)
        self.mid_turn = False
        """Whether a turn was open while the program last ran. Ending the program ends the turn."""
        self._config: Json = {}
        self._withheld: tuple[str, ...] = ()
        self.add_config(launch.request.config or {})
        self._withholding = Withholding(messages=not launch.settings.store_messages)
        self._moment: tuple[State, bool, str | None, Coverage] | None = None
        self._listing = Listing.LISTED
        self._entry: StoredAgent | None = None
        self._stored: StoredAgent | None = None
        self._retry: asyncio.TimerHandle | None = None
        self._failure_logged = False
        self._turn: Turn | None = None

    @property
    def config(self) -> Json:
        """The settings that requests have given this agent."""
        return self._config

    def note_launch(self, launch: Launch) -> None:
        self._launch, self._env = launch, dict(launch.request.env or {})
        self._fingerprints = fingerprints(launch.env, salt=self._run)

    def add_config(self, changes: Json) -> None:
        """As in `Settings.overlaid`, patterns add up."""
        config = self._config = dict(self._config)
        for name, value in changes.items():
            config[name] = [*config.get(name, ()), *value] if name in ADDING_UP else value
        self._withheld = tuple(sorted(config.keys() - config_without_secrets(config).keys()))

    def note(self, snapshot: Snapshot, *, in_turn: bool) -> None:
        state = snapshot.activity.state
        if in_turn and state in (State.WAITING, State.IDLE) and not snapshot.prompt:
            # The state trails the screen, and misses a short turn altogether.
            state = State.THINKING
        blocked = snapshot.attention not in (None, Attention.DONE) and state is not State.EXITED
        held = snapshot.prompt.id if blocked and snapshot.prompt and snapshot.prompt.hold else None
        coverage = snapshot.approval.coverage
        kinds = " ".join(each.kind for each in snapshot.findings if each.needs_you)
        check = snapshot.check.status if snapshot.check and not self._turn else None
        if (present := (state, blocked, held or kinds or check, coverage)) == self._moment:
            return
        first, self._moment = self._moment is None, present
        moment = TimelineEntry(
            run=self._run,
            agent_id=snapshot.agent_id,
            name=snapshot.name,
            cwd=snapshot.cwd,
            timestamp=epoch_now(),
            state=state,
            blocked=blocked,
            reason=_stored_reason(snapshot) if blocked or state is State.EXITED else None,
            held=held,
            coverage=coverage,
            first=first,
            earlier_run=self._launch.earlier_run,
            check=check,
        )
        self._try(lambda: self._services.timeline.append(moment, self._withholding))

    def note_action(self, action: Action, answer: str | None) -> None:
        """Raises FileError, since no automatic key may go unlogged."""
        if answer:
            self._withholding = self._withholding.after(action.subject, answer)
        self._services.audit.add(action, answer, self._withholding)

    def note_turn(self, turn: Turn) -> None:
        if self._turn and _has_barely_grown(self._turn, turn):
            return
        self._turn = turn
        self._try(
            partial(self._services.turns.add, self._run, turn, self._withholding, epoch_now())
        )

    def entry_for(self, session: Session, conversation: str | None) -> StoredAgent:
        launch, context = self._launch, session.context
        return StoredAgent(
            name=context.identity.name,
            command=launch.request.command,
            cwd=launch.cwd,
            env=self._env,
            cli_type=launch.profile.name,
            mode=context.chosen_mode,
            until=context.until,
            config=self._config,
            origin=launch.request.origin,
            cols=launch.cols,
            rows=launch.rows,
            conversation=conversation,
            mid_turn=self.mid_turn,
            paused=context.paused,
            server=self._services.identity,
            restart_repeats=context.identity.restart_repeats,
            fingerprints=self._fingerprints,
            withheld=self._withheld,
            was_automatic=session.was_automatic,
            queue=session.queue,
            kitty_keyboard=bool(launch.request.kitty_keyboard),
            salt=self._run,
            had_cli=session.had_cli,
            check=session.check,
            spending=session.spending,
            handover=session.handover,
        )

    def store(self, entry: StoredAgent, *, running: bool, with_messages: bool) -> None:
        """An agent that runs is listed, so a restart lists it again."""
        before = (self._entry, self._listing, self._withholding)
        self._entry, self._listing = entry, Listing.LISTED if running else self._listing
        self._withholding = evolve(self._withholding, messages=not with_messages)
        if before != (self._entry, self._listing, self._withholding):
            self._save()

    def leave(self, *, would_run_again: bool = False) -> None:
        """The agent has ended for good. Only tasks that are left keep it resumable."""
        if self._listing is Listing.LISTED:
            self._listing = Listing.RAN_ONCE if would_run_again else Listing.LEFT
            self._save()

    def stored_tasks(self) -> list[QueuedTask]:
        entry = self._services.agent_list.get(self._run)
        return (
            [it for it in entry.queue.tasks if survives_storing(it)]
            if entry and entry.queue
            else []
        )

    def delete(self) -> None:
        self._listing = Listing.DELETED
        self._save()

    def save(self) -> SavedRecords:
        return SavedRecords(self._listing, self._withholding, self._moment)

    def restore(self, entry: StoredAgent, saved: SavedRecords) -> None:
        self._config, self.mid_turn = {}, entry.mid_turn
        self.add_config(entry.config)
        self._listing, self._withholding, self._moment = (
            saved.listing,
            saved.withholding,
            saved.moment,
        )

    def flush(self) -> None:
        """Try again at once what could not be written."""
        if self._retry:
            self._save()

    def _wanted(self) -> StoredAgent | None:
        entry = self._entry
        if entry is None or self._listing is Listing.DELETED:
            return None
        queue = entry.queue if entry.queue and entry.queue.tasks else None
        entry = evolve(entry, queue=queue)
        if self._listing is not Listing.LISTED:
            if queue is None:
                return None
            repeats = entry.restart_repeats or self._listing is Listing.RAN_ONCE
            entry = evolve(
                entry, queue=queue.stopped_by(_HAD_ENDED), mid_turn=False, restart_repeats=repeats
            )
        if self._withholding.messages:
            # A resume never sends the opening prompt.
            invocation = parse_invocation(self._launch.profile, entry.command)
            entry = evolve(entry, command=tuple(invocation.fresh(None))) if invocation else entry
        return entry

    def _write(self, entry: StoredAgent | None) -> None:
        if entry:
            self._services.agent_list.put(self._run, entry, self._withholding)
        else:
            self._services.agent_list.remove(self._run)

    def _save(self) -> None:
        wanted = self._wanted()
        if self._retry:
            self._retry.cancel()
        if self._try(partial(self._write, wanted)):
            self._stored, self._retry = wanted, None
            return
        if _controls(wanted) != _controls(self._stored):
            self._services.agent_list.mark_outdated(self._run)
        self._retry = asyncio.get_running_loop().call_later(RETRY_S, self._save)

    def _try(self, write: Callable[[], None]) -> bool:
        try:
            write()
        except FileError as error:
            if not self._failure_logged:
                log.warning("%s", error)
            self._failure_logged = True
            return False
        return True


def _has_barely_grown(stored: Turn, turn: Turn) -> bool:
    """A long turn would be stored again for each of its requests, and crowd others out."""
    is_same = turn.ended_at is None and evolve(turn, usage=stored.usage) == stored
    return is_same and (tokens_of(turn.usage) or 0) < 1.02 * (tokens_of(stored.usage) or 0)


def _controls(entry: StoredAgent | None) -> object:
    """What decides how far automation may go."""
    return entry and (entry.mode, entry.until, entry.paused, entry.config, entry.queue)
