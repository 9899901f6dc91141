"""`unstuck attach`: come back to an agent in this terminal."""

from __future__ import annotations

import argparse

from unstuck.cli.attached.bindings import Bindings
from unstuck.cli.attached.follower import exit_code_after
from unstuck.cli.attached.interactive import InteractiveClient
from unstuck.cli.attached.recording import add_record, recording_to
from unstuck.cli.client.lookup import agent_named
from unstuck.cli.console.console import Console, require_terminal
from unstuck.config.file import load_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", metavar="AGENT", nargs="?", help="its name or id (default: the only one)"
    )
    add_record(parser)


def run(args: argparse.Namespace) -> int:
    bindings = Bindings(load_config().keys)
    with agent_named(args.agent) as (connection, agent):
        require_terminal("attach", "over ssh, pass -t")
        with recording_to(args.record) as recording, Console() as console:
            interactive = InteractiveClient(connection, console, agent, recording, bindings)
            interactive.follow(from_the_start=False)
    return exit_code_after(interactive)
