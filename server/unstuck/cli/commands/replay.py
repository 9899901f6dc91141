"""`unstuck replay`: what a live agent's client would have been told."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from unstuck.cli.playback import add_playback_arguments, play_back
from unstuck.cli.printing import print_json, printable
from unstuck.parsing.convert import to_wire
from unstuck.replay import Notification, load_recording
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_playback_arguments(parser, "an asciicast v2 or v3 file, which may be gzipped")


def run(args: argparse.Namespace) -> int:
    notifications = play_back(load_recording(args.file), args).notifications
    if args.json:
        for each in notifications:
            print_json({"t": each.t, "method": each.method, "params": to_wire(each.params)})
    else:
        for line in _describe(notifications):
            print(printable(line))
    return 0


def _describe(notifications: Iterable[Notification]) -> Iterator[str]:
    last_state = None
    for each in notifications:
        if isinstance(each.params, Action):
            yield f"{each.t:8.2f}s  {_action(each.params)}"
        elif (state := _state(each.params.snapshot)) != last_state:
            last_state = state
            yield f"{each.t:8.2f}s  {state}"


def _action(action: Action) -> str:
    keys = f" with {action.keys!r}" if action.keys else ""
    return f"-> {action.actor}: {action.action}{keys} ({action.reason})"


def _state(snapshot: Snapshot) -> str:
    activity, prompt = snapshot.activity, snapshot.prompt
    parts = [activity.state, activity.tool, snapshot.health.reason]
    if prompt:
        parts += [f"{prompt.id} {prompt.kind}", prompt.subject, snapshot.approval.phase]
    elif snapshot.attention:
        parts.append(f"attention: {snapshot.attention}")
    return "  ".join(filter(None, parts))
