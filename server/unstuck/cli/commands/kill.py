"""`unstuck kill`: end an agent and its processes."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.changes import remove_agent
from unstuck.cli.client.lookup import agent_named, id_of
from unstuck.cli.drawing.wording import summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("--remove", action="store_true", help="also drop it from the list")


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        after = connection.call("agent/kill", id_of(agent))
        if args.remove:
            remove_agent(connection, agent)
    return show(args, after, summary(after))
