"""Tells the checkpoints when a turn may start, when one runs, and when a call is held."""

from __future__ import annotations

from unstuck.approve.approver import Approver
from unstuck.core.context import Context
from unstuck.detect.detector import Detector
from unstuck.shapes import WORKING


class CheckpointTriggers:
    def __init__(self, context: Context, detector: Detector, approver: Approver) -> None:
        self._context, self._detector, self._approver = context, detector, approver
        self._counted_run: object = None
        self._whole_runs = 0
        detector.turns.log.continue_from(
            context.checkpoints.earlier_turns, context.checkpoints.earlier_turns
        )

    def update(self) -> None:
        detector, checkpoints = self._detector, self._context.checkpoints
        log = detector.turns.log
        checkpoints.note_turn(log.turns[-1].number if detector.turns.open else None)
        showed_nothing = not (
            log.turns or detector.run.has_shown_box or self._context.identity.is_shell
        )
        if detector.exited and showed_nothing and self._counted_run is not detector.run:
            self._counted_run = detector.run
            self._whole_runs += 1
            checkpoints.note_whole_run(number := checkpoints.earlier_turns + self._whole_runs)
            log.continue_from(number, number)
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

    def _is_held(self) -> bool:
        return self._approver.is_guarded(self._detector.asking)
