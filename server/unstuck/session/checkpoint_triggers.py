"""Tells the checkpoints when a turn may start, when one begins or ends, and when a call is held."""

from __future__ import annotations

from unstuck.approve.approver import Approver
from unstuck.core.checkpoints import are_wanted
from unstuck.core.context import Context
from unstuck.detect.detector import Detector
from unstuck.shapes import WORKING


class CheckpointTriggers:
    def __init__(self, context: Context, detector: Detector, approver: Approver) -> None:
        self._context, self._detector, self._approver = context, detector, approver
        self._counted_run: object = None
        self._wanted: bool | None = None
        self._number_on()
        detector.turns.log.listen(lambda turn: context.checkpoints.note_turn(turn))

    def update(self) -> None:
        context, detector, checkpoints = self._context, self._detector, self._context.checkpoints
        log = detector.turns.log
        if self._wanted is None and detector.exited and checkpoints.latest_turn:
            # The server before this one has counted the run.
            self._counted_run = detector.run
        if (wanted := are_wanted(context.chosen_mode, context.settings)) != self._wanted:
            self._wanted = wanted
            checkpoints.note_wanted(log.turns[-1] if log.turns else None)
        showed_nothing = not (
            log.turns or detector.run.has_shown_box or self._context.identity.is_shell
        )
        if detector.exited and showed_nothing and self._counted_run is not detector.run:
            self._counted_run = detector.run
            checkpoints.note_whole_run()
            self._number_on()
        if detector.asking and self._is_held():
            checkpoints.note_held(detector.asking.id)

    def note_person(self, keys: str) -> None:
        """A person's keys are never kept waiting. The checkpoint finds out if it came too late."""
        detector, checkpoints = self._detector, self._context.checkpoints
        if detector.prompt and self._is_held():
            checkpoints.note_key_at_held()
        in_a_turn = detector.reading.state in WORKING or (detector.prompt and detector.turns.open)
        if "\r" in keys and not in_a_turn:
            checkpoints.prepare(0)

    def _number_on(self) -> None:
        checkpoints = self._context.checkpoints
        self._detector.turns.log.continue_from(checkpoints.latest_turn, checkpoints.latest_task)

    def _is_held(self) -> bool:
        return self._approver.is_guarded(self._detector.asking)
