"""Decides when one agent's checkpoints fall due, and has them made one at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from attrs import evolve

from unstuck.agents.checkpoints.aftermath import Aftermaths
from unstuck.agents.checkpoints.project import CheckpointProject
from unstuck.agents.checkpoints.troubles import ELSEWHERE, LATE_FOR_CALL
from unstuck.agents.checkpoints.writer import CheckpointWriter
from unstuck.agents.job_queue import JobQueue
from unstuck.agents.services import Services
from unstuck.agents.starting.launch import Launch
from unstuck.core.checkpoints import WAIT_MS, Checkpoints, are_wanted
from unstuck.core.context import Context
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.process.clock import epoch_now
from unstuck.project.authors import CallTime, note_call
from unstuck.project.provenance import Custody
from unstuck.project.recording import Recorder, open_turns
from unstuck.project.vault import MEGABYTE, Bounds
from unstuck.settings import Settings
from unstuck.shapes.turns import Turn, TurnSummary
from unstuck.store.checkpoints import Ledger, task_changes

PREPARED_FOR_MS = 60_000
"""After this long, what has changed since a checkpoint is more likely a person's work."""
SAME_MOMENT_MS = 3000
"""A checkpoint from this near a turn's end may start the next one."""
CATCH_UP_MS = 500
"""A server that takes an agent over needs about this long to read what it has missed."""


def bounds_of(settings: Settings) -> Bounds:
    return Bounds(
        settings.checkpoint_file_mb * MEGABYTE,
        settings.checkpoint_store_mb * MEGABYTE,
    )


