"""What a person has to look at, with which the report opens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from unstuck.cli.drawing.lines import Line, Style
from unstuck.cli.report.totals import AgentReport
from unstuck.core.findings import named_in, sentence
from unstuck.shapes import Outcome, State
from unstuck.store.agent_list import StoredAgent

_MOST_ROWS = 3
_MOST_TASKS = 5
_ENDINGS = {Outcome.ERROR: "ended in an error", Outcome.INTERRUPTED: "did not finish"}


def needs_of(report: AgentReport, entry: StoredAgent | None, *, superseded: bool) -> Iterator[str]:
    """`superseded` says that a later run has taken its place, as after a resume."""
    last = report.timeline[-1]
    shown = last.reason if last.state is State.EXITED or (report.running and last.blocked) else None
    findings = [each for task in report.tasks for each in task.findings]
    yield from (sentence(each) for each in findings if each.needs_you)
    if not superseded:
        if shown and not named_in(shown, findings):
            yield f"It asks: {shown}" if last.held else shown
        elif entry and not report.running and last.state is not State.EXITED:
            yield "Its server has gone. `unstuck resume` brings it back"
        if report.tasks and (ending := _ENDINGS.get(report.tasks[-1].outcome)):
            yield f"Task {report.tasks[-1].number} {ending}"
    if entry and (queue := entry.queue) and (queue.stopped or shown or not report.running):
        untold = queue.stopped and queue.stopped not in (shown or "")
        untold = untold and not named_in(queue.stopped, findings)
        count = f"{len(queue.tasks)} task{'s' * (len(queue.tasks) > 1)} left in its queue"
        yield f"{count}. {queue.stopped}" if untold else count
        first = queue.tasks[:_MOST_TASKS]
        yield from (f"Queued as {it.id}: {it.text}" for it in first if it.text)
    for task in report.tasks:
        for denial in task.denied:
            if not denial.by_a_person:
                yield f"Denied in task {task.number}: {denial.subject}"


def opening(reports: Sequence[AgentReport], width: int) -> Iterator[Line]:
    needs = [(report.name, need) for report in reports for need in report.needs]
    if needs:
        yield Line("Needs you", Style.YELLOW)
    elif any(report.tasks for report in reports):
        yield Line("Nothing needs you.", Style.GREEN)
    for name, need in needs:
        text = Line(name, Style.BOLD) + f"  {' '.join(need.split())}"
        for index, row in enumerate(text.wrapped(max(width - 4, 10))[:_MOST_ROWS]):
            yield Line("    " if index else "  ") + row
