"""`unstuck log`: the audit log, read from its files, so no server has to run."""

from __future__ import annotations

import argparse
import json
from itertools import islice

from unstuck.cli.client.arguments import add_json, duration_ms, show
from unstuck.cli.drawing.actions import action_table
from unstuck.cli.drawing.lines import print_lines
from unstuck.cli.drawing.wording import now_ms
from unstuck.config import paths
from unstuck.parsing.convert import to_wire
from unstuck.store.audit import AuditLog


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", nargs="?", help="only this name or id")
    parser.add_argument(
        "-n", "--limit", metavar="N", type=_count, default=50, help="the latest N (default: 50)"
    )
    parser.add_argument("--since", metavar="DURATION", type=duration_ms, help="such as 30m or 12h")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    start = 0 if args.since is None else now_ms() - args.since
    as_stored = json.dumps(args.agent) if args.agent else ""
    log = AuditLog(paths.state_folder())
    recent = log.newest_since(start, lambda action: action.timestamp, as_stored)
    wanted = (action for action in recent if args.agent in (None, action.name, action.agent_id))
    actions = [to_wire(action) for action in islice(wanted, args.limit)][::-1]
    if args.json or not actions:
        whose = f" for '{args.agent}'" if args.agent else ""
        return show(args, {"actions": actions}, f"Nothing is logged{whose}.")
    print_lines(action_table(actions))
    return 0


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a count")
    return int(text)
