"""Shows what the server would do with a worktree, asks, and has it done."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.drawing.wording import plan_lines
from unstuck.cli.printing import printable, require_consent

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, Reply, WorktreePlan


def add_asking(parser: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    add_agent(parser)
    asking = parser.add_mutually_exclusive_group()
    asking.add_argument("-y", "--yes", action="store_true", help="don't ask first")
    asking.add_argument("-n", "--dry-run", action="store_true", help="only show what would happen")
    return asking


def carry_out(args: argparse.Namespace, request: Callable[[str | None], WorktreePlan]) -> int:
    """`request` takes the plan's id, or None for the dry run."""
    plan = request(None)
    if args.dry_run:
        return show_plan(args, plan)
    for line in plan_lines(plan):
        print(printable(line), file=sys.stderr if args.json else sys.stdout, flush=True)
    if not args.yes:
        require_consent("Go on?", "nothing was changed")
    return show_plan(args, request(plan["planId"]))


def show_plan(args: argparse.Namespace, plan: WorktreePlan) -> int:
    return show(args, plan, *plan_lines(plan))


def show_progress(message: Notification | Reply) -> None:
    if "method" in message and message["method"] == "worktree/progress":
        print(printable(message["params"]["text"]), file=sys.stderr, flush=True)