class Checkpointer(Checkpoints):
    def __init__(
        self,
        name: str,
        launch: Launch,
        services: Services,
        context: Callable[[], Context],
        changed: Callable[[], None],
    ) -> None:
        store, resumes = services.checkpoints, launch.earlier_run
        earlier = store.of_run(resumes) if resumes else store.get(launch.run)
        runs = tuple(dict.fromkeys((*(earlier.runs if earlier else ()), launch.run)))
        root = earlier.root if earlier else str(launch.worktree.root)
        self._blank = Ledger(name, root, runs, services.identity)
        self._launch, self._services = launch, services
        self._context, self._changed = context, changed
        self._jobs = JobQueue(services)
        self._project = CheckpointProject(launch, earlier.root if earlier else None)
        is_takeover = earlier is not None and launch.run in earlier.runs
        taken_over = open_turns(earlier) if earlier and is_takeover else []
        self._is_prepared_already = bool(earlier and is_takeover and earlier.ready)
        self._aftermaths = Aftermaths()
        recording = (taken_over[-1].task, taken_over[-1].turn) if taken_over else None
        self._writer = CheckpointWriter(
            name, self, self._project, self._aftermaths, recording, changed
        )
        self._ends_due = 0
        # A turn that was taken over may have ended meanwhile.
        self.judging = bool(taken_over)
        self._turn = taken_over[-1].turn if taken_over else None
        """The turn that is being recorded."""
        self._taken_over_at = epoch_now() if taken_over else 0
        self._to_end: int | None = None
        """The turn that has ended, until its last checkpoint is begun."""
        self._calls: list[CallTime] | None = None
        """The running turn's. None if this server did not see it begin."""
        self._calls_of_ended: list[CallTime] = []
        self._calls_of_run: list[CallTime] = []
        self._asked_at = 0
        self._is_awaited = False
        """The message that starts the turn was meant to wait for its checkpoint."""
        self._starts_at: int | None = None
        """When the turn that was prepared for may have begun."""
        self._preparing: object = None
        """The latest request for a turn's first checkpoint, while that has not begun."""
        self._waited_for: set[object] = set()
        self._held: str | None = None
        self._saving_held = 0
        self._save_is_queued = False
        if resumes and (last := services.turns.last_of(resumes)):
            self._count(last.number, last.task)
        if earlier:
            for span in earlier.turns[-1:]:
                self._count(span.turn, span.task)
            self.note_ledger(evolve(earlier, runs=runs))
        if earlier and not self._project.why_none and not is_takeover:
            self._jobs.add(partial(self._writer.end, late=True))
            self._judge_later()

    @property
    def recorder(self) -> Recorder:
        folder = self._services.checkpoints.folder.parent
        settings = self._context().settings
        blank = evolve(self._blank, days=settings.checkpoint_days)
        env, cwd = self._launch.env, self._launch.cwd
        return Recorder(folder, blank, env, bounds_of(settings), cwd, self._calls_of_ended)

    @property
    def custody(self) -> Custody | None:
        """For the guard, while a turn is being recorded. `settle` waits for that turn's entry."""
        return None if self._turn is None else Custody(self.recorder, self._calls_of_run)

    def prepare(self, within_ms: int) -> None:
        if not self._is_on():
            return
        if self._turn is None:
            self._follow_cli()
        self._is_awaited = within_ms > 0
        self._asked_at = epoch_now()
        self._starts_at = self._asked_at + within_ms
        if self._preparing is None:
            self._preparing = object()
            self._jobs.add(partial(self._prepare, self._preparing))
        self._waited_for.add(self._preparing)
        self.pending = True
        asyncio.get_running_loop().call_later(WAIT_MS / 1000, self._stop_waiting, self._preparing)

    def note_turn(self, turn: Turn) -> None:
        self._count(turn.number, turn.task)
        self._end_turn()
        if turn.ended_at is None:
            self._begin_turn()

    def hear(self, event: HookEvent) -> None:
        call = event.call if event.kind is HookKind.CALL else None
        if call and self._turn is not None and call.worktree != str(self._project.worktree.root):
            self._follow_cli_in_turn(midway=False)
            if call.worktree != str(self._project.worktree.root):
                self._writer.add_trouble(f"{ELSEWHERE} {call.worktree}")
        note_call(self._calls_of_run, event, epoch_now())
        if self._calls is not None:
            note_call(self._calls, event, epoch_now())

    def note_wanted(self, latest: Turn | None) -> None:
        open_turn = latest.number if latest and latest.ended_at is None else None
        if latest:
            self._count(latest.number, latest.task)
        if self._turn != open_turn:
            # The last server did not get as far as this turn's end.
            self._end_turn()
        self.judging = self._ends_due > 0
        if latest is None and self._is_prepared_already:
            # The whole run of a script is one turn, which began under the last server.
            self._writer.is_prepared, self._starts_at = True, epoch_now()
        elif self._is_on():
            # The first checkpoint of a project is the slow one.
            self.prepare(0)
            self._jobs.add(partial(self._writer.in_child, Recorder.sweep))
        self._is_prepared_already = False
        if open_turn and self._turn is None:
            self._begin_turn(midway=True)

    def note_whole_run(self) -> None:
        self._asked_at = epoch_now()
        self._count(self.latest_turn + 1, self.latest_task + 1)
        self._begin_turn()
        self._end_turn()

    def note_held(self, prompt_id: str) -> None:
        if self._turn is not None and prompt_id != self._held:
            self._held = prompt_id
            self._ask_to_save_for_call()

    def note_key_at_held(self) -> None:
        if self._turn is not None:
            if self._saving_held:
                self._writer.add_trouble(LATE_FOR_CALL)
            self._jobs.add(partial(self._writer.record, Recorder.note_approval))

    async def before_approval(self) -> None:
        """The files may have changed while the call was held, so they are saved again."""
        if self._turn is not None:
            self._ask_to_save_for_call()
            await self.settle(WAIT_MS / 1000)
            self.note_key_at_held()

    async def settle(self, seconds: float) -> None:
        """Wait for what has been asked for so far, but no longer than this."""
        await self._jobs.settle(seconds)

    def note_ledger(self, ledger: Ledger) -> None:
        ended = any(span.turn == self.latest_turn and span.after for span in ledger.turns)
        self.summary = None
        if ended and (last := task_changes(ledger, self.latest_task)):
            figures = last.files, last.added, last.removed, last.undone
            self.summary = TurnSummary(self.latest_task, self.latest_turn, *figures, last.deleted)
        self._aftermaths.ledger = ledger
        self._word_aftermaths()

    def _count(self, turn: int, task: int) -> None:
        if turn > self.latest_turn:
            self.latest_turn, self.latest_task, self.summary = turn, task, None

    def _begin_turn(self, *, midway: bool = False) -> None:
        if not self._is_on():
            return
        # With no rest between two turns, one checkpoint ends the first and starts the next.
        follows, self._to_end = self._to_end is not None, None
        if self._follow_cli():
            self.prepare(0)
        elif self._starts_at is None or self._asked_at < epoch_now() - PREPARED_FOR_MS:
            self.prepare(0 if follows else -self._context().settings.hysteresis_ms)
        turn = self.latest_turn, self.latest_task, self._starts_at or 0
        self._jobs.add(partial(self._begin, *turn, follows=follows, midway=midway))
        self._turn, self._starts_at = self.latest_turn, None
        self._calls = None if midway else []

    def _end_turn(self) -> None:
        if self._turn is None:
            return
        self._follow_cli_in_turn(midway=True)
        self._calls_of_ended, self._calls = self._calls or [], None
        if self._asked_at < epoch_now() - SAME_MOMENT_MS:
            self._starts_at = None
        if epoch_now() < self._taken_over_at + CATCH_UP_MS + self._context().settings.hysteresis_ms:
            # The turn may have ended while no server ran.
            self._jobs.add(partial(self._writer.end, late=True))
        else:
            self._to_end = self._turn
            self._jobs.add(partial(self._end_unless_followed, self._turn))
        self._turn = None
        self._judge_later()

    def _judge_later(self) -> None:
        async def judged() -> None:
            # A turn that follows at once closes this one as it begins, which was asked for since.
            self._jobs.add(known)

        async def known() -> None:
            self._ends_due -= 1
            self.judging = self._ends_due > 0
            self._word_aftermaths()
            self._changed()

        self._ends_due += 1
        self.judging = True
        self._jobs.add(judged)

    def _word_aftermaths(self) -> None:
        self.aftermaths = self._aftermaths.by_task(
            self._turn - 1 if self._turn else self.latest_turn
        )

    def _is_on(self) -> bool:
        context = self._context()
        wanted = are_wanted(context.chosen_mode, context.settings, context.profile)
        if wanted:
            self._project.look_again()
        if self._project.why_none:
            self.notice = self._project.why_none if wanted else None
        return wanted and not self._project.why_none

    def _follow_cli(self) -> bool:
        """Whether the project has changed. What was entered for the old one is then dropped."""

        async def move() -> None:
            self._blank = evolve(self._blank, root=str(self._project.worktree.root))

        if has_moved := self._project.follow_cli(self._context()):
            self._jobs.add(move)
            self._preparing = None
        return has_moved

    def _follow_cli_in_turn(self, *, midway: bool) -> None:
        """`midway` says that the turn may have changed files there already."""
        if self._turn == self.latest_turn and self._follow_cli():
            self.prepare(0)
            self._begin_turn(midway=midway)

    async def _prepare(self, request: object) -> None:
        self._preparing = None
        await self._writer.prepare()
        self._stop_waiting(request)

    async def _begin(
        self, number: int, task: int, started_at: int, *, follows: bool, midway: bool
    ) -> None:
        await self._writer.begin(
            number, task, started_at, follows=follows, midway=midway, is_awaited=self._is_awaited
        )

    def _ask_to_save_for_call(self) -> None:
        """A save that has not begun serves every call before it, so none pile up."""
        if not self._save_is_queued:
            self._save_is_queued = True
            self._saving_held += 1
            self._jobs.add(self._save_for_call)

    async def _save_for_call(self) -> None:
        self._save_is_queued = False
        await self._writer.record(Recorder.prepare)
        self._saving_held -= 1

    async def _end_unless_followed(self, number: int) -> None:
        if self._to_end == number:
            self._to_end = None
            await self._writer.end()

    def _stop_waiting(self, request: object) -> None:
        if request in self._waited_for:
            self._waited_for.remove(request)
            self.pending = bool(self._waited_for)
            self._changed()
