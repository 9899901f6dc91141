"""`unstuck diff`: what an agent's tasks changed."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.client.arguments import add_agent, ordinal, show
from unstuck.cli.client.lookup import agent_with_files
from unstuck.cli.drawing.lines import print_lines
from unstuck.cli.drawing.patches import patch_lines
from unstuck.cli.printing import warn
from unstuck.text.counting import counted

if TYPE_CHECKING:
    from unstuck.cli.client.wire import ChangedFile, DiffParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--task", metavar="N", type=ordinal, help="which task (default: the last)")
    which.add_argument("--turn", metavar="N", type=ordinal, help="only this turn of a task")
    which.add_argument("--all", action="store_true", help="all its tasks together")
    parser.add_argument("--stat", action="store_true", help="only list the files")


def run(args: argparse.Namespace) -> int:
    if args.json or args.stat or sys.stdout.isatty():
        return _run(args, None)
    # A message could hold neither every byte nor a patch of any size.
    with tempfile.TemporaryDirectory(prefix="unstuck-") as folder:
        return _run(args, Path(folder, "patch").absolute())


def _run(args: argparse.Namespace, exact: Path | None) -> int:
    with agent_with_files(args.agent) as (connection, agent_id, name):
        params: DiffParams = {
            "agentId": agent_id,
            "name": name,
            "task": args.task,
            "turn": args.turn,
            "all": args.all,
        }
        if exact:
            params["patchFile"] = str(exact)
        diff = connection.call("agent/diff", params)
    if args.json:
        return show(args, diff)
    # All but the diff goes to stderr, so that it can be saved and applied.
    warn(f"{diff['title']} changed {counted(diff['fileCount'], 'file')} in {diff['root']}")
    if args.stat:
        show(args, diff, *map(_row, diff["files"]))
    elif exact:
        with exact.open("rb") as patch:
            shutil.copyfileobj(patch, sys.stdout.buffer)
    else:
        print_lines(patch_lines(diff["patch"]))
    sys.stdout.flush()
    if args.stat and (more := diff["fileCount"] - len(diff["files"])):
        warn(f"{more} more are not listed.")
    if diff["truncated"] and not (args.stat or exact):
        warn("The diff is cut at 1 MiB. To a file or a pipe it is whole.")
    for notice in diff["notices"]:
        warn(f"{notice}.")
    return 0


def _row(file: ChangedFile) -> str:
    lines = "binary" if file["added"] is None else f"+{file['added']} -{file['removed']}"
    return f"{file['kind']:<7} {lines:<12} {file['path']}"
