"""`unstuck screen`: what an agent's terminal shows, as plain text."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.lookup import agent_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        seen = connection.call("agent/snapshot", {"agentId": agent["agentId"], "screen": True})
    text = "\n".join(seen["screen"] or ()).rstrip()
    return show(args, seen, *(text.split("\n") if text else ()))
