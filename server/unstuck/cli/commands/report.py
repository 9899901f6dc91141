"""`unstuck report`: what each agent did, from the stored files, so no server has to run."""

from __future__ import annotations

import argparse
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve

from unstuck.cli.client.arguments import add_json, duration_ms, show
from unstuck.cli.drawing.lines import Line, print_lines
from unstuck.cli.drawing.wording import duration, now_ms
from unstuck.cli.report.needs import needs_of, opening
from unstuck.cli.report.page import page
from unstuck.cli.report.totals import AgentReport, agent_reports
from unstuck.cli.report.turns import task_reports, turn_reports
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.shapes import Turn
from unstuck.store.agent_list import AgentListStore
from unstuck.store.audit import AuditLog
from unstuck.store.checkpoints import CheckpointStore
from unstuck.store.timeline import Timeline
from unstuck.store.turns import TurnFile

_WIDEST = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", nargs="?", help="only this name or id")
    parser.add_argument(
        "--since", metavar="DURATION", type=duration_ms, default="24h", help="(default: 24h)"
    )
    parser.add_argument("--all", action="store_true", help="list every change and every action")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    folder, now = paths.state_folder(), int(now_ms())
    agent_list = AgentListStore(folder)
    running = set(agent_list.keys()) - {key for key, _ in agent_list.orphans()}
    actions = AuditLog(folder).since(now - args.since)
    timeline = Timeline(folder).since(now - args.since, running | {each.run for each in actions})
    found = [
        report
        for report in agent_reports(timeline, actions, running, now - args.since, now)
        if args.agent in (None, report.name, report.agent_id)
    ]
    if args.agent and not found:
        cause = f"no agent had the name or id '{args.agent}' in the last {duration(args.since)}"
        raise UnstuckError(Code.UNKNOWN_AGENT, cause)
    found = list(_with_turns(found, folder, now - args.since))
    if args.json or not found:
        result = {"agents": [to_wire(report) for report in found]}
        return show(args, result, f"No agent ran in the last {duration(args.since)}.")
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    pages = (page(report, width, everything=args.all) for report in found)
    parts = filter(None, map(list, (opening(found, width), *pages)))
    print_lines([line for lines in parts for line in (Line(), *lines)][1:])
    return 0


def _with_turns(reports: Sequence[AgentReport], folder: Path, start: int) -> Iterator[AgentReport]:
    stored, checkpoints = TurnFile(folder).since(start), CheckpointStore(folder)
    for report in reports:
        own = stored.get(report.run, [])
        ledger = checkpoints.of_run(report.run) if own else None
        others = [
            each
            for each in reports
            if (each.name, each.cwd) == (report.name, report.cwd) and each is not report
        ]
        turns = turn_reports(own, ledger, report.actions, running=report.running)
        begun = _begun_before(own[0], others, stored) if own else {}
        told = evolve(report, turns=turns, tasks=tuple(task_reports(turns, ledger, begun)))
        superseded = any(each.start >= report.end for each in others)
        entry = AgentListStore(folder).get(report.run)
        yield evolve(told, needs=tuple(needs_of(told, entry, superseded=superseded)))


def _begun_before(
    first: Turn, others: Sequence[AgentReport], stored: Mapping[str, Sequence[Turn]]
) -> dict[int, str | None]:
    """The message of a task that goes on after a resume. Its turns are numbered without a gap."""
    turns = (turn for each in others for turn in stored.get(each.run, ()))
    opening = first
    for turn in sorted(turns, key=lambda turn: turn.started_at, reverse=True):
        precedes = turn.number + 1 == opening.number and turn.started_at < opening.started_at
        if precedes and turn.task == first.task:
            opening = turn
    return {first.task: opening.message}
