"""`unstuck interrupt`: stop an agent's turn, and leave it running."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.lookup import agent_named, id_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        after = connection.call("agent/interrupt", id_of(agent))
    return show(args, after, f"{after['name']}: interrupted")
