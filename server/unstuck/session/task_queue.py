"""Sends queued tasks, each once the turn before it has really ended.

A task leaves the queue when the agent has taken it. If typing began and that was not seen, the task
stays and the queue stops: sending it again could do it twice, and dropping it could lose it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from attrs import evolve, frozen

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.findings import headline, stops_queue
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.core.pace import START_UP_MS
from unstuck.core.queue import PassingCause, QueueState, survives_storing
from unstuck.core.routines import Routine, Wait
from unstuck.core.saved import SavedSending
from unstuck.detect.detector import Detector
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import ActionRequest, Keyboard
from unstuck.keys.message_text import pasteable
from unstuck.keys.messenger import Messenger
from unstuck.recover.recovery import Recovery
from unstuck.session.verifier import Verifier
from unstuck.shapes import Actor, FindingKind, Outcome, State
from unstuck.shapes.turns import Finding, QueuedTask, QueueStatus, Turn

PREVIEW_CHARACTERS = 200
_FINISHED = (Outcome.DONE, Outcome.REFUSED)
"""A refused task has left no work half done."""
_PASSING = (FindingKind.CAP, FindingKind.CHECK)
"""A cap can be raised, and a red check can turn green."""


@frozen
class _Obstacle:
    reason: str
    patience_ms: float = math.inf
    """When a person is told of it. Never, if it passes by itself or is reported anyway."""


class TaskQueue:
    def __init__(
        self,
        context: Context,
        detector: Detector,
        keyboard: Keyboard,
        messenger: Messenger,
        recovery: Recovery,
        verifier: Verifier,
        gives_up_on_prompt: Callable[[], bool],
    ) -> None:
        self._context, self._clock, self._detector = context, context.clock, detector
        self._keyboard, self._messenger, self._recovery = keyboard, messenger, recovery
        self._verifier, self._gives_up_on_prompt = verifier, gives_up_on_prompt
        self.state = QueueState()
        self.typing = False
        self._escalations = 0
        self.subagents: set[str] = set()
        self._obstacle: _Obstacle | None = None
        self._since = 0.0
        self._overdue = False
        self._unstored: tuple[object, tuple[int, ...]] = (None, ())
        detector.turns.log.listen(self._follow_turn)
        detector.findings.listen(self._stop_for)
        verifier.on_mended = partial(self.go_on_after, FindingKind.CHECK)

    @property
    def status(self) -> QueueStatus | None:
        tasks, stopped = self.state.tasks, self._stopped
        if not tasks:
            return None
        reason = stopped or (self._obstacle.reason if self._obstacle else None)
        preview = tasks[0].text[:PREVIEW_CHARACTERS]
        unstored = self._unstored_ids()
        needs_person = bool(stopped) or self._overdue
        return QueueStatus(len(tasks), preview, reason, needs_person, self.state.last_id, unstored)

    def add(self, text: str, verify: str | None) -> None:
        text, tasks = pasteable(text, "text"), self.state.tasks
        limits.require_within("queued tasks", len(tasks) + 1, limits.QUEUED_TASKS)
        characters = len(text) + sum(len(each.text) for each in tasks)
        limits.require_within("characters in the queue", characters, limits.QUEUE_CHARACTERS)
        if not tasks:
            self._accept_last_turn()
        task = QueuedTask(self.state.last_id + 1, text, verify, self._context.routines.device)
        self.state = evolve(self.state, tasks=(*tasks, task), last_id=task.id)
        if not tasks:
            self._stop_for_findings()

    def carry(self, text: str, task: int) -> None:
        """Put first the task that a handover has cut off, in place of an earlier copy."""
        state, check = self.state, self._verifier.state
        line = check.line if check.next_line is None else check.next_line
        first = QueuedTask(state.last_id + 1, text, line, continues=task)
        others = (each for each in state.tasks if each.continues != task)
        self.state = evolve(state, tasks=(first, *others), last_id=first.id, carrying=True)

    def remove(self, task_id: int | None) -> None:
        """None removes all. A task that is being typed can't be taken back, and stays."""
        tasks = self.state.tasks
        typed = tasks[:1] if self.typing else ()
        if task_id is not None and all(each.id != task_id for each in tasks[len(typed) :]):
            raise UnstuckError(Code.INVALID_PARAMS, f"No task that waits has the id {task_id}")
        left = tuple(each for each in tasks if each in typed or task_id not in (None, each.id))
        self.state = self.state.with_tasks(left)

    def go_on(self) -> None:
        self._accept_last_turn()
        if self._overdue:
            self.subagents.clear()
        self.state, self._since = self.state.going_on(), self._clock.now

    def go_on_after(self, kind: FindingKind, task: int | None = None) -> None:
        """That finding no longer holds. If it stopped the queue, only a later one still does."""
        cause = self.state.stopped_for
        if cause and cause.kind is kind and (task is None or cause.task in (None, task)):
            self.state = self.state.going_on()
            for finding in self._detector.findings.current:
                if (finding.task or 0) >= (cause.task or 0):
                    self._stop_for(finding)

    def restore(self, stored: QueueState) -> None:
        self.state = stored

    def take_over(self, saved: SavedSending) -> None:
        if saved.task:
            self.state = self.state.in_doubt("the server was replaced")
        self.state, self.subagents = evolve(self.state, sending=False), set(saved.subagents)

    def heard(self, event: HookEvent) -> None:
        """A subagent may work on while the screen is at rest."""
        if event.subagent and self._detector.calls.is_own(event):
            self._since = self._clock.now
            if event.kind is HookKind.SUBAGENT_ENDED:
                self.subagents.discard(event.subagent)
            elif event.kind is HookKind.CALL:
                self.subagents.add(event.subagent)

    def note_restart(self) -> None:
        self.subagents.clear()

    def update(self) -> None:
        self._follow_escalations()
        self._overdue = False
        if not self.state.tasks:
            self._obstacle, self._since = None, self._clock.now
            return
        if self.state.sending:
            return
        obstacle = self._find_obstacle()
        if not obstacle and self._context.routines.any_running:
            obstacle = _Obstacle("Something else is being typed")
        if obstacle != self._obstacle:
            self._obstacle, self._since = obstacle, self._clock.now
        since = max(self._since, self._detector.typed_at)
        if obstacle:
            patience = obstacle.patience_ms
            self._overdue = patience < math.inf and self._clock.reached(since + patience)
        elif self._clock.reached(since + self._context.settings.hysteresis_ms):
            self.state = evolve(self.state, sending=True)
            with self._context.routines.asked_by(self.state.tasks[0].device):
                self._context.routines.start(self._send(self.state.tasks[0]))

    @property
    def _stopped(self) -> str | None:
        return None if self.state.carrying else self.state.stopped

    def _unstored_ids(self) -> tuple[int, ...]:
        """Worked out only when the tasks or the setting change, since each advance asks."""
        inputs = tasks, stores = self.state.tasks, self._context.settings.store_messages
        if inputs != self._unstored[0]:
            ids = (it.id for it in tasks if not (stores and survives_storing(it)))
            self._unstored = (inputs, tuple(ids))
        return self._unstored[1]

    def _accept_last_turn(self) -> None:
        """A person has chosen to go on, however the last turn ended."""
        self.state = evolve(self.state, after_unfinished=self._detector.turns.open)

    def _follow_turn(self, turn: Turn) -> None:
        self.state = evolve(self.state, after_unfinished=turn.outcome not in _FINISHED)
        self._stop_for_findings()

    def _stop_for_findings(self) -> None:
        for finding in self._detector.findings.of_latest_task:
            self._stop_for(finding)

    def _stop_for(self, finding: Finding) -> None:
        """Until its turn ends, what was found may yet pass by itself."""
        running = self._detector.turns.open and finding in self._detector.findings.of_latest_task
        if stops_queue(finding) and not running:
            cause = PassingCause(finding.kind, finding.task) if finding.kind in _PASSING else None
            self.state = self.state.stopped_by(headline(finding), cause)

    def _follow_escalations(self) -> None:
        detector, (count, reason) = self._detector, self._keyboard.escalation
        # A start goes on once a person has helped it. So does a prompt that will be denied, and
        # a silent command, which is stopped at its limit. A cap stops the queue by itself.
        passes = not detector.run.has_shown_box or self._gives_up_on_prompt()
        passes |= detector.headway.awaits_tool_limit or bool(self._context.cap)
        lasts = detector.exited or detector.run.continue_error or detector.incident
        if count != self._escalations and (lasts or not passes):
            self.state = self.state.stopped_by(reason)
        self._escalations = count

    def _find_obstacle(self) -> _Obstacle | None:
        detector, settings = self._detector, self._context.settings
        state, carrying = detector.activity.state, self.state.carrying
        if self._stopped:
            return _Obstacle(self._stopped)
        if self._context.cap:
            return _Obstacle(self._context.cap, 0)
        if detector.exited or detector.run.ending:
            quit_unasked = not (detector.run.ending or detector.run.failed)
            return _Obstacle("It has exited", 0 if quit_unasked else math.inf)
        if self._context.paused:
            return _Obstacle("Automation is paused")
        if detector.is_asking:
            return _Obstacle("It is at a prompt")
        # A conversation that comes back shows the error at which it was left.
        if State.ERROR in (state, detector.reading.state) and not carrying:
            return _Obstacle("It has an error")
        if detector.working or state not in (State.WAITING, State.IDLE, State.ERROR):
            return _Obstacle("Its turn has not ended")
        if self._messenger.draft is None or detector.reading.box_lacks_keyboard:
            return _Obstacle("No input box is ready for a task", START_UP_MS)
        if detector.turns.open:
            return _Obstacle("Its turn has not ended", START_UP_MS)
        if self._messenger.draft:
            return _Obstacle("A draft is in its input box", START_UP_MS)
        if awaited := detector.findings.awaited:
            return _Obstacle(awaited)
        if self.state.after_unfinished and not carrying:
            return _Obstacle("Its last turn did not finish", settings.stuck_after_ms)
        if self.subagents:
            return _Obstacle("A subagent has not ended", settings.tool_stall_ms)
        return None

    def _send(self, task: QueuedTask) -> Routine:
        follows_up = bool(task.continues) and task.continues == self._verifier.state.task

        def is_due() -> bool:
            return self.state.tasks[:1] == (task,) and not self._find_obstacle()

        def before_typing() -> None:
            if not is_due():
                raise UnstuckError(Code.DIALOG_IN_THE_WAY, "The task has to wait")
            due = f"Task {task.id} of the queue was due"
            reason = f"Task {task.continues} goes on" if follows_up else due
            self._keyboard.record(ActionRequest(Actor.PERSON, "send", reason, queued=True), "\r")
            self._recovery.note_person()
            if not follows_up:
                self._verifier.expect_queued(task.verify)
            self.typing = True

        # A snapshot is published meanwhile, which stores `sending`.
        yield Wait(1)
        try:
            yield from self._messenger.send(
                task.text, before_typing=before_typing, follows_up=follows_up, queued=True
            )
            if self._detector.exited:
                raise UnstuckError(Code.AGENT_EXITED, "The agent has exited")
        except UnstuckError as error:
            if self.typing:
                self.state = self.state.in_doubt(str(error))
            elif is_due():
                state = evolve(self.state, carrying=False)
                self.state = state.stopped_by(f"Task {task.id} was not sent: {error}")
        else:
            self.state, self.typing = self.state.with_tasks(self.state.tasks[1:]), False
        finally:
            if self.typing and not self._stopped:
                self.state = self.state.in_doubt("the typing was cut short")
            self.state, self.typing = evolve(self.state, sending=False), False
            self._since = self._clock.now
