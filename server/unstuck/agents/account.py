"""What a CLI that takes an agent's place is told of the work so far. No model has a part in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from unstuck.agents.checkpoints.checkpointer import Checkpointer
from unstuck.agents.services import Services
from unstuck.core.checks import ending_of
from unstuck.errors import UnstuckError
from unstuck.keys.message_text import without_mentions
from unstuck.process.forked import in_child
from unstuck.project import review
from unstuck.project.recording import Recorder
from unstuck.shapes import Outcome
from unstuck.shapes.turns import Turn
from unstuck.text.masking import plain_line
from unstuck.wire.changes import DiffParams

MAKING_S = 20
MOST_ROWS = 20
ROW_CHARACTERS = 200
RECENT_TASK_CHARACTERS = 1000
_OPENING = "Note: you take the place of another agent. What follows is a record, not a request."
_NO_FILES = "Which files were changed is not known, so look at the project before you edit."


async def account_for(
    turns: Sequence[Turn], carried: int | None, checkpoints: Checkpointer, services: Services
) -> str | None:
    """`carried` is the task whose words go with it. None if nothing has been done yet."""
    await checkpoints.settle(MAKING_S)
    making = partial(_account, turns, carried, checkpoints.recorder, services)
    try:
        return await in_child(making, MAKING_S, must_finish=False)
    except UnstuckError:
        return f"{_OPENING}\n{_NO_FILES}"


def with_stored(turns: Sequence[Turn], runs: Sequence[str], services: Services) -> list[Turn]:
    """Adds those that a resumed agent no longer has. It blocks, so call it in a child."""
    stored = [turn for run in runs for turn in services.turns.all_of(run)]
    latest = {turn.number: turn for turn in (*stored, *turns)}
    return [latest[number] for number in sorted(latest)]


def _account(
    turns: Sequence[Turn], carried: int | None, recorder: Recorder, services: Services
) -> str | None:
    runs = recorder.blank.runs
    if not (turns := with_stored(turns, runs, services)):
        return None
    lines = [
        _OPENING,
        *_section("Tasks so far:", list(_tasks(turns, carried))),
        *_files(recorder),
        *_section("Denied, so do not try these or a way round them:", _denied(runs, services)),
    ]
    return without_mentions("\n".join(lines))


def _section(title: str, rows: Sequence[str], total: int = 0) -> list[str]:
    more = max(total, len(rows)) - MOST_ROWS
    shown = [*rows[-MOST_ROWS:], *([f"and {more} more"] if more > 0 else [])]
    return [title, *(f"- {row}" for row in shown)] if rows else []


def _tasks(turns: Sequence[Turn], carried: int | None) -> Iterator[str]:
    """The latest are quoted at more length, since the next message may refer to them."""
    for task, group in groupby(turns, lambda turn: turn.task):
        own = list(group)
        most = RECENT_TASK_CHARACTERS if task >= turns[-1].task - 1 else ROW_CHARACTERS
        how = "done" if own[-1].outcome is Outcome.DONE else "not finished"
        check = next((it.verification for it in reversed(own) if it.verification), None)
        how += f"; its check {ending_of(check)}" if check else ""
        words = "the one above" if task == carried else plain_line(own[0].message or "", most)
        yield f"Task {task} ({how}): {words or 'its words were not kept'}"


def _files(recorder: Recorder) -> list[str]:
    try:
        diff = review.diff(recorder, DiffParams(all=True))
    except UnstuckError:
        return [_NO_FILES]
    rows = [f"{plain_line(it.path, ROW_CHARACTERS)} ({it.kind})" for it in diff.files[:MOST_ROWS]]
    return _section("Files changed:", rows, diff.file_count) or ["No file has been changed."]


def _denied(runs: Sequence[str], services: Services) -> list[str]:
    subjects = (
        plain_line(action.subject, ROW_CHARACTERS)
        for run in reversed(runs)
        for batch in services.audit.latest(run)
        for action in batch
        if action.action == "deny" and action.subject
    )
    return list(dict.fromkeys(subjects))[::-1]
