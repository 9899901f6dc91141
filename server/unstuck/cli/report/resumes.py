"""Joins the runs of an agent that was resumed into one report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import evolve

from unstuck.cli.report.totals import AgentReport
from unstuck.shapes.turns import Turn

_SUMMED = (
    *("working_ms", "blocked_ms", "resting_ms", "covered_ms"),
    *("approved_automatically", "approved_by_a_person", "held", "denied"),
    *("recovery_steps", "escalations", "timeline", "actions", "runs"),
)


def with_resumes_joined(
    reports: Sequence[AgentReport], earlier: Mapping[str, str], turns: Mapping[str, Sequence[Turn]]
) -> list[AgentReport]:
    """The latest run comes first. `earlier` has the run that each run took over from.

    Where that was not stored, a resume shows in turn numbers that go on from the run before.
    """
    joined: dict[str, AgentReport] = {}
    awaiting: dict[tuple[str, str, int], str] = {}
    for report in sorted(reports, key=lambda report: report.start):
        own, who = turns.get(report.run, ()), (report.name, report.cwd)
        before = earlier.get(report.run) or (own and awaiting.get((*who, own[0].number)))
        if before and (first := joined.pop(before, None)):
            sums = {name: getattr(first, name) + getattr(report, name) for name in _SUMMED}
            joined[report.run] = evolve(report, start=first.start, **sums)
        else:
            joined[report.run] = report
        if own:
            awaiting[(*who, own[-1].number + 1)] = report.run
    return list(reversed(joined.values()))
