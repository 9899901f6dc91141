"""`unstuck report`: what each agent did, from the stored files, so no server has to run."""

from __future__ import annotations

import argparse
import shutil

from unstuck.cli.client.arguments import add_json, duration_ms, show
from unstuck.cli.drawing.lines import Line, print_lines, wrapped_to_terminal
from unstuck.cli.drawing.quotas import quota_lines
from unstuck.cli.drawing.wording import duration, now_ms
from unstuck.cli.report.gathering import reports_since
from unstuck.cli.report.markup import as_html
from unstuck.cli.report.needs import opening
from unstuck.cli.report.overview import overview_cells, overview_lines, spending_lines
from unstuck.cli.report.page import WIDEST, page
from unstuck.cli.report.turns import UNBOUNDED
from unstuck.config import paths
from unstuck.parsing.convert import to_wire
from unstuck.store.quotas import QuotaStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", nargs="?", help="only this name or id")
    parser.add_argument(
        "--since",
        metavar="DURATION",
        type=duration_ms,
        default="24h",
        help="how far back to look (default: 24h)",
    )
    parser.add_argument("--all", action="store_true", help="list every change and every action")
    add_json(parser)
    parser.add_argument("--html", action="store_true", help="print a web page, with nothing cut")


def run(args: argparse.Namespace) -> int:
    told = reports_since(args.since, args.agent)
    nothing = f"No agent ran in the last {duration(args.since)}."
    quotas = [to_wire(quota) for quota in QuotaStore(paths.state_folder()).all()]
    if args.json or not (told or args.html):
        # A script gets them oldest first, as it does the log.
        result = [{**to_wire(report), "overview": to_wire(overview)} for report, overview in told]
        return show(args, {"agents": result[::-1], "quotas": quotas}, nothing)
    reports = [report for report, _ in told]
    has_work = any(overview.tasks or overview.fate or overview.check for _, overview in told)
    rows = [overview_cells(report.name, overview) for report, overview in told if has_work]
    width = UNBOUNDED if args.html else shutil.get_terminal_size().columns
    page_width = width if args.html else min(width, WIDEST)
    needs = list(opening(reports, page_width)) if told else [Line(nothing)]
    pages = [list(page(report, page_width, everything=args.all)) for report in reports]
    spent = [*spending_lines(reports), *quota_lines(quotas, now_ms())]
    if args.html:
        print(as_html(needs, rows, spent, pages))
        return 0
    parts = filter(None, (needs, list(overview_lines(rows, width)) if rows else [], spent, *pages))
    print_lines(wrapped_to_terminal([line for part in parts for line in (Line(), *part)][1:]))
    return 0
