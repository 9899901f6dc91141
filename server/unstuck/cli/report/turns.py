"""Joins each stored turn with its changes and denials, and lays the turns out by task."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from attrs import evolve, frozen

from unstuck.cli.drawing import wording
from unstuck.cli.drawing.lines import Line, Style
from unstuck.core.checks import ending_of, shown
from unstuck.core.findings import sentence
from unstuck.core.spending import in_full
from unstuck.shapes import Actor, CheckStatus, FindingKind, Outcome
from unstuck.shapes.actions import Action
from unstuck.shapes.turns import Finding, Turn, Verification
from unstuck.shapes.usage import Usage, total_of
from unstuck.store.checkpoints import Changes, Ledger, changes_in, task_changes
from unstuck.text.counting import counted
from unstuck.text.masking import mask_secrets

UNBOUNDED = 10**9
"""The width of a page that wraps its own lines, on which nothing is cut."""
REFUSALS = ("deny", "dismiss")
_STYLES = {Outcome.DONE: Style.GREEN, Outcome.RUNNING: Style.CYAN, Outcome.ERROR: Style.RED}
VERDICTS = {
    None: ("not checked", Style.DIM),
    CheckStatus.RUNNING: ("check not finished", Style.YELLOW),
    CheckStatus.PASSED: ("checked", Style.GREEN),
    CheckStatus.FAILED: ("check failed", Style.RED),
}
_LABEL_WIDTH = 14
_OUTPUT_ROWS = 3
_ANSWER_ROWS = 3
_COMMITS = 5
_TIME = attrgetter("timestamp")


@frozen
class Denial:
    subject: str
    reason: str
    by_a_person: bool
    timestamp: int


@frozen
class _WorkReport:
    number: int
    message: str | None
    answer: str | None
    started_at: int
    ended_at: int | None
    outcome: Outcome
    changes: Changes | None
    """Null without checkpoints."""
    denied: tuple[Denial, ...]
    findings: tuple[Finding, ...]
    on_purpose: bool
    verification: Verification | None
    usage: Usage | None


@frozen
class TurnReport(_WorkReport):
    task: int


@frozen
class TaskReport(_WorkReport):
    """The message is the person's own. The outcome and the answer are those of the last turn."""

    turns: tuple[int, ...]


def turn_reports(
    turns: Sequence[Turn],
    ledger: Ledger | None,
    actions: Sequence[Action],
    *,
    running: bool,
) -> tuple[TurnReport, ...]:
    """A turn that has no recorded end was cut off, unless it is a running agent's last."""
    refusals = sorted((each for each in actions if each.action in REFUSALS), key=_TIME)
    reports = []
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        until = following.started_at if following else math.inf
        first, last = (bisect_left(refusals, at, key=_TIME) for at in (turn.started_at, until))
        own = refusals[first:last]
        denied = {each.prompt_id or each.timestamp: _denial(each) for each in own}
        cut_off = turn.outcome is Outcome.RUNNING and (following or not running)
        # A cap is a condition, and a resumed agent can't withdraw what its earlier run stored.
        findings = (it for it in turn.findings if not (following and it.kind is FindingKind.CAP))
        reports.append(
            TurnReport(
                number=turn.number,
                message=turn.message,
                answer=turn.answer,
                started_at=turn.started_at,
                ended_at=turn.ended_at,
                outcome=Outcome.INTERRUPTED if cut_off else turn.outcome,
                changes=changes_in(ledger, [turn.number]) if ledger else None,
                task=turn.task,
                denied=tuple(denied.values()),
                findings=tuple(findings),
                on_purpose=turn.on_purpose,
                verification=turn.verification,
                usage=turn.usage,
            )
        )
    return tuple(reports)


def _standing_findings(turns: Sequence[TurnReport]) -> tuple[Finding, ...]:
    """Of one task. A resumed agent can't reword or withdraw what its earlier run has stored."""
    latest = {finding.kind: finding for turn in turns for finding in turn.findings}
    if (check := turns[-1].verification) and check.status is CheckStatus.PASSED:
        latest.pop(FindingKind.CHECK, None)
    return tuple(latest.values())


