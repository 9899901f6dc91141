"""`unstuck learned`: list or forget learned prompts, and allowed commands and tools."""

from __future__ import annotations

import argparse

from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.drawing import wording
from unstuck.cli.drawing.actions import keys_named
from unstuck.cli.drawing.lines import Line, Style, heading, print_lines, table
from unstuck.config import paths
from unstuck.parsing.convert import to_wire
from unstuck.store.learned import LearnedStore
from unstuck.wire.guarding import LearnedEntry, LearnedList


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--forget", metavar="ID", nargs="+", default=[], help="running servers forget it at once"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    store = LearnedStore(paths.state_folder())
    for entry_id in args.forget:
        store.forget(entry_id)
    entries = store.entries()
    if args.json or args.forget or not entries:
        lines = [f"Forgot {entry_id}." for entry_id in args.forget] or ["Nothing is learned."]
        return show(args, to_wire(LearnedList(tuple(entries))), *lines)
    titles = heading("ID", "SAVED", "KIND", "FOR", "KEYS", "TEXT")
    print_lines(table([titles, *map(_row, entries)]))
    return 0


def _row(entry: LearnedEntry) -> list[Line]:
    return [
        Line(entry.id),
        Line(wording.clock(entry.timestamp, "%Y-%m-%d"), Style.DIM),
        Line(entry.kind),
        Line(wording.short_path(entry.scope)),
        Line(keys_named(entry.keys or "")),
        Line(entry.text),
    ]
