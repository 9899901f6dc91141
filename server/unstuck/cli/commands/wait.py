"""`unstuck wait`: block until an agent reaches a state."""

from __future__ import annotations

import argparse
import time
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_agent, duration_ms, show
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.drawing.wording import summary

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Awaited, Snapshot, WaitParams

_NOT_WORKING: list[Awaited] = ["prompt", "done", "error", "stalled", "idle", "exited"]
_GRACE_SECONDS = 10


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
        began = time.monotonic()

        def wait() -> Snapshot:
            spent_ms = int(time.monotonic() - began) * 1000
            left_ms = None if args.timeout is None else max(0, args.timeout - spent_ms)
            params: WaitParams = {
                "agentId": agent["agentId"],
                "until": args.until or _NOT_WORKING,
                "timeoutMs": left_ms,
            }
            reply_seconds = None if left_ms is None else left_ms / 1000 + _GRACE_SECONDS
            return connection.call("agent/wait", params, reply_seconds)

        after = shared.across_servers(connection, wait)
    return show(args, after, summary(after))
