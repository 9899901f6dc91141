"""`unstuck explain`: why a screen is read as it is. It is what a bug report needs."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from unstuck import __version__, limits
from unstuck.cli.playback import add_playback_arguments, play_back
from unstuck.cli.printing import print_json, printable
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.replay import load_recording
from unstuck.shapes import Explanation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_playback_arguments(parser, "a recording, or a text file of one screen")
    parser.add_argument("--at", type=float, metavar="SECONDS", help="the moment; else the end")


def run(args: argparse.Namespace) -> int:
    if args.at is not None and not 0 <= args.at <= limits.RECORDING_SECONDS:
        cause = f"--at must be from 0 to {limits.RECORDING_SECONDS} seconds"
        raise UnstuckError(Code.INVALID_PARAMS, cause)
    player = play_back(load_recording(args.file, or_screen=True), args, args.at)
    explanation = player.session.explain()
    if args.json:
        print_json(to_wire(explanation))
    else:
        for line in _describe(explanation, player.ms / 1000):
            print(printable(line))
    return 0


def _describe(explanation: Explanation, at: float) -> Iterator[str]:
    snapshot = explanation.snapshot
    activity, prompt, health = snapshot.activity, snapshot.prompt, snapshot.health
    facts = {
        "Read by": f"unstuck {__version__}, profile {snapshot.cli_type}, at {at:g} s",
        "State": f"{activity.state} (confidence {activity.confidence:g})",
        "Tool": activity.tool,
        "Health": f"{health.status}: {health.reason}" if health.reason else health.status,
        "Prompt": f"{prompt.kind}, score {prompt.score}" if prompt else "none",
        "Subject": prompt and prompt.subject,
        "Options": prompt and "; ".join(f"{o.id} {o.label} [{o.kind}]" for o in prompt.options),
        "Notice": snapshot.approval.notice,
        "Decision": explanation.decision,
    }
    yield from (f"{name:<9} {fact}" for name, fact in facts.items() if fact)
    yield from ("", "Rules that matched" if explanation.rules else "No rule matched")
    yield from (f"  {each.rule}: {each.text}" for each in explanation.rules)
    yield from ("", "Signals")
    yield from (f"  {name}: {value}" for name, value in explanation.signals.items() if value)
    yield from ("", f"Screen ({snapshot.cols}x{snapshot.rows})")
    rows = "\n".join(snapshot.screen or ()).rstrip().split("\n")
    yield from (f"{number:4} | {row}".rstrip() for number, row in enumerate(rows, 1))
