"""`unstuck check`: print the guard's verdict on a command. It needs no server."""

from __future__ import annotations

import argparse
import asyncio
import os
from pathlib import Path

from unstuck.agents.verdicts import verdict_on
from unstuck.cli.client.arguments import add_json, read_stdin, show
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.store.learned import LearnedStore

HELD = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "command", metavar="COMMAND", help="a shell line, in quotes, or - for stdin; it is not run"
    )
    parser.add_argument("--cwd", metavar="FOLDER", default=".", help="where it would run")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    folder = Path(args.cwd).absolute()
    if not folder.is_dir():
        raise UnstuckError(Code.INVALID_PARAMS, f"--cwd: {args.cwd} is not a folder")
    command = read_stdin() if args.command == "-" else args.command
    memory = LearnedStore(paths.state_folder())
    verdict = asyncio.run(verdict_on(command, str(folder), os.environ, memory))
    show(args, to_wire(verdict), f"Held: {verdict.hold}" if verdict.hold else "Passes.")
    return HELD if verdict.hold else 0
