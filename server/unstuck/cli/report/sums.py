"""Adds the stored timeline and the audit log up into one account for each agent."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import evolve, frozen

from unstuck.shapes import WORKING, Action, Actor, State
from unstuck.store.timeline import Moment

_APPROVALS = ("approve", "answer", "force")
_REFUSALS = ("deny", "dismiss")
_RECOVERY_STEPS = ("remind", "restart", "interrupt", "repaint", "enter")


@frozen
class Stretch:
    start: int
    end: int
    state: State
    blocked: bool
    reason: str | None
    held: str | None

    @property
    def use(self) -> str:
        if self.blocked:
            return "blocked"
        return "working" if self.state in WORKING else "resting"


@frozen
class Account:
    run: str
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
    timeline: tuple[Stretch, ...]
    actions: tuple[Action, ...]


def accounts(
    moments: Iterable[Moment],
    actions: Iterable[Action],
    running: Collection[str],
    start: int,
    now: int,
) -> list[Account]:
    """Agents that lived between `start` and `now`. `running` has the runs that still do."""
    moments_of: dict[str, list[Moment]] = defaultdict(list)
    actions_of: dict[str, list[Action]] = defaultdict(list)
    for moment in moments:
        moments_of[moment.run].append(moment)
    for action in actions:
        if action.timestamp >= start:
            actions_of[action.run].append(action)
    found = []
    for run, own in moments_of.items():
        alive = run in running and own[-1].state is not State.EXITED
        # Of an agent whose server was killed, nothing is known after its last record.
        last_record = max([own[-1].timestamp, *(each.timestamp for each in actions_of[run])])
        end = now if alive else last_record
        if end >= start:
            timeline = _merged(_stretches(own, start, end))
            found.append(_account(own[-1], timeline, actions_of[run], alive))
    return found


def _stretches(moments: Sequence[Moment], start: int, end: int) -> Iterator[Stretch]:
    ends = [*(moment.timestamp for moment in moments[1:]), end]
    for moment, until in zip(moments, ends, strict=True):
        if until >= start:
            since = max(moment.timestamp, start)
            yield Stretch(
                since, max(since, until), moment.state, moment.blocked, moment.reason, moment.held
            )


def _merged(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    merged: list[Stretch] = []
    for stretch in stretches:
        if merged and evolve(merged[-1], start=stretch.start, end=stretch.end) == stretch:
            merged[-1] = evolve(merged[-1], end=stretch.end)
        else:
            merged.append(stretch)
    return tuple(merged)


def _account(
    last: Moment, timeline: tuple[Stretch, ...], actions: Sequence[Action], running: bool
) -> Account:
    spent: Counter[str] = Counter()
    for stretch in timeline:
        spent[stretch.use] += stretch.end - stretch.start
    approvals = [action for action in actions if action.action in _APPROVALS]
    return Account(
        run=last.run,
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
        held=len({stretch.held for stretch in timeline if stretch.held}),
        denied=_prompts(action for action in actions if action.action in _REFUSALS),
        recovery_steps=sum(action.action in _RECOVERY_STEPS for action in actions),
        escalations=sum(action.action == "escalate" for action in actions),
        timeline=timeline,
        actions=tuple(actions),
    )


def _prompts(actions: Iterable[Action]) -> int:
    """Retries and rungs of the ladder answer one asking."""
    return len({action.prompt_id or action.timestamp for action in actions})