def task_reports(turns: Sequence[TurnReport], ledger: Ledger | None) -> Iterator[TaskReport]:
    for number, group in groupby(turns, lambda turn: turn.task):
        own = list(group)
        yield TaskReport(
            number=number,
            message=own[0].message,
            answer=own[-1].answer,
            started_at=own[0].started_at,
            ended_at=own[-1].ended_at,
            outcome=own[-1].outcome,
            changes=task_changes(ledger, number) if ledger else None,
            denied=tuple(denial for turn in own for denial in turn.denied),
            findings=_standing_findings(own),
            verification=own[-1].verification,
            on_purpose=own[-1].on_purpose,
            usage=total_of(turn.usage for turn in own),
            turns=tuple(turn.number for turn in own),
        )


def task_lines(
    task: TaskReport, turns: Sequence[TurnReport], width: int, *, everything: bool
) -> Iterator[Line]:
    """With `everything`, a task of several turns is followed by each of them."""
    first, last = task.turns[0], task.turns[-1]
    span = f" · turn {first} to turn {last}" if last > first else ""
    yield from _lines(task, f"  task {task.number}", span, width, everything=everything)
    for turn in turns if everything and span else ():
        if turn.task == task.number:
            yield from _lines(turn, f"   turn {turn.number}", "", width, everything=True)


def _lines(
    work: _WorkReport, title: str, span: str, width: int, *, everything: bool
) -> Iterator[Line]:
    lasted = f" in {wording.duration(work.ended_at - work.started_at)}" if work.ended_at else ""
    head = (
        Line(title, Style.BOLD).fitted(_LABEL_WIDTH)
        + Line(f"{wording.clock(work.started_at, '%H:%M')}  ", Style.DIM)
        + Line(work.outcome, _STYLES.get(work.outcome, Style.YELLOW))
        + Line(lasted + span, Style.DIM)
        + _verdict(work)
    )
    yield head + f" · {_summary(work.changes)}" if work.changes else head
    commits = work.changes.commits if work.changes else ()
    if len(commits) > _COMMITS and not everything and width < UNBOUNDED:
        commits = (*commits[: _COMMITS - 1], f"and {len(commits) - _COMMITS + 1} more")
    details = [
        ("asked", work.message, Style.PLAIN, 1),
        ("answer", work.answer, Style.PLAIN, _ANSWER_ROWS),
        *_check(work.verification),
        ("used", in_full(work.usage), Style.DIM, 2),
        *(
            (
                "found",
                sentence(evolve(it, task=None)),
                Style.YELLOW if it.needs_you else Style.PLAIN,
                2,
            )
            for it in work.findings
            if it.kind is not FindingKind.CHECK
        ),
        *(("commit", each, Style.PLAIN, 1) for each in commits),
        *(("denied", f"{each.subject} ({each.reason})", Style.RED, 2) for each in work.denied),
        *(
            ("notice", each, Style.YELLOW, 2)
            for each in (work.changes.notices if work.changes else ())
        ),
    ]
    room = max(width - _LABEL_WIDTH, 10)
    for label, text, style, most in details:
        rows = (
            Line(" ".join(text.split()), style).wrapped(room, None if everything else most)
            if text
            else []
        )
        for index, row in enumerate(rows):
            yield Line("" if index else f"    {label}", Style.DIM).fitted(_LABEL_WIDTH) + row


def _verdict(work: _WorkReport) -> Line:
    if work.outcome is not Outcome.DONE:
        return Line()
    status = work.verification.status if work.verification else None
    return Line(" · ", Style.DIM) + Line(*VERDICTS[status])


def _check(check: Verification | None) -> Iterator[tuple[str, str, Style, int]]:
    if check:
        is_running = check.status is CheckStatus.RUNNING
        yield "check", shown(check.command) if is_running else ending_of(check), Style.PLAIN, 2
    if check and check.status is CheckStatus.FAILED:
        for row in check.output.split("\n")[-_OUTPUT_ROWS:]:
            yield "", row, Style.DIM, 1


def _summary(changes: Changes) -> str:
    if not changes.files:
        return "no file changed"
    deleted = f", {changes.deleted} deleted" if changes.deleted else ""
    figures = f"{counted(changes.files, 'file')}{deleted}, +{changes.added} -{changes.removed}"
    return f"{figures}, undone" if changes.undone else figures


def _denial(action: Action) -> Denial:
    subject = mask_secrets(action.subject or "a prompt")
    return Denial(subject, action.reason, action.actor is Actor.PERSON, action.timestamp)
