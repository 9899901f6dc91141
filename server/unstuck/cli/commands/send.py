"""`unstuck send`: submit a message, and return once the agent has taken it."""

from __future__ import annotations

import argparse
import sys

from unstuck import limits
from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.lookup import agent_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("text", metavar="TEXT", nargs="+", help="the message; - reads it on stdin")


def run(args: argparse.Namespace) -> int:
    text = _read_stdin() if args.text == ["-"] else " ".join(args.text)
    with agent_named(args.agent) as (connection, agent):
        after = connection.call("agent/send", {"agentId": agent["agentId"], "text": text}, None)
    return show(args, after)


def _read_stdin() -> str:
    from unstuck.parsing.user_files import decode

    data = sys.stdin.buffer.read(limits.QUEUED_INPUT_BYTES + 1)
    limits.require_within("bytes on stdin", len(data), limits.QUEUED_INPUT_BYTES)
    return decode(data, "stdin").rstrip("\n")
