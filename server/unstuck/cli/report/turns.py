"""Joins each stored turn with what it changed and what was denied in it, and lays it out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from unstuck.cli.drawing import wording
from unstuck.cli.drawing.changes import count_of_files
from unstuck.cli.drawing.lines import Line, Style
from unstuck.shapes import Action, Actor, Outcome, Turn
from unstuck.store.checkpoints import TurnChanges
from unstuck.text.masking import mask_secrets

REFUSALS = ("deny", "dismiss")
_STYLES = {Outcome.DONE: Style.GREEN, Outcome.RUNNING: Style.CYAN, Outcome.ERROR: Style.RED}
_LABEL_WIDTH = 14
_ANSWER_ROWS = 3
_COMMITS = 5


@frozen
class Denial:
    subject: str
    reason: str
    by_a_person: bool


@frozen
class TurnReport:
    number: int
    message: str | None
    answer: str | None
    started_at: int
    ended_at: int | None
    outcome: Outcome
    changes: TurnChanges | None
    """Null without checkpoints."""
    denied: tuple[Denial, ...]


def turn_reports(
    turns: Sequence[Turn],
    changes: Mapping[int, TurnChanges],
    actions: Sequence[Action],
    *,
    running: bool,
) -> tuple[TurnReport, ...]:
    """A turn that has no recorded end was cut off, unless it is a running agent's last."""
    refusals = [each for each in actions if each.action in REFUSALS]
    reports = []
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        until = following.started_at if following else math.inf
        own = (each for each in refusals if turn.started_at <= each.timestamp < until)
        denied = {each.prompt_id or each.timestamp: _denial(each) for each in own}
        cut_off = turn.outcome is Outcome.RUNNING and (following or not running)
        reports.append(
            TurnReport(
                number=turn.number,
                message=turn.message,
                answer=turn.answer,
                started_at=turn.started_at,
                ended_at=turn.ended_at,
                outcome=Outcome.INTERRUPTED if cut_off else turn.outcome,
                changes=changes.get(turn.number),
                denied=tuple(denied.values()),
            )
        )
    return tuple(reports)


def turn_lines(turn: TurnReport, width: int, *, everything: bool) -> Iterator[Line]:
    lasted = f" in {wording.span(turn.ended_at - turn.started_at)}" if turn.ended_at else ""
    head = (
        Line(f"  turn {turn.number}", Style.BOLD).fitted(_LABEL_WIDTH)
        + Line(f"{wording.clock(turn.started_at, '%H:%M')}  ", Style.DIM)
        + Line(turn.outcome, _STYLES.get(turn.outcome, Style.YELLOW))
        + Line(lasted, Style.DIM)
    )
    yield head + f" · {_summary(turn.changes)}" if turn.changes else head
    commits = turn.changes.commits if turn.changes else ()
    if len(commits) > _COMMITS and not everything:
        commits = (*commits[: _COMMITS - 1], f"and {len(commits) - _COMMITS + 1} more")
    details = [
        ("task", turn.message, Style.PLAIN, 1),
        ("answer", turn.answer, Style.PLAIN, _ANSWER_ROWS),
        *(("commit", each, Style.PLAIN, 1) for each in commits),
        *(("denied", f"{each.subject} ({each.reason})", Style.RED, 2) for each in turn.denied),
        *(
            ("notice", each, Style.YELLOW, 2)
            for each in (turn.changes.notices if turn.changes else ())
        ),
    ]
    room = max(width - _LABEL_WIDTH, 10)
    for label, text, style, most in details:
        rows = Line(" ".join(text.split()), style).wrapped(room) if text else []
        if len(rows) > most and not everything:
            rows = [*rows[: most - 1], (rows[most - 1] + " …").clipped(room)]
        for index, row in enumerate(rows):
            yield Line("" if index else f"    {label}", Style.DIM).fitted(_LABEL_WIDTH) + row


def _summary(changes: TurnChanges) -> str:
    if not changes.files:
        return "no file changed"
    figures = f"{count_of_files(changes.files)}, +{changes.added} -{changes.removed}"
    return f"{figures}, undone" if changes.undone else figures


def _denial(action: Action) -> Denial:
    subject = mask_secrets(action.subject or "a prompt")
    return Denial(subject, action.reason, action.actor is Actor.PERSON)
