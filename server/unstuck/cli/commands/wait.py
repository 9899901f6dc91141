"""`unstuck wait`: block until an agent reaches a state."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, duration_ms, show
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.client.waiting import wait_for
from unstuck.cli.drawing.wording import summary

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Awaited, WaitParams

_NOT_WORKING: list[Awaited] = ["prompt", "done", "error", "stalled", "idle", "exited"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument(
        "--until",
        metavar="WHAT",
        action="extend",
        type=lambda text: text.split(","),
        help="states, `prompt`, `held` or `done`, separated by commas"
        f" (default: {', '.join(_NOT_WORKING)})",
    )
    parser.add_argument(
        "--timeout", metavar="DURATION", type=duration_ms, help="give up with exit code 124"
    )


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        params: WaitParams = {"agentId": agent["agentId"], "until": args.until or _NOT_WORKING}
        after = wait_for(connection, params, args.timeout)
    return show(args, after, summary(after))
