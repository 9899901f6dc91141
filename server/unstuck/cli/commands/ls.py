"""`unstuck ls`: the agents of the shared server, those that need a person first."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.client.lookup import resume_hint
from unstuck.cli.drawing import prompts, wording
from unstuck.cli.drawing.lines import (
    Line,
    Style,
    clipped_to_terminal,
    heading,
    print_lines,
    table,
    terminal_width,
    without_columns,
)
from unstuck.cli.drawing.quotas import quota_lines

if TYPE_CHECKING:
    from unstuck.cli.client.wire import AgentList, Snapshot

_HOW_TO_START = f"Start one with {wording.EXAMPLE_RUN}."
_SPARE = ("GUARDS", "PROJECT", "FOR", "ID", "TOKENS", "MODE")
_LEAST_NOTE = 24
_NOTE_ROWS = 3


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
    titles = heading("ID", "NAME", "STATE", "FOR", "MODE", "GUARDS", "PROJECT", "TOKENS", "NOTE")
    cells = [titles, *map(_row, listed["agents"])]
    if not any(agent["card"]["used"] for agent in listed["agents"]):
        cells = [[*row[:-2], row[-1]] for row in cells]
    header, *rows = _fitted(cells, terminal_width())
    print_lines(header)
    for agent, row in zip(listed["agents"], rows, strict=True):
        print_lines([*row, *clipped_to_terminal(_below(agent))])
    print_lines(list(quota_lines((it["quota"] for it in listed["agents"]), wording.now_ms())))
    return 0


def _fitted(cells: Sequence[Sequence[Line]], width: int) -> list[list[Line]]:
    """Each row's lines. On a terminal the other columns make way for the note, which wraps."""
    if not width:
        return [[line] for line in table(cells)]
    room = width - min(max(row[-1].width for row in cells), max(width // 3, _LEAST_NOTE)) - 2
    short = [[*(cell.clipped(width // 3) for cell in row[:-1]), row[-1]] for row in cells]
    spare = [title for title in _SPARE if title in map(str, cells[0])]
    starts = table([[*row[:-1], Line()] for row in without_columns(short, spare, room)])
    indent, fitted = max(start.width for start in starts) + 2, []
    for start, row in zip(starts, cells, strict=True):
        note = row[-1].wrapped(width - indent, _NOTE_ROWS)
        fitted.append([(Line() if n else start).fitted(indent) + it for n, it in enumerate(note)])
    return fitted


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
        Line(agent["card"]["used"] or "-"),
        Line(
            agent["card"]["note"],
            Style.YELLOW if agent["attention"] not in (None, "done") else Style.DIM,
        ),
    ]


def _below(agent: Snapshot) -> list[Line]:
    """A prompt's options or files go under the row."""
    prompt, lines = agent["prompt"], []
    if prompt and prompt["isChoice"]:
        lines = [Line(prompt["summary"]), *prompts.options(prompt)]
    elif prompt and len(prompt["changes"]) > 1:
        lines = prompts.file_lines(prompt)
    return [Line("    ") + line for line in lines]
