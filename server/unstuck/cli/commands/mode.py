"""`unstuck mode`: show or set how much automation may do for an agent."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import MODES, add_agent, add_until, show
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.drawing.wording import mode_of

if TYPE_CHECKING:
    from unstuck.cli.client.wire import ConfigureParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("mode", nargs="?", choices=MODES, help="leave it out to see the mode")
    add_until(parser)


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        if args.mode or args.until:
            change: ConfigureParams = {
                "agentId": agent["agentId"],
                "mode": args.mode,
                "until": args.until,
            }
            agent = connection.call("agent/configure", change)
    return show(args, agent, f"{agent['name']}: {mode_of(agent)}")
