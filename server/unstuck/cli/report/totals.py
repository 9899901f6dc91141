"""Adds the stored timeline and the audit log up into one report for each agent."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import evolve, frozen

from unstuck.cli.report.turns import REFUSALS, TaskReport, TurnReport
from unstuck.shapes import WORKING, Actor, CheckStatus, Coverage, State
from unstuck.shapes.actions import RECOVERY_STEPS, Action
from unstuck.shapes.usage import Usage
from unstuck.store.timeline import TimelineEntry

_APPROVALS = ("approve", "answer", "force")


@frozen
class Interval:
    start: int
    end: int
    state: State
    blocked: bool
    reason: str | None
    held: str | None

    @property
    def category(self) -> str:
        if self.blocked:
            return "blocked"
        return "working" if self.state in WORKING else "resting"


@frozen
class AgentReport:
    run: str
    """The latest of `runs`."""
    runs: tuple[str, ...]
    """Several, if it has been resumed."""
    agent_id: str
    name: str
    cwd: str
    running: bool
    start: int
    end: int
    working_ms: int
    blocked_ms: int
    resting_ms: int
    approved_automatically: int
    approved_by_a_person: int
    held: int
    denied: int
    recovery_steps: int
    escalations: int
    coverage: Coverage | None
    """What the guard saw at the end."""
    covered_ms: int
    """How much of `working_ms` it saw every call."""
    timeline: tuple[Interval, ...]
    actions: tuple[Action, ...]
    check: CheckStatus | None = None
    """Of a program that showed no turn."""
    turns: tuple[TurnReport, ...] = ()
    tasks: tuple[TaskReport, ...] = ()
    needs: tuple[str, ...] = ()
    usage: Usage | None = None
    """Of `turns`."""


def agent_reports(
    entries: Iterable[TimelineEntry],
    actions: Iterable[Action],
    running: Collection[str],
    start: int,
    now: int,
) -> list[AgentReport]:
    """One report for each agent that ran since `start`. `running` holds the live run ids."""
    entries_of: dict[str, list[TimelineEntry]] = defaultdict(list)
    actions_of: dict[str, list[Action]] = defaultdict(list)
    for entry in entries:
        entries_of[entry.run].append(entry)
    for action in actions:
        if action.timestamp >= start:
            actions_of[action.run].append(action)
    found = []
    for run, own in entries_of.items():
        alive = run in running and own[-1].state is not State.EXITED
        # If the server was killed, nothing is known after the agent's last record.
        last_record = max([own[-1].timestamp, *(each.timestamp for each in actions_of[run])])
        end = now if alive else last_record
        if end >= start:
            timeline = _merged(_intervals(own, start, end))
            covered_ms = _covered_ms(own, start, end)
            found.append(_report(own[-1], timeline, actions_of[run], alive, covered_ms))
    return found


def _intervals(entries: Sequence[TimelineEntry], start: int, end: int) -> Iterator[Interval]:
    ends = [*(entry.timestamp for entry in entries[1:]), end]
    for entry, until in zip(entries, ends, strict=True):
        if until >= start:
            since = max(entry.timestamp, start)
            yield Interval(
                since, max(since, until), entry.state, entry.blocked, entry.reason, entry.held
            )


def _covered_ms(entries: Sequence[TimelineEntry], start: int, end: int) -> int:
    ends = [*(entry.timestamp for entry in entries[1:]), end]
    return sum(
        max(0, until - max(entry.timestamp, start))
        for entry, until in zip(entries, ends, strict=True)
        if entry.coverage is Coverage.CALLS and entry.state in WORKING and not entry.blocked
    )


def _merged(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    merged: list[Interval] = []
    for interval in intervals:
        if merged and evolve(merged[-1], start=interval.start, end=interval.end) == interval:
            merged[-1] = evolve(merged[-1], end=interval.end)
        else:
            merged.append(interval)
    return tuple(merged)


def _report(
    last: TimelineEntry,
    timeline: tuple[Interval, ...],
    actions: Sequence[Action],
    running: bool,
    covered_ms: int,
) -> AgentReport:
    spent: Counter[str] = Counter()
    for interval in timeline:
        spent[interval.category] += interval.end - interval.start
    approvals = [action for action in actions if action.action in _APPROVALS]
    return AgentReport(
        run=last.run,
        runs=(last.run,),
        agent_id=last.agent_id,
        name=last.name,
        cwd=last.cwd,
        running=running,
        start=timeline[0].start,
        end=timeline[-1].end,
        working_ms=spent["working"],
        blocked_ms=spent["blocked"],
        resting_ms=spent["resting"],
        approved_automatically=_prompts(a for a in approvals if a.actor is not Actor.PERSON),
        approved_by_a_person=_prompts(a for a in approvals if a.actor is Actor.PERSON),
        held=len({interval.held for interval in timeline if interval.held}),
        denied=_prompts(action for action in actions if action.action in REFUSALS),
        recovery_steps=sum(action.action in RECOVERY_STEPS for action in actions),
        escalations=sum(action.action == "escalate" for action in actions),
        coverage=last.coverage,
        covered_ms=covered_ms,
        timeline=timeline,
        actions=tuple(actions),
        check=last.check,
    )


def _prompts(actions: Iterable[Action]) -> int:
    """Count prompts, not actions: retries and fallback keys belong to the same prompt."""
    return len({action.prompt_id or action.timestamp for action in actions})
