"""One agent's account, laid out for a person's morning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from unstuck.cli.drawing import actions, wording
from unstuck.cli.drawing.lines import Line, Style, joined, spread, table
from unstuck.cli.report.sums import Account, Stretch
from unstuck.parsing.convert import to_wire
from unstuck.shapes import Action, State

# Use: (cell, style). The cells differ too, for a page with no colour.
_CELLS = {
    "working": ("█", Style.GREEN),
    "blocked": ("▒", Style.RED),
    "resting": ("·", Style.DIM),
}
_NOTABLE_BLOCK_MS = 15_000
_TIME = "%H:%M:%S"


def page(account: Account, width: int, *, everything: bool) -> Iterator[Line]:
    """Unless `everything` is asked for, routine approvals and changes of state are only summed."""
    yield Line(account.name, Style.BOLD) + Line(
        f"  {account.agent_id} · {wording.short_path(account.cwd)} · {_ending(account)}", Style.DIM
    )
    if account.end > account.start:
        yield _strip(account, width)
    ends = (Line(wording.clock(each), Style.DIM) for each in (account.start, account.end))
    yield spread(next(ends), next(ends), width)
    yield _times(account)
    yield _counts(account)
    events = [
        (stretch.start, _stretch_row(stretch))
        for stretch in account.timeline
        if everything or _is_notable(stretch)
    ] + [
        (action.timestamp, _action_row(action))
        for action in account.actions
        if everything or action.action != "approve"
    ]
    for line in table([row for _, row in sorted(events, key=lambda event: event[0])]):
        yield Line("  ") + line
    yield from _approved(account, width)


def _ending(account: Account) -> str:
    state = wording.look_of(account.timeline[-1].state)[1]
    if account.running:
        return f"now {state}"
    return state if account.timeline[-1].state is State.EXITED else f"last seen {state}"


def _strip(account: Account, width: int) -> Line:
    """Each cell shows what took up most of its time."""
    step = (account.end - account.start) / width
    spent: list[Counter[str]] = [Counter(resting=0) for _ in range(width)]
    for stretch in account.timeline:
        first, last = ((each - account.start) / step for each in (stretch.start, stretch.end))
        for cell in range(int(first), min(int(last) + 1, width)):
            spent[cell][stretch.use] += round(1000 * (min(last, cell + 1) - max(first, cell)))
    return joined("", (Line(*_CELLS[cell.most_common(1)[0][0]]) for cell in spent))


def _times(account: Account) -> Line:
    spent = (account.working_ms, account.blocked_ms, account.resting_ms)
    return joined(
        "   ",
        (
            Line(*cell) + f" {use} {wording.span(milliseconds)}"
            for (use, cell), milliseconds in zip(_CELLS.items(), spent, strict=True)
        ),
    )


def _counts(account: Account) -> Line:
    return Line(
        f"approved {account.approved_automatically} automatically and"
        f" {account.approved_by_a_person} by a person · held {account.held}"
        f" · denied {account.denied} · recovery steps {account.recovery_steps}"
        f" · escalated {account.escalations}"
    )


def _approved(account: Account, width: int) -> Iterator[Line]:
    prompts = {each.prompt_id: each.subject for each in account.actions if each.action == "approve"}
    for subject, times in Counter(filter(None, prompts.values())).most_common():
        label = Line(f"  approved {times:>3}×  ", Style.GREEN)
        yield (label + subject).clipped(width)


def _is_notable(stretch: Stretch) -> bool:
    if stretch.held or stretch.state in (State.ERROR, State.STALLED, State.EXITED):
        return True
    return stretch.blocked and stretch.end - stretch.start >= _NOTABLE_BLOCK_MS


def _stretch_row(stretch: Stretch) -> list[Line]:
    _, word, style = wording.look_of(stretch.state)
    lasted = "" if stretch.start == stretch.end else wording.span(stretch.end - stretch.start)
    return [
        Line(wording.clock(stretch.start, _TIME), Style.DIM),
        Line("held" if stretch.held else word, Style.RED if stretch.blocked else style),
        Line(lasted),
        Line(stretch.reason or ""),
    ]


def _action_row(action: Action) -> list[Line]:
    fields = to_wire(action)
    return [
        Line(wording.clock(action.timestamp, _TIME), Style.DIM),
        actions.verb(fields),
        Line(action.actor),
        actions.grounds(fields),
    ]
