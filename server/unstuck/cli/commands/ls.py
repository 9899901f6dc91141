"""`unstuck ls`: the agents of the shared server, those that need a person first."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.client.lookup import resume_hint
from unstuck.cli.drawing import prompts, wording
from unstuck.cli.drawing.lines import Line, Style, clipped_to_terminal, heading, print_lines, table

if TYPE_CHECKING:
    from unstuck.cli.client.wire import AgentList, Snapshot

_HOW_TO_START = f"Start one with {wording.EXAMPLE_RUN}."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    listed: AgentList = {"agents": []}
    if connection := shared.join():
        with connection:
            listed = connection.call("agent/list")
    if args.json:
        return show(args, listed)
    if not listed["agents"]:
        return show(args, listed, f"No agents. {resume_hint() or _HOW_TO_START}")
    titles = heading("ID", "NAME", "STATE", "FOR", "MODE", "GUARDS", "PROJECT", "NOTE")
    header, *rows = table([titles, *map(_row, listed["agents"])])
    print_lines(clipped_to_terminal([header]))
    for agent, row in zip(listed["agents"], rows, strict=True):
        print_lines(clipped_to_terminal([row, *_below(agent)]))
    return 0


def _row(agent: Snapshot) -> list[Line]:
    activity = agent["activity"]
    return [
        Line(agent["agentId"], Style.DIM),
        Line(agent["name"]),
        Line(wording.doing(agent), wording.state_style(activity["state"])[2]),
        Line(wording.duration(wording.now_ms() - agent["card"]["since"])),
        Line(wording.mode_of(agent)),
        Line(agent["approval"]["coverage"]),
        Line(wording.place(agent)),
        Line(
            agent["card"]["note"],
            Style.YELLOW if agent["attention"] not in (None, "done") else Style.DIM,
        ),
    ]


def _below(agent: Snapshot) -> list[Line]:
    """A prompt's options or files go under the row, since on a terminal its end is cut off."""
    prompt, lines = agent["prompt"], []
    if prompt and prompt["isChoice"]:
        lines = [Line(prompt["summary"]), *prompts.options(prompt)]
    elif prompt and len(prompt["changes"]) > 1:
        lines = prompts.file_lines(prompt)
    return [Line("    ") + line for line in lines]
