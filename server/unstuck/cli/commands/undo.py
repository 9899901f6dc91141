"""`unstuck undo`: put back the files that an agent's tasks changed."""

from __future__ import annotations

import argparse
import shlex
import sys
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, ordinal, show
from unstuck.cli.client.lookup import agent_with_files
from unstuck.cli.printing import printable, require_consent
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import UndoParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--task", metavar="N", type=ordinal, help="go back to before task N (default: the last)"
    )
    which.add_argument("--turn", metavar="N", type=ordinal, help="go back to before turn N")
    which.add_argument("--redo", action="store_true", help="take back the last undo")
    parser.add_argument(
        "--held", action="store_true", help="go back only to before its last held call"
    )
    asking = parser.add_mutually_exclusive_group()
    asking.add_argument("-y", "--yes", action="store_true", help="don't ask first")
    asking.add_argument("-n", "--dry-run", action="store_true", help="only show the files")
    parser.add_argument(
        "--force", action="store_true", help="also overwrite files that may hold other work"
    )


def run(args: argparse.Namespace) -> int:
    with agent_with_files(args.agent) as (connection, agent_id, name):
        params: UndoParams = {
            "agentId": agent_id,
            "name": name,
            "task": args.task,
            "turn": args.turn,
            "held": args.held,
            "redo": args.redo,
            "force": args.force,
        }
        plan = connection.call("agent/undo", {**params, "dryRun": True})
        if args.dry_run or not plan["fileCount"]:
            return show(args, plan, *plan["lines"])
        for line in plan["lines"]:
            print(printable(line), file=sys.stderr if args.json else sys.stdout, flush=True)
        if not args.force and any(file["conflict"] for file in plan["files"]):
            raise UnstuckError(Code.CONFLICT, "nothing was undone; `--force` goes on all the same")
        if not args.yes:
            require_consent("Go on?", "nothing was undone")
        result = connection.call("agent/undo", {**params, "planId": plan["planId"]})
    way_back = f"`unstuck undo {shlex.quote(args.agent)} --redo` takes it back."
    return show(args, result, "Done." if args.redo else f"Done. {way_back}")
