"""`unstuck restart`: start an agent again, in its own conversation."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.lookup import agent_named, id_of
from unstuck.cli.drawing.wording import offer_of
from unstuck.cli.printing import confirm, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        if agent["restartRepeats"] and (offer := offer_of(agent, "restart")):
            warn(f"{agent['name']}: {offer['caution']}")
            if not confirm("Restart it?"):
                return 1
        after = connection.call("agent/restart", id_of(agent))
    return show(args, after, f"{after['name']}: restarted as PID {after['pid']}")
