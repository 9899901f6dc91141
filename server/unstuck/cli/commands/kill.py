"""`unstuck kill`: end an agent and its processes."""

from __future__ import annotations

import argparse
from functools import partial

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.lookup import agent_named, id_of
from unstuck.cli.client.removing import add_discard_tasks, confirming_task_loss, remove_agent
from unstuck.cli.drawing.wording import queue_summary, summary
from unstuck.errors import Code, UnstuckError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("--remove", action="store_true", help="also drop it from the list")
    add_discard_tasks(parser)


def run(args: argparse.Namespace) -> int:
    if args.discard_tasks and not args.remove:
        raise UnstuckError(Code.INVALID_PARAMS, "--discard-tasks needs --remove")
    with agent_named(args.agent) as (connection, agent):
        after = connection.call("agent/kill", id_of(agent))
        if args.remove:
            confirming_task_loss(
                partial(remove_agent, connection, after), agreed=args.discard_tasks
            )
    kept = [] if args.remove or not after["queue"] else [queue_summary(after["queue"])]
    return show(args, after, summary(after), *kept)
