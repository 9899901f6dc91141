"""Tells the checkpoints of turns and held calls, and makes findings of what they then show."""

from __future__ import annotations

from collections.abc import Mapping

from unstuck.approve.approver import Approver
from unstuck.core.checkpoints import Aftermath, are_wanted
from unstuck.core.context import Context
from unstuck.detect.detector import Detector
from unstuck.shapes import WORKING, FindingKind


class CheckpointTriggers:
    def __init__(self, context: Context, detector: Detector, approver: Approver) -> None:
        self._context, self._detector, self._approver = context, detector, approver
        self._counted_run: object = None
        self._wanted: bool | None = None
        self._told: Mapping[int, Aftermath] = {}
        self._number_on()
        detector.findings.wait_for(self._why_awaited)
        detector.turns.log.listen(lambda turn: context.checkpoints.note_turn(turn))

    def update(self) -> None:
        context, detector, checkpoints = self._context, self._detector, self._context.checkpoints
        log = detector.turns.log
        if self._wanted is None and detector.exited and checkpoints.latest_turn:
            # The server before this one has counted the run.
            self._counted_run = detector.run
        if (
            wanted := are_wanted(context.chosen_mode, context.settings, context.profile)
        ) != self._wanted:
            self._wanted = wanted
            checkpoints.note_wanted(log.turns[-1] if log.turns else None)
        showed_nothing = not (
            log.turns or detector.run.has_shown_box or self._context.identity.is_shell
        )
        if detector.exited and showed_nothing and self._counted_run is not detector.run:
            self._counted_run = detector.run
            checkpoints.note_whole_run()
            self._number_on()
        elif showed_nothing and self._counted_run not in (None, detector.run):
            # The script has been started again.
            self._counted_run = None
            checkpoints.prepare(0)
        if detector.asking and self._is_held():
            checkpoints.note_held(detector.asking.id)
        if checkpoints.aftermaths != self._told:
            self._tell(checkpoints.aftermaths)

    def note_person(self, keys: str) -> None:
        """A person's keys are never kept waiting. The checkpoint finds out if it came too late."""
        detector, checkpoints = self._detector, self._context.checkpoints
        if detector.prompt and self._is_held():
            checkpoints.note_key_at_held()
        in_a_turn = detector.reading.state in WORKING or (detector.prompt and detector.turns.open)
        if "\r" in keys and not in_a_turn:
            checkpoints.prepare(0)

    def _why_awaited(self) -> str | None:
        checkpoints = self._context.checkpoints
        is_known = not checkpoints.judging and checkpoints.aftermaths == self._told
        return None if is_known else "Its changes are being looked at"

    def _tell(self, aftermaths: Mapping[int, Aftermath]) -> None:
        findings, told, self._told = self._detector.findings, self._told, aftermaths
        turns = self._detector.turns.log.turns
        for task, now in aftermaths.items():
            if turns and now.turn < turns[0].number:
                continue
            old = told.get(task) or Aftermath(now.turn)
            for kind, was, text, command in (
                (FindingKind.DAMAGE, old.damage, now.damage, now.command),
                (FindingKind.GIT, old.git, now.git, None),
                (FindingKind.TESTS_CHANGED, old.tests, now.tests, None),
            ):
                if text and now != old:
                    findings.add(kind, text, command=command, turn=now.turn)
                elif was and not text:
                    findings.withdraw(kind, task=task)

    def _number_on(self) -> None:
        checkpoints = self._context.checkpoints
        self._detector.turns.log.continue_from(checkpoints.latest_turn, checkpoints.latest_task)

    def _is_held(self) -> bool:
        return self._approver.is_guarded(self._detector.asking)
