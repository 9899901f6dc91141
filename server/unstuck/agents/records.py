"""Keeps one agent's entries in the audit log, timeline, turns and agent list up to date."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from functools import partial

from attrs import evolve

from unstuck.agents.launch import Launch, epoch_now
from unstuck.agents.services import Services
from unstuck.core.carried import Carried
from unstuck.core.queue import QueueState, is_whole
from unstuck.errors import FileError
from unstuck.parsing.convert import Json
from unstuck.profiles.invocations import parse_invocation
from unstuck.settings import ADDING_UP, Settings
from unstuck.shapes import Action, Attention, Coverage, Mode, QueuedTask, Snapshot, State, Turn
from unstuck.store.agent_list import StoredAgent
from unstuck.store.environments import fingerprints
from unstuck.store.privacy import Withholding
from unstuck.store.secrets import config_without_secrets
from unstuck.store.timeline import Moment

RETRY_S = 1
_HAD_ENDED = "The agent had ended with tasks left"

log = logging.getLogger(__name__)


def attention_reason(snapshot: Snapshot) -> str | None:
    if prompt := snapshot.prompt:
        # After `Password:`, masking would take the reason for the secret.
        asked = (prompt.text if prompt.needs_text else prompt.summary).rstrip(": ")
        return f"{asked} ({prompt.hold})" if prompt.hold else asked
    return snapshot.answer if snapshot.attention is Attention.DONE else snapshot.health.reason


class AgentRecords:
    """A file that can't be written is logged once, and stops no agent."""

    config: Carried[Json]
    _withheld: Carried[tuple[str, ...]]
    _withholding: Carried[Withholding]
    _moment: Carried[tuple[State, bool, str | None, Coverage] | None]
    _entry: Carried[StoredAgent | None]
    _has_left: Carried[bool]
    _last_turn: Carried[tuple[int, bool]]

    def __init__(self, run: str, launch: Launch, services: Services) -> None:
        self.config = {}
        self._withheld = ()
        self.add_config(launch.request.config or {})
        self._withholding = Withholding(messages=not launch.settings.store_messages)
        self._run, self._launch, self._services = run, launch, services
        self._moment = None
        self._was_automatic = launch.was_automatic
        self._entry = None
        self._has_left = False
        """It has ended for good, so its entry lasts only while it has tasks."""
        self._last_turn = (0, True)
        """The number of the last one stored, and whether it had ended."""
        self._queue: QueueState | None = None
        self._stored: StoredAgent | None = None
        self._retry: asyncio.TimerHandle | None = None
        self._fingerprints = fingerprints(launch.env, salt=run)
        self._failure_logged = False

    def add_config(self, changes: Json) -> None:
        """As in `Settings.overlaid`, patterns add up."""
        for name, value in changes.items():
            patterns = name in ADDING_UP
            self.config[name] = [*self.config.get(name, ()), *value] if patterns else value
        kept = config_without_secrets(self.config)
        self._withheld = tuple(sorted({*self._withheld, *self.config} - kept.keys()))
        self.config = kept

    def note(self, snapshot: Snapshot) -> None:
        state = snapshot.activity.state
        blocked = snapshot.attention not in (None, Attention.DONE) and state is not State.EXITED
        held = snapshot.prompt.id if blocked and snapshot.prompt and snapshot.prompt.hold else None
        coverage = snapshot.approval.coverage
        self._was_automatic |= snapshot.approval.mode is not Mode.MANUAL
        if (state, blocked, held, coverage) == self._moment:
            return
        first, self._moment = self._moment is None, (state, blocked, held, coverage)
        exit_reason = snapshot.health.reason if state is State.EXITED else None
        moment = Moment(
            run=self._run,
            agent_id=snapshot.agent_id,
            name=snapshot.name,
            cwd=snapshot.cwd,
            timestamp=epoch_now(),
            state=state,
            blocked=blocked,
            reason=attention_reason(snapshot) if blocked else exit_reason,
            held=held,
            coverage=coverage,
            first=first,
        )
        self._try(lambda: self._services.timeline.append(moment, self._withholding))

    def note_action(self, action: Action, answer: str | None) -> None:
        """Raises FileError, since no automatic key may go unlogged."""
        if answer:
            self._withholding = self._withholding.after(action.subject, answer)
        self._services.audit.add(action, answer, self._withholding)

    def note_work(self, turns: Sequence[Turn], queue: QueueState, settings: Settings) -> None:
        """Store the turns that have begun or ended. The queue goes into the next entry."""
        self._queue, withholds = queue if queue.tasks else None, not settings.store_messages
        if withholds != self._withholding.messages:
            self._withholding = evolve(self._withholding, messages=withholds)
            self._save()
        for turn in turns:
            if (stage := (turn.number, turn.ended_at is not None)) > self._last_turn:
                self._last_turn = stage
                self._try(partial(self._services.turns.add, self._run, turn, self._withholding))

    def update_entry(
        self, snapshot: Snapshot, conversation: str | None, *, mid_turn: bool, had_cli: bool
    ) -> None:
        if self._has_left:
            # It has been restarted.
            self._entry, self._has_left = None, False
        entry = StoredAgent(
            name=snapshot.name,
            command=self._launch.request.command,
            cwd=self._launch.cwd,
            env=dict(self._launch.request.env or {}),
            cli_type=self._launch.profile.name,
            mode=snapshot.approval.mode,
            until=snapshot.approval.until,
            config=dict(self.config),
            origin=snapshot.origin,
            cols=self._launch.cols,
            rows=self._launch.rows,
            conversation=conversation,
            mid_turn=mid_turn,
            paused=snapshot.approval.paused,
            server=self._services.identity,
            restart_repeats=snapshot.restart_repeats,
            fingerprints=self._fingerprints,
            withheld=self._withheld,
            was_automatic=self._was_automatic,
            queue=self._queue,
            kitty_keyboard=bool(self._launch.request.kitty_keyboard),
            salt=self._run,
            had_cli=had_cli,
        )
        self._change_to(entry)

    def amend(self, snapshot: Snapshot) -> None:
        """After its program has ended, only what a person sets is kept up to date."""
        if self._entry:
            now = snapshot.approval
            changed = evolve(self._entry, mode=now.mode, until=now.until, paused=now.paused)
            changed = evolve(changed, queue=self._queue)
            self._change_to(evolve(changed, config=dict(self.config), withheld=self._withheld))

    def leave(self, *, would_run_again: bool = False) -> None:
        """The agent has ended for good. Only tasks that are left keep it resumable."""
        if self._entry and would_run_again:
            self._entry = evolve(self._entry, restart_repeats=True)
        self._has_left = True
        self._save()

    def stored_tasks(self) -> list[QueuedTask]:
        entry = self._services.agent_list.get(self._run)
        return (
            [it for it in entry.queue.tasks if is_whole(it.text)] if entry and entry.queue else []
        )

    def delete(self) -> None:
        self._entry = None
        self._save()

    def taken_over(self) -> None:
        """Also for a change of the server's identity."""
        if self._entry:
            self._entry = evolve(self._entry, server=self._services.identity)
            self._stored = self._services.agent_list.get(self._run)
            if self._stored != self._wanted():
                self._save()

    def flush(self) -> None:
        """Try again at once what could not be written."""
        if self._retry:
            self._save()

    def _change_to(self, entry: StoredAgent) -> None:
        if entry != self._entry:
            self._entry = entry
            self._save()

    def _wanted(self) -> StoredAgent | None:
        entry = self._entry
        if entry and self._has_left:
            queue = entry.queue and entry.queue.stopped_by(_HAD_ENDED)
            entry = evolve(entry, queue=queue, mid_turn=False) if queue else None
        if entry and self._withholding.messages:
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


def _controls(entry: StoredAgent | None) -> object:
    """What decides how far automation may go."""
    return entry and (entry.mode, entry.until, entry.paused, entry.config, entry.queue)
