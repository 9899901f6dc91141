"""`unstuck explain`: why a screen is read as it is, with all that a bug report needs."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from unstuck import __version__, limits
from unstuck.cli.client.arguments import show
from unstuck.cli.client.lookup import agent_named, id_of
from unstuck.cli.playback import add_playback_arguments, play_back
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.replay import load_recording

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Explanation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = "an agent's name or id, a recording, or a text file of one screen"
    add_playback_arguments(parser, what, "AGENT|FILE")
    parser.add_argument("--at", type=float, metavar="SECONDS", help="the moment; else the end")


def run(args: argparse.Namespace) -> int:
    if args.at is not None and not 0 <= args.at <= limits.RECORDING_SECONDS:
        cause = f"--at must be from 0 to {limits.RECORDING_SECONDS} seconds"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    try:
        explanation, when = _of_a_file(args)
    except FileError as error:
        if args.file.exists() and not args.file.is_dir():
            raise
        explanation, when = _of_an_agent(args, error)
    return show(args, explanation, *_describe(explanation, when))


def _of_a_file(args: argparse.Namespace) -> tuple[Explanation, str]:
    player = play_back(load_recording(args.file, or_screen=True), args, args.at)
    return cast("Explanation", to_wire(player.session.explain())), f"at {player.ms / 1000:g} s"


def _of_an_agent(args: argparse.Namespace, no_file: FileError) -> tuple[Explanation, str]:
    try:
        with agent_named(str(args.file)) as (connection, agent):
            if args.at is not None or args.cli:
                raise UnstuckError(Code.INVALID_PARAMS, "--at and --cli are only for a file")
            return connection.call("agent/explain", id_of(agent)), f"agent {agent['name']}"
    except UnstuckError as error:
        if error.code is not Code.UNKNOWN_AGENT:
            raise
        raise UnstuckError(no_file.code, f"{no_file}, and {error}") from None


def _describe(explanation: Explanation, when: str) -> Iterator[str]:
    snapshot, rules = explanation["snapshot"], explanation["rules"]
    activity, prompt, health = snapshot["activity"], snapshot["prompt"], snapshot["health"]
    options = prompt["options"] if prompt else ()
    facts = {
        "Read by": f"unstuck {__version__}, profile {snapshot['cliType']}, {when}",
        "State": f"{activity['state']} (confidence {activity['confidence']:g})",
        "Tool": activity["tool"],
        "Health": ": ".join(filter(None, (health["status"], health["reason"]))),
        "Prompt": f"{prompt['kind']}, score {prompt['score']}" if prompt else "none",
        "Subject": prompt and prompt["subject"],
        "Question": prompt and prompt["question"],
        "Options": "; ".join(f"{o['id']} {o['label']} [{o['kind']}]" for o in options),
        "Notice": snapshot["approval"]["notice"],
        "Decision": explanation["decision"],
    }
    yield from (f"{name:<9} {fact}" for name, fact in facts.items() if fact)
    yield from ("", "Rules that matched" if rules else "No rule matched")
    yield from (f"  {each['rule']}: {each['text']}" for each in rules)
    yield from ("", "Signals")
    yield from (f"  {name}: {value}" for name, value in explanation["signals"].items() if value)
    yield from ("", f"Screen ({snapshot['cols']}x{snapshot['rows']})")
    rows = "\n".join(snapshot["screen"] or ()).rstrip().split("\n")
    yield from (f"{number:4} | {row}".rstrip() for number, row in enumerate(rows, 1))
