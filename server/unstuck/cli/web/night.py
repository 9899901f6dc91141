"""Prints the report for the page to draw. It runs as a child, since it reads much and runs git."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from unstuck.cli.drawing.lines import Line
from unstuck.cli.drawing.quotas import quota_lines
from unstuck.cli.drawing.wording import now_ms
from unstuck.cli.report.gathering import reports_since
from unstuck.cli.report.needs import opening
from unstuck.cli.report.overview import TITLES, overview_cells, spending_lines
from unstuck.cli.report.page import event_rows, title_of, totals_of
from unstuck.cli.report.totals import AgentReport
from unstuck.cli.report.turns import UNBOUNDED, task_lines
from unstuck.config import paths
from unstuck.parsing.convert import to_wire
from unstuck.store.quotas import QuotaStore
from unstuck.text.durations import DAY_MS

_Pieces = list[tuple[str, str]]


def night() -> dict[str, Any]:
    told = reports_since(DAY_MS)
    reports = [report for report, _ in told]
    quotas = [to_wire(quota) for quota in QuotaStore(paths.state_folder()).all()]
    return {
        "needs": _styled(opening(reports, UNBOUNDED)),
        "titles": TITLES,
        "rows": [_styled(overview_cells(report.name, overview)) for report, overview in told],
        "spent": _styled((*spending_lines(reports), *quota_lines(quotas, now_ms()))),
        "agents": [_of_agent(report) for report in reports],
    }


def _of_agent(report: AgentReport) -> dict[str, Any]:
    tasks = _styled(
        line
        for task in report.tasks
        for line in task_lines(task, report.turns, UNBOUNDED, everything=False)
    )
    return {
        "run": report.run,
        "name": report.name,
        "title": _pieces(title_of(report)),
        "timeline": [
            {"start": each.start, "end": each.end, "category": each.category}
            for each in report.timeline
        ],
        # A task's line starts with its label, or with padding in place of one.
        "tasks": [[pieces[:1], pieces[1:]] for pieces in tasks],
        "totals": _styled(totals_of(report)),
        "events": [_styled(row) for row in event_rows(report, everything=False)],
    }


def _styled(lines: Iterable[Line]) -> list[_Pieces]:
    return [_pieces(line) for line in lines]


def _pieces(line: Line) -> _Pieces:
    return [(text, style.name.lower()) for text, style in line.pieces]


if __name__ == "__main__":
    print(json.dumps(night()))
