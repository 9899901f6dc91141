"""`unstuck diff`: what an agent's turns changed."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, show
from unstuck.cli.client.changes import agent_with_files, turn_number
from unstuck.cli.drawing.changes import count_of_files
from unstuck.cli.drawing.lines import Line, Style, print_lines
from unstuck.cli.printing import printable, warn

if TYPE_CHECKING:
    from unstuck.cli.client.wire import ChangedFile

_STYLES = {"diff ": Style.BOLD, "@@": Style.CYAN, "+": Style.GREEN, "-": Style.RED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--turn", metavar="N", type=turn_number, help="(default: the last)")
    which.add_argument("--all", action="store_true", help="the whole run")
    parser.add_argument("--stat", action="store_true", help="only list the files")


def run(args: argparse.Namespace) -> int:
    with agent_with_files(args.agent) as (connection, agent_id, name):
        diff = connection.call(
            "agent/diff", {"agentId": agent_id, "name": name, "turn": args.turn, "all": args.all}
        )
    if args.json:
        return show(args, diff)
    # All but the diff goes to stderr, so that it can be saved and applied.
    warn(f"{diff['title']} changed {count_of_files(diff['fileCount'])} in {diff['root']}")
    if args.stat:
        show(args, diff, *map(_row, diff["files"]))
    else:
        _print_patch(diff["patch"].split("\n")[:-1])
    sys.stdout.flush()
    if args.stat and (more := diff["fileCount"] - len(diff["files"])):
        warn(f"{more} more are not listed.")
    if diff["truncated"] and not args.stat:
        warn("The diff is cut at 1 MiB. `--stat` lists the files.")
    for notice in diff["notices"]:
        warn(f"{notice}.")
    return 0


def _row(file: ChangedFile) -> str:
    lines = "binary" if file["added"] is None else f"+{file['added']} -{file['removed']}"
    return f"{file['kind']:<7} {lines:<12} {file['path']}"


def _print_patch(lines: list[str]) -> None:
    if sys.stdout.isatty():
        print_lines(Line(line.removesuffix("\r").expandtabs(), _style_of(line)) for line in lines)
        return
    for line in lines:
        # Tabs and a closing CR can't disguise anything, and a patch needs them.
        text = "\t".join(map(printable, line.removesuffix("\r").split("\t")))
        print(f"{text}\r" if line.endswith("\r") else text)


def _style_of(line: str) -> Style:
    return next((style for start, style in _STYLES.items() if line.startswith(start)), Style.PLAIN)
