"""Makes each checkpoint in a child process, and notes what went wrong or is missing."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVar

from unstuck.agents.checkpoints.aftermath import NO_FIRST, Aftermaths
from unstuck.agents.checkpoints.project import NONE_MADE, CheckpointProject
from unstuck.agents.checkpoints.troubles import FAILED, LATE, Troubles
from unstuck.errors import Code, UnstuckError
from unstuck.process.forked import in_child
from unstuck.project.arrivals import FILE_CLOCK_MS
from unstuck.project.recording import Recorded, Recorder
from unstuck.store.checkpoints import Ledger

T = TypeVar("T")

JOB_S = 600
NO_LAST = "What it changed is not known"

log = logging.getLogger(__name__)


class WriterOwner(Protocol):
    """Gives the writer its recorder, and shows its results."""

    notice: str | None

    @property
    def recorder(self) -> Recorder: ...

    def note_ledger(self, ledger: Ledger) -> None: ...


class CheckpointWriter:
    def __init__(
        self,
        name: str,
        owner: WriterOwner,
        project: CheckpointProject,
        aftermaths: Aftermaths,
        recording: tuple[int, int] | None,
        changed: Callable[[], None],
    ) -> None:
        self.is_prepared = False
        """The checkpoint that was last made for the start of a turn is there."""
        self._name, self._owner, self._changed = name, owner, changed
        self._project, self._aftermaths = project, aftermaths
        self._troubles = Troubles()
        self._recording = recording
        """The task and the turn that were entered last."""
        self._newest_ms = 0.0

    async def prepare(self) -> None:
        outcome = await self.record(Recorder.prepare)
        self.is_prepared = outcome is not None
        self._newest_ms = max(self._newest_ms, outcome.newest_ms if outcome else 0)

    async def begin(
        self,
        number: int,
        task: int,
        started_at: int,
        *,
        follows: bool,
        midway: bool,
        is_awaited: bool,
    ) -> None:
        """`is_awaited` says that the turn's message was meant to wait for its checkpoint."""
        prepared, is_late = self.is_prepared, self._newest_ms > started_at - FILE_CLOCK_MS
        self._troubles.begin_turn(is_prepared=prepared, is_midway=midway, is_late=is_late)
        notices = self._troubles.listed
        if self._project.why_none:
            return
        self._recording = task, number
        is_missing = not prepared or (is_awaited and LATE in notices)
        outcome = await self.record(
            lambda each: each.begin(number, task, notices, prepared=prepared, follows=follows)
        )
        if is_missing or not outcome:
            causes = notices if outcome else self._troubles.listed
            self._aftermaths.note_gap(task, number, ". ".join((NO_FIRST, *causes[-1:])))

    async def end(self, *, late: bool = False) -> None:
        if self._project.why_none:
            return
        if not await self.record(lambda recorder: recorder.end(late=late)) and self._recording:
            self._aftermaths.note_gap(*self._recording, f"{NO_LAST}. {self._troubles.listed[-1]}")

    async def record(self, work: Callable[[Recorder], Recorded]) -> Recorded | None:
        try:
            outcome = await self.in_child(work)
        except UnstuckError as error:
            if error.code is Code.LIMIT_PASSED:
                self._project.why_none = self._owner.notice = f"{NONE_MADE} {error}"
                return None
            log.warning("%s: no checkpoint: %s", self._name, error)
            self.add_trouble(f"{FAILED}. {error}")
            return None
        if outcome.newest_ms:
            self._troubles.left_out = outcome.left_out
        self._owner.note_ledger(outcome.ledger)
        self.add_trouble(None)
        return outcome

    async def in_child(self, work: Callable[[Recorder], T]) -> T:
        return await in_child(partial(work, self._owner.recorder), JOB_S, must_finish=False)

    def add_trouble(self, trouble: str | None) -> None:
        if trouble:
            self._troubles.add(trouble)
        self._owner.notice = self._troubles.notice
        asyncio.get_running_loop().call_soon(self._changed)
