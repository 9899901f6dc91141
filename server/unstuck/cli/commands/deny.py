"""`unstuck deny`: refuse or dismiss a prompt."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_agent, add_prompt, show
from unstuck.cli.client.lookup import agent_named, pending_prompt
from unstuck.cli.drawing.wording import asked

if TYPE_CHECKING:
    from unstuck.cli.client.wire import DenyParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    add_prompt(parser)
    parser.add_argument("--message", "-m", help="tell the agent why, so that it goes on")


def run(args: argparse.Namespace) -> int:
    with agent_named(args.agent) as (connection, agent):
        prompt = pending_prompt(agent)
        params: DenyParams = {
            "agentId": agent["agentId"],
            "promptId": args.prompt or prompt["id"],
            "message": args.message,
        }
        # The request names its prompt, so repeating it after a reload can send no second key.
        after = shared.across_servers(connection, lambda: connection.call("agent/deny", params))
    return show(args, after, f"{agent['name']}: denied {asked(prompt)}")
