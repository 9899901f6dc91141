"""Lays out the report for one agent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from unstuck.cli.drawing import actions, wording
from unstuck.cli.drawing.lines import Line, Style, joined, spread, table
from unstuck.cli.report.totals import AgentReport, Interval
from unstuck.cli.report.turns import task_lines
from unstuck.core.spending import in_full
from unstuck.parsing.convert import to_wire
from unstuck.shapes import Coverage, State
from unstuck.shapes.actions import Action

# Category: (cell, style). The cells differ too, for a page with no colour.
_CELLS = {
    "working": ("█", Style.GREEN),
    "blocked": ("▒", Style.RED),
    "resting": ("·", Style.DIM),
}
WIDEST = 100
_NOTABLE_BLOCK_MS = 15_000
_TIME = "%H:%M:%S"


def page(report: AgentReport, width: int, *, everything: bool) -> Iterator[Line]:
    """Unless `everything` is asked for, routine approvals and changes of state are only summed."""
    yield title_of(report)
    for task in report.tasks:
        yield from task_lines(task, report.turns, width, everything=everything)
    if report.end > report.start:
        yield _strip(report, min(width, WIDEST))
    ends = (Line(wording.clock(each), Style.DIM) for each in (report.start, report.end))
    yield spread(next(ends), next(ends), min(width, WIDEST))
    yield from totals_of(report)
    for line in table(event_rows(report, everything=everything)):
        yield Line("  ") + line
    yield from _approved(report, width)


def title_of(report: AgentReport) -> Line:
    return Line(report.name, Style.BOLD) + Line(
        f"  {report.agent_id} · {wording.short_path(report.cwd)} · {_ending(report)}", Style.DIM
    )


def totals_of(report: AgentReport) -> Iterator[Line]:
    yield _times(report)
    yield _counts(report)
    if used := in_full(report.usage):
        yield Line(f"used {used}")
    if report.coverage:
        yield _coverage(report)


def event_rows(report: AgentReport, *, everything: bool) -> list[list[Line]]:
    events = [
        (interval.start, _interval_row(interval))
        for interval in report.timeline
        if everything or _is_notable(interval)
    ] + [
        (action.timestamp, _action_row(action))
        for action in report.actions
        if everything or action.action not in ("approve", "select")
    ]
    return [row for _, row in sorted(events, key=lambda event: event[0])]


def _ending(report: AgentReport) -> str:
    state = _word(report.timeline[-1])
    if report.running:
        return f"now {state}"
    return state if report.timeline[-1].state is State.EXITED else f"last seen {state}"


def _word(interval: Interval) -> str:
    """`WAITING` covers both an agent that is ready and an agent that needs a person."""
    if interval.state is State.WAITING:
        return "blocked" if interval.blocked else "ready"
    return wording.state_style(interval.state)[1]


def _strip(report: AgentReport, width: int) -> Line:
    """Each cell shows what took up most of its time."""
    step = (report.end - report.start) / width
    spent: list[Counter[str]] = [Counter(resting=0) for _ in range(width)]
    for interval in report.timeline:
        first, last = ((each - report.start) / step for each in (interval.start, interval.end))
        for cell in range(int(first), min(int(last) + 1, width)):
            spent[cell][interval.category] += round(1000 * (min(last, cell + 1) - max(first, cell)))
    return joined("", (Line(*_CELLS[cell.most_common(1)[0][0]]) for cell in spent))


def _times(report: AgentReport) -> Line:
    spent = (report.working_ms, report.blocked_ms, report.resting_ms)
    return joined(
        "   ",
        (
            Line(*cell) + f" {category} {wording.duration(milliseconds)}"
            for (category, cell), milliseconds in zip(_CELLS.items(), spent, strict=True)
        ),
    )


def _counts(report: AgentReport) -> Line:
    return Line(
        f"approved {report.approved_automatically} automatically and"
        f" {report.approved_by_a_person} by a person · held {report.held}"
        f" · denied {report.denied} · recovery steps {report.recovery_steps}"
        f" · escalated {report.escalations}"
    )


def _coverage(report: AgentReport) -> Line:
    if not report.covered_ms and report.coverage is Coverage.PROMPTS:
        return Line("the guard saw only prompts")
    covered, worked = wording.duration(report.covered_ms), wording.duration(report.working_ms)
    share = "" if covered == worked else f" for {covered} of {worked} at work"
    return Line(f"the guard saw every call{share}")


def _approved(report: AgentReport, width: int) -> Iterator[Line]:
    prompts = {each.prompt_id: each.subject for each in report.actions if each.action == "approve"}
    for subject, times in Counter(filter(None, prompts.values())).most_common():
        label = Line(f"  approved {times:>3}×  ", Style.GREEN)
        yield (label + subject).clipped(width)


def _is_notable(interval: Interval) -> bool:
    if interval.held or interval.state in (State.ERROR, State.STALLED, State.EXITED):
        return True
    return interval.blocked and interval.end - interval.start >= _NOTABLE_BLOCK_MS


def _interval_row(interval: Interval) -> list[Line]:
    word, style = _word(interval), wording.state_style(interval.state)[2]
    lasted = (
        "" if interval.start == interval.end else wording.duration(interval.end - interval.start)
    )
    return [
        Line(wording.clock(interval.start, _TIME), Style.DIM),
        Line("held" if interval.held else word, Style.RED if interval.blocked else style),
        Line(lasted),
        Line(" ".join((interval.reason or "").split())),
    ]


def _action_row(action: Action) -> list[Line]:
    fields = to_wire(action)
    return [
        Line(wording.clock(action.timestamp, _TIME), Style.DIM),
        actions.verb(fields),
        Line(action.actor),
        actions.subject_and_reason(fields),
    ]
