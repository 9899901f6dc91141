"""Reads the stored files into a report for each agent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve

from unstuck.cli.drawing.wording import duration, now_ms
from unstuck.cli.report.needs import as_seen, needs_of
from unstuck.cli.report.overview import Overview, overview_of
from unstuck.cli.report.resumes import with_resumes_joined
from unstuck.cli.report.totals import AgentReport, agent_reports
from unstuck.cli.report.turns import task_reports, turn_reports
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.shapes.turns import Turn
from unstuck.shapes.usage import total_of
from unstuck.store.agent_list import AgentListStore
from unstuck.store.audit import AuditLog
from unstuck.store.checkpoints import CheckpointStore
from unstuck.store.seen import SeenMarks
from unstuck.store.timeline import Timeline
from unstuck.store.turns import TurnFile


def reports_since(since_ms: int, agent: str | None = None) -> list[tuple[AgentReport, Overview]]:
    """The latest first. `agent` is a name or an id."""
    folder, now = paths.state_folder(), int(now_ms())
    agent_list = AgentListStore(folder)
    running = set(agent_list.keys()) - {key for key, _ in agent_list.orphans()}
    actions = AuditLog(folder).since(now - since_ms)
    timeline = Timeline(folder).since(now - since_ms, running | {each.run for each in actions})
    turns = TurnFile(folder).since(now - since_ms)
    earlier = {entry.run: entry.earlier_run for entry in timeline if entry.earlier_run}
    runs = agent_reports(timeline, actions, running, now - since_ms, now)
    agents = with_resumes_joined(runs, earlier, turns)
    found = [report for report in agents if agent in (None, report.name, report.agent_id)]
    if agent and not found:
        cause = f"no agent had the name or id '{agent}' in the last {duration(since_ms)}"
        raise UnstuckError(Code.UNKNOWN_AGENT, cause)
    return list(_completed(found, folder, turns, SeenMarks(folder).since(now - since_ms)))


def _completed(
    reports: Sequence[AgentReport],
    folder: Path,
    stored: Mapping[str, Sequence[Turn]],
    seen: Mapping[str, int],
) -> Iterator[tuple[AgentReport, Overview]]:
    """Adds each one's tasks and needs. `reports` has the latest first."""
    ledgers = {run: ledger for ledger in CheckpointStore(folder).ledgers() for run in ledger.runs}
    later: dict[str, dict[str, int]] = defaultdict(dict)
    for report in reports:
        seen_at = max(seen.get(run, -1) for run in report.runs)
        own = {
            turn.number: as_seen(turn, seen_at)
            for run in report.runs
            for turn in stored.get(run, ())
        }
        ledger = next((ledgers[run] for run in report.runs if run in ledgers), None)
        turns = turn_reports([*own.values()], ledger, report.actions, running=report.running)
        told = evolve(report, turns=turns, tasks=tuple(task_reports(turns, ledger)))
        told = evolve(told, usage=total_of(turn.usage for turn in turns))
        namesakes, entry = later[report.name], AgentListStore(folder).get(report.run)
        superseded = namesakes.get(report.cwd, -1) >= report.end
        told = evolve(told, needs=tuple(needs_of(told, entry, seen_at, superseded=superseded)))
        yield told, overview_of(told, ledger, entry, report.run if namesakes else report.name)
        namesakes.setdefault(report.cwd, report.start)
