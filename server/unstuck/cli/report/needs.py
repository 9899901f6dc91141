"""What a person has to look at, with which the report opens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import shorten

from attrs import evolve

from unstuck.cli.drawing.lines import Line, Style
from unstuck.cli.report.totals import AgentReport
from unstuck.cli.report.turns import TaskReport
from unstuck.core.findings import named_in, sentence
from unstuck.shapes import Outcome, State
from unstuck.shapes.turns import Turn
from unstuck.store.agent_list import StoredAgent
from unstuck.text.counting import counted

_MOST_ROWS = 3
_MOST_TASKS = 5
_TITLE_CHARACTERS = 40
_ENDINGS = {Outcome.ERROR: "ended in an error", Outcome.INTERRUPTED: "did not finish"}


def as_seen(turn: Turn, seen_at: int) -> Turn:
    """The turn of an agent that was marked as seen, or removed, at that time."""
    findings = (
        evolve(it, needs_you=False) if it.found_at <= seen_at else it for it in turn.findings
    )
    return evolve(turn, findings=tuple(findings))


def needs_of(
    report: AgentReport, entry: StoredAgent | None, seen_at: int, *, superseded: bool
) -> Iterator[str]:
    """`superseded` says that a later agent has taken its name and folder."""
    last = report.timeline[-1]
    has_exited = last.state is State.EXITED and last.start > seen_at
    shown = last.reason if has_exited or (report.running and last.blocked) else None
    findings = [each for task in report.tasks for each in task.findings]
    if shown and not (superseded or named_in(shown, findings)):
        yield f"It asks: {shown}" if last.held else shown
    elif entry and not (superseded or report.running or last.state is State.EXITED):
        yield "Its server has gone. `unstuck resume` brings it back"
    for task in report.tasks:
        yield from _needs_of_task(task, seen_at)
    if entry and (queue := entry.queue) and (queue.stopped or shown or not report.running):
        told = (queue.stopped or "") in (shown or "") or named_in(queue.stopped, findings)
        count = f"{counted(len(queue.tasks), 'task')} left in its queue"
        yield count if told else f"{count}. {queue.stopped}"
        first = queue.tasks[:_MOST_TASKS]
        yield from (f"Queued as {it.id}: {it.text}" for it in first if it.text)
    for task in report.tasks:
        for denial in task.denied:
            if not denial.by_a_person and denial.timestamp > seen_at:
                yield f"Denied in task {task.number}: {denial.subject}"


def _needs_of_task(task: TaskReport, seen_at: int) -> Iterator[str]:
    asked = shorten(task.message or "", _TITLE_CHARACTERS, placeholder="…")
    title = f"Task {task.number} ({asked})" if asked.strip("…") else f"Task {task.number}"
    pressing = [each for each in task.findings if each.needs_you]
    for finding in pressing:
        told = sentence(evolve(finding, task=None))
        yield f"{title}: {told}" if finding.task else told
    is_news = (task.ended_at or task.started_at) > seen_at and not (task.on_purpose or pressing)
    if is_news and (ending := _ENDINGS.get(task.outcome)):
        yield f"Task {task.number} {ending}"


def opening(reports: Sequence[AgentReport], width: int) -> Iterator[Line]:
    needs = [(report.name, need) for report in reports for need in report.needs]
    if needs:
        yield Line("Needs you", Style.YELLOW)
    elif any(report.tasks for report in reports):
        yield Line("Nothing needs you.", Style.GREEN)
    for name, need in needs:
        text = Line(name, Style.BOLD) + f"  {' '.join(need.split())}"
        # A command at the end must never be cut off.
        most = None if need.endswith("`") else _MOST_ROWS
        for index, row in enumerate(text.wrapped(max(width - 4, 10), most)):
            yield Line("    " if index else "  ") + row
