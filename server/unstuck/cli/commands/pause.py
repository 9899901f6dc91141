"""`unstuck pause`: make every agent behave as in `manual`, or undo that."""

from __future__ import annotations

import argparse

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.client.connection import ServerGone

PAUSED = "Automation is paused. `unstuck pause --off` lets it go on."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--off", action="store_true", help="let automation go on")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    # A pause must also reach a server that is too old for the other commands.
    connection = shared.join(revision=0)
    if connection is None:
        raise ServerGone("no shared server is running")
    with connection:
        server = connection.call("server/pause", {"paused": not args.off})
    return show(args, server, PAUSED if server["paused"] else "Automation goes on.")
