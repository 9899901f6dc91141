"""What a server gives each of its agents."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from unstuck.agents.driver import Inbox
from unstuck.agents.stored.takeover import unused_numbers
from unstuck.core.hooks import HookEvent
from unstuck.errors import FileError
from unstuck.external.alerts import Alerts
from unstuck.external.metrics import Meters
from unstuck.keeper.link import KeeperLink
from unstuck.process.awake import KeepAwake
from unstuck.process.clock import epoch_now
from unstuck.process.identity import identity_of
from unstuck.session.parts import SharedState
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot, Transition
from unstuck.store.agent_list import AgentListStore
from unstuck.store.audit import AuditLog
from unstuck.store.checkpoints import CheckpointStore
from unstuck.store.learned import LearnedStore
from unstuck.store.quotas import QuotaStore
from unstuck.store.seen import SeenMark, SeenMarks
from unstuck.store.timeline import Timeline
from unstuck.store.turns import TurnFile
from unstuck.store.worktrees import WorktreeStore

log = logging.getLogger(__name__)


class Listener(Protocol):
    """Receives the agents' events, to pass them on to clients."""

    def state_changed(self, snapshot: Snapshot, transition: Transition | None) -> None: ...

    def acted(self, action: Action) -> None: ...

    def wrote(self, agent_id: str, text: str) -> None: ...

    def is_watched(self, agent_id: str) -> bool: ...

    def hook_heard(self, agent_id: str, event: HookEvent) -> None: ...

    def repaint(self, agent_id: str) -> None: ...

    def removed(self, agent_id: str) -> None: ...


class Services:
    def __init__(self, state_folder: Path, listener: Listener, keeper: KeeperLink | None) -> None:
        self.keeper = keeper
        self.listener = listener
        self.audit = AuditLog(state_folder)
        self.timeline = Timeline(state_folder)
        self._seen = SeenMarks(state_folder)
        self.turns = TurnFile(state_folder)
        self.learned = LearnedStore(state_folder)
        self.agent_list = AgentListStore(state_folder)
        self.checkpoints = CheckpointStore(state_folder)
        self.worktrees = WorktreeStore(state_folder)
        self.quotas = QuotaStore(state_folder)
        self.metrics = Meters()
        self.alerts = Alerts(partial(keeper.put, "alerts")) if keeper else Alerts()
        self.awake = KeepAwake()
        self.inbox = Inbox()
        self.shared = SharedState(unused_numbers(keeper, "prompts", block=100))
        self.identity = identity_of(keeper.pid if keeper else os.getpid())
        """Of the process with which the agents would end."""
        self.paused = bool(keeper and keeper.notes["paused"])
        self.closing = False
        self._tasks: set[asyncio.Task[None]] = set()

    def note_seen(self, run: str) -> None:
        """What the agent has needed so far leaves the report."""
        with suppress(FileError):
            self._seen.append(SeenMark(run, epoch_now()))

    def in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def cancel_background(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("a background task failed", exc_info=task.exception())
