"""Words what a task did to the project for a person: its damage, and what it did with git."""

from __future__ import annotations

import os
import shlex

from unstuck.core.checkpoints import Aftermath
from unstuck.store.checkpoints import Ledger, task_changes

NO_FIRST = "It has no checkpoint from before it began"


class Aftermaths:
    def __init__(self) -> None:
        self.ledger: Ledger | None = None
        self._gaps: dict[int, Aftermath] = {}

    def note_gap(self, task: int, turn: int, why: str) -> None:
        """A checkpoint is missing. That is kept here, since the disk may be the cause."""
        self._gaps.setdefault(task, Aftermath(turn, why))

    def by_task(self, ended_turn: int) -> dict[int, Aftermath]:
        """Of the last two turns' tasks, and of all with damage, which an undo may take back."""
        found = {task: gap for task, gap in self._gaps.items() if gap.turn <= ended_turn}
        if (ledger := self.ledger) is None:
            return found
        # An earlier run has told of the turns that it ended.
        ended = [span for span in ledger.turns if span.ended_in == ledger.runs[-1]]
        for span in ended:
            if span.before is None:
                why = ". ".join((NO_FIRST, *span.notices[:1]))
                found.setdefault(span.task, Aftermath(span.turn, why))
        gaps = {task: gap.damage for task, gap in found.items()}
        tasks = {span.task for span in ended if span.wiped or span.lost or span in ended[-2:]}
        turns = {span.task: span.turn for span in ended if span.task in tasks or span.task in gaps}
        return found | {
            task: _worded(ledger, task, turn, gaps.get(task)) for task, turn in turns.items()
        }


def _worded(ledger: Ledger, task: int, turn: int, gap: str | None) -> Aftermath:
    changes = task_changes(ledger, task)
    if changes is None:
        return Aftermath(turn, damage=gap)
    can_undo = changes.files and not changes.undone
    # What no checkpoint holds is still lost after an undo, but the person has been told by then.
    damage = "" if changes.undone else ". ".join(filter(None, (*changes.damage, gap)))
    command = f"unstuck undo {shlex.quote(ledger.name)} --task {task}"
    if damage and not os.path.lexists(ledger.root):
        command = f"mkdir {shlex.quote(ledger.root)} && {command}"
    git = "" if changes.undone else ". ".join(changes.git)
    tests = None if changes.undone else changes.tests
    return Aftermath(turn, damage or None, command if can_undo else None, git or None, tests)
