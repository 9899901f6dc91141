"""`unstuck report`: what each agent did, from the stored files, so no server has to run."""

from __future__ import annotations

import argparse
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve

from unstuck.cli.client.arguments import add_json, duration_ms, show
from unstuck.cli.drawing.lines import Line, print_lines
from unstuck.cli.drawing.quotas import quota_lines
from unstuck.cli.drawing.wording import duration, now_ms
from unstuck.cli.report.markup import as_html
from unstuck.cli.report.needs import as_seen, needs_of, opening
from unstuck.cli.report.overview import (
    Overview,
    overview_cells,
    overview_lines,
    overview_of,
    spending_lines,
)
from unstuck.cli.report.page import WIDEST, page
from unstuck.cli.report.resumes import with_resumes_joined
from unstuck.cli.report.totals import AgentReport, agent_reports
from unstuck.cli.report.turns import UNBOUNDED, task_reports, turn_reports
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.shapes import Turn
from unstuck.store.agent_list import AgentListStore
from unstuck.store.audit import AuditLog
from unstuck.store.checkpoints import CheckpointStore
from unstuck.store.quotas import QuotaStore
from unstuck.store.seen import SeenMarks
from unstuck.store.timeline import Timeline
from unstuck.store.turns import TurnFile
from unstuck.usage_shapes import total_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", nargs="?", help="only this name or id")
    parser.add_argument(
        "--since", metavar="DURATION", type=duration_ms, default="24h", help="(default: 24h)"
    )
    parser.add_argument("--all", action="store_true", help="list every change and every action")
    add_json(parser)
    parser.add_argument("--html", action="store_true", help="print a web page, with nothing cut")


def run(args: argparse.Namespace) -> int:
    folder, now = paths.state_folder(), int(now_ms())
    agent_list = AgentListStore(folder)
    running = set(agent_list.keys()) - {key for key, _ in agent_list.orphans()}
    actions = AuditLog(folder).since(now - args.since)
    timeline = Timeline(folder).since(now - args.since, running | {each.run for each in actions})
    turns = TurnFile(folder).since(now - args.since)
    earlier = {entry.run: entry.earlier_run for entry in timeline if entry.earlier_run}
    runs = agent_reports(timeline, actions, running, now - args.since, now)
    agents = with_resumes_joined(runs, earlier, turns)
    found = [report for report in agents if args.agent in (None, report.name, report.agent_id)]
    if args.agent and not found:
        cause = f"no agent had the name or id '{args.agent}' in the last {duration(args.since)}"
        raise UnstuckError(Code.UNKNOWN_AGENT, cause)
    told = list(_completed(found, folder, turns, SeenMarks(folder).since(now - args.since)))
    nothing = f"No agent ran in the last {duration(args.since)}."
    quotas = [to_wire(quota) for quota in QuotaStore(folder).all()]
    if args.json or not (told or args.html):
        # A script gets them oldest first, as it does the log.
        result = [{**to_wire(report), "overview": to_wire(overview)} for report, overview in told]
        return show(args, {"agents": result[::-1], "quotas": quotas}, nothing)
    reports = [report for report, _ in told]
    has_work = any(overview.tasks or overview.fate for _, overview in told)
    rows = [overview_cells(report.name, overview) for report, overview in told if has_work]
    width = UNBOUNDED if args.html else shutil.get_terminal_size().columns
    page_width = width if args.html else min(width, WIDEST)
    needs = list(opening(reports, page_width)) if told else [Line(nothing)]
    pages = [list(page(report, page_width, everything=args.all)) for report in reports]
    spent = [*spending_lines(reports), *quota_lines(quotas, now)]
    if args.html:
        print(as_html(needs, rows, spent, pages))
        return 0
    parts = filter(None, (needs, list(overview_lines(rows, width)) if rows else [], spent, *pages))
    print_lines([line for lines in parts for line in (Line(), *lines)][1:])
    return 0


def _completed(
    reports: Sequence[AgentReport],
    folder: Path,
    stored: Mapping[str, Sequence[Turn]],
    seen: Mapping[str, int],
) -> Iterator[tuple[AgentReport, Overview]]:
    """Adds each one's tasks and needs. `reports` has the latest first."""
    ledgers = {run: ledger for ledger in CheckpointStore(folder).ledgers() for run in ledger.runs}
    later: dict[str, dict[str, int]] = defaultdict(dict)
    for report in reports:
        seen_at = max(seen.get(run, -1) for run in report.runs)
        own = {
            turn.number: as_seen(turn, seen_at)
            for run in report.runs
            for turn in stored.get(run, ())
        }
        ledger = next((ledgers[run] for run in report.runs if run in ledgers), None)
        turns = turn_reports([*own.values()], ledger, report.actions, running=report.running)
        told = evolve(report, turns=turns, tasks=tuple(task_reports(turns, ledger)))
        told = evolve(told, usage=total_of(turn.usage for turn in turns))
        namesakes, entry = later[report.name], AgentListStore(folder).get(report.run)
        superseded = namesakes.get(report.cwd, -1) >= report.end
        told = evolve(told, needs=tuple(needs_of(told, entry, seen_at, superseded=superseded)))
        yield told, overview_of(told, ledger, entry, report.run if namesakes else report.name)
        namesakes.setdefault(report.cwd, report.start)
