"""`unstuck handover`: put another CLI in an agent's place."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, add_cli, show
from unstuck.cli.client.lookup import agent_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "unstuck handover AGENT [options] -- COMMAND [ARGUMENT ...]"
    add_agent(parser)
    add_cli(parser)
    parser.add_argument("command", nargs="+", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        after = connection.call(
            "agent/handover",
            {"agentId": agent["agentId"], "command": args.command, "cliType": args.cli},
        )
    lines = [f"{after['name']}: handed over to {after['cliType']}, as PID {after['pid']}"]
    if after["prompt"] or after["attention"] in ("error", "stalled"):
        lines.append(f"{after['card']['state']}: {after['card']['note']}")
    elif (queue := after["queue"]) and after["approval"]["paused"]:
        lines.append(f"Its next task waits. {queue['reason']}")
    return show(args, after, *lines)
