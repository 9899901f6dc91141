"""`unstuck resume`: bring back the agents of a server that ended."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.client.removing import add_discard_tasks, confirming_task_loss
from unstuck.cli.commands.pause import PAUSED
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Resumed, ResumeParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="only these (default: all)")
    parser.add_argument("--forget", action="store_true", help="drop them from the list instead")
    add_discard_tasks(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.discard_tasks and not args.forget:
        raise UnstuckError(Code.INVALID_PARAMS, "--discard-tasks needs --forget")

    def request(discard_tasks: bool) -> Resumed:
        params: ResumeParams = {"names": args.names or None, "forget": args.forget}
        return connection.call("agent/resume", {**params, "discardTasks": discard_tasks}, None)

    with shared.join_or_start() as connection:
        resumed = confirming_task_loss(request, agreed=args.discard_tasks)
    lines = [
        f"{agent['name']}: resumed as {agent['agentId']} in {agent['cwd']}"
        for agent in resumed["agents"]
    ]
    if any(agent["approval"]["paused"] for agent in resumed["agents"]):
        lines.append(PAUSED)
    if not lines and not resumed["failures"]:
        lines = ["Forgotten." if args.forget else "Nothing to resume."]
    show(args, resumed, *lines)
    for message in (*resumed["warnings"], *resumed["failures"]):
        warn(message)
    return 1 if resumed["failures"] else 0
