"""`unstuck land`: bring an agent's work onto the branch that it started from."""

from __future__ import annotations

import argparse
import shlex
from typing import TYPE_CHECKING

from unstuck.cli.client.lookup import agent_with_files
from unstuck.cli.client.plans import add_asking, carry_out, show_plan, show_progress
from unstuck.cli.printing import confirm, has_a_person, warn, warn_of
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import LandParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_asking(parser)
    parser.add_argument("--squash", action="store_true", help="make one commit of all its work")
    parser.add_argument(
        "-m", "--message", metavar="TEXT", help="the commit message (default: its first task)"
    )
    parser.add_argument(
        "--onto", metavar="BRANCH", help="where to land (default: where it started)"
    )
    parser.add_argument(
        "--mend", action="store_true", help="ask the agent to mend a failed landing"
    )


def run(args: argparse.Namespace) -> int:
    with agent_with_files(args.agent) as (connection, agent_id, name):
        connection.listener = show_progress
        params: LandParams = {
            "agentId": agent_id,
            "name": name,
            "squash": args.squash,
            "message": args.message,
            "onto": args.onto,
        }
        mend: LandParams = {**params, "mend": True, "dryRun": args.dry_run}
        if args.mend:
            return show_plan(args, connection.call("agent/land", mend))
        try:
            return carry_out(
                args,
                lambda plan_id: connection.call(
                    "agent/land", {**params, "planId": plan_id, "dryRun": plan_id is None}
                ),
            )
        except UnstuckError as error:
            if error.code is not Code.NEEDS_MENDING:
                raise
            warn_of(error)
        if args.yes or args.dry_run or not has_a_person():
            onto = ("--onto", args.onto) if args.onto else ()
            command = shlex.join(("unstuck", "land", args.agent, *onto, "--mend"))
            warn(f"`{command}` queues the mending to it")
        elif confirm(f"Queue the mending to {args.agent}?"):
            show_plan(args, connection.call("agent/land", mend))
    return 1
