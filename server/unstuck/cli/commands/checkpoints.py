"""`unstuck checkpoints`: list a project's checkpoints, copy one out, or delete them all."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Sequence
from pathlib import Path

from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.drawing import wording
from unstuck.cli.drawing.lines import Line, Style, heading, print_lines, table
from unstuck.cli.printing import require_consent, warn
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.project import stock
from unstuck.project.vault import MEGABYTE, Vault
from unstuck.text.counting import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="PROJECT", nargs="?", default=".", help="a folder (default: this one)"
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--copy", metavar=("ID", "FOLDER"), nargs=2, help="write one's files into a new folder"
    )
    what.add_argument("--delete", action="store_true", help="delete them all, for good")
    parser.add_argument("-y", "--yes", action="store_true", help="don't ask first")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    vaults = stock.vaults_of(paths.state_folder(), args.folder, os.environ)
    if args.copy:
        return _copy(args, vaults, *args.copy)
    found = [each for vault in vaults for each in stock.listed(vault)]
    sizes = {str(vault.root): stock.size_of(vault) for vault in vaults}
    result = {"checkpoints": to_wire(found), "bytes": sizes, "deleted": False}
    if not vaults:
        return show(args, result, f"{os.path.realpath(args.folder)} has no checkpoints.")
    totals = [
        f"The checkpoints of {root} take {math.ceil(n / MEGABYTE)} MiB."
        for root, n in sizes.items()
    ]
    if args.delete:
        _delete(vaults, totals, unasked=args.yes)
        return show(args, result | {"deleted": True}, "Deleted.")
    if found and not args.json:
        rows = map(_row, sorted(found, key=lambda each: each.timestamp))
        print_lines(table([heading("ID", "TIME", "AGENT", "WHEN"), *rows]))
    return show(args, result, *totals)


def _copy(args: argparse.Namespace, vaults: Sequence[Vault], wanted: str, folder: str) -> int:
    for vault in vaults:
        if any(each.id == wanted for each in stock.listed(vault)):
            count = stock.copy_out(vault, wanted, Path(folder))
            return show(args, {"files": count}, f"Wrote {counted(count, 'file')} to {folder}.")
    raise UnstuckError(Code.NO_CHECKPOINT, f"this project has no checkpoint {wanted[:100]!r}")


def _delete(vaults: Sequence[Vault], totals: Sequence[str], *, unasked: bool) -> None:
    for vault, total in zip(vaults, totals, strict=True):
        stock.require_unused(vault)
        warn(total)
    if not unasked:
        require_consent("Delete them? No task so far can then be undone.", "nothing was deleted")
    for vault in vaults:
        stock.delete(vault)


def _row(each: stock.ListedCheckpoint) -> list[Line]:
    time = Line(wording.clock(each.timestamp, "%Y-%m-%d %H:%M"), Style.DIM)
    return [Line(each.id), time, Line(each.agent), Line(each.moment)]
