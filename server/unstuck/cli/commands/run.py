"""`unstuck run`: start an agent in the shared server, and show it in this terminal."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.attached.recording import add_record
from unstuck.cli.client import shared
from unstuck.cli.client.arguments import MODES, add_cli, add_until
from unstuck.cli.client.caps import add_caps, caps_in
from unstuck.cli.client.plans import show_progress
from unstuck.cli.client.spawning import spawn_agent
from unstuck.cli.drawing import wording
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import SpawnParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "unstuck run [options] -- COMMAND [ARGUMENT ...]"
    parser.add_argument(
        "--mode", choices=MODES, help="how much Unstuck may do (default: the config's, or manual)"
    )
    add_until(parser)
    parser.add_argument("--name", help="a name for `ls`, `attach` and the rest")
    add_cli(parser)
    parser.add_argument(
        "--worktree", metavar="NAME", help="work in a git worktree and on a branch of this name"
    )
    parser.add_argument("--verify", metavar="LINE", help="a shell line that checks each task")
    add_caps(parser)
    showing = parser.add_mutually_exclusive_group()
    add_record(showing)
    showing.add_argument("-d", "--detach", action="store_true", help="print its id and return")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    spawn = _spawn_params(args)
    if not args.detach:
        # The emulator and the config's reader are slow to import.
        from unstuck.cli.attached.running import run_attached

        return run_attached(spawn, args.record)
    with shared.join_or_start() as connection:
        connection.listener = show_progress
        print(spawn_agent(connection, spawn)["agentId"])
    return 0


def _spawn_params(args: argparse.Namespace) -> SpawnParams:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise UnstuckError(Code.INVALID_PARAMS, f"name a command, as in {wording.EXAMPLE_RUN}")
    params: SpawnParams = {
        "command": command,
        "name": args.name,
        "cliType": args.cli,
        "mode": args.mode,
        "until": args.until,
    }
    config = caps_in(args)
    if args.verify is not None:
        config["verify"] = args.verify
    if config:
        params["config"] = config
    if args.worktree is not None:
        params["worktree"], params["name"] = args.worktree, args.name or args.worktree
    return params
