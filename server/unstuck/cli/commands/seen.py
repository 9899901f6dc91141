"""`unstuck seen`: take what needs you off the cards and the report, also with no server."""

from __future__ import annotations

import argparse

from unstuck.cli.client import shared
from unstuck.cli.drawing.wording import now_ms
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.store.seen import SeenMark, SeenMarks
from unstuck.store.timeline import Timeline

_MONTH_MS = 31 * 24 * 3_600_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("agent", metavar="AGENT", nargs="?", help="its name or id")
    which.add_argument("--all", action="store_true", help="every agent, also those that have gone")


def run(args: argparse.Namespace) -> int:
    marked = False
    if connection := shared.join():
        with connection:
            for agent in connection.call("agent/list")["agents"]:
                if args.agent in (None, agent["name"], agent["agentId"]):
                    connection.call("agent/markSeen", {"agentId": agent["agentId"]})
                    marked = True
    if args.all or not marked:
        _mark_stored(args.agent)
    return 0


def _mark_stored(name: str | None) -> None:
    folder, now = paths.state_folder(), int(now_ms())
    entries = Timeline(folder).newest_since(now - _MONTH_MS, lambda entry: entry.timestamp)
    runs = {entry.run for entry in entries if name in (None, entry.name)}
    if name and not runs:
        raise UnstuckError(Code.UNKNOWN_AGENT, f"no agent has had the name '{name}'")
    for each in runs:
        SeenMarks(folder).append(SeenMark(each, now))
