"""Which other agents worked in a project when, in any server and in any mode."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from unstuck.process.clock import epoch_now
from unstuck.process.probes import is_interactive_shell
from unstuck.profiles.loading import GENERAL
from unstuck.project.recording import ENDED_LATE
from unstuck.project.vault import Vault
from unstuck.project.worktree import find_worktree
from unstuck.shapes import WORKING, State
from unstuck.store.agent_list import AgentListStore, StoredAgent
from unstuck.store.checkpoints import Ledger, Span
from unstuck.store.timeline import Timeline, TimelineEntry

_Period = tuple[float, float]


def at_work_during(vault: Vault, ledger: Ledger, spans: Sequence[Span]) -> str:
    """Their names, in words. Empty if there were none."""
    periods = [(_start_of(vault, each), each.ended_at or epoch_now()) for each in spans]
    return _names(vault, ledger, periods)


def at_work_now(vault: Vault, ledger: Ledger) -> str:
    return _names(vault, ledger, [(epoch_now(), math.inf)])


def present_in(vault: Vault, ledger: Ledger) -> str:
    """Those that run in the project, at work or not."""
    agents = AgentListStore(vault.state_folder)
    entries = {run: agents.running(run) for run in agents.keys() if run not in ledger.runs}  # noqa: SIM118
    names = {it.name for run, it in entries.items() if it and _works_in(vault, run, it.cwd)}
    return " and ".join(sorted(names))


def _names(vault: Vault, ledger: Ledger, ours: Sequence[_Period]) -> str:
    since = min(start for start, _ in ours)
    theirs = (*_by_ledgers(vault, ledger, since), *_by_states(vault, ledger, since))
    names = {name for name, (start, end) in theirs if any(start < b and a < end for a, b in ours)}
    return " and ".join(sorted(names))


def _by_ledgers(vault: Vault, ledger: Ledger, since: float) -> Iterator[tuple[str, _Period]]:
    """These know of undos, and of a script, which shows no state while it works."""
    agents = AgentListStore(vault.state_folder)
    for other in vault.ledgers.ledgers():
        if other.root != ledger.root or other.runs[0] == ledger.runs[0]:
            continue
        entry = agents.running(other.runs[-1])
        if entry and not other.turns and _is_script(entry):
            yield other.name, (vault.ledgers.path(other.runs[0]).stat().st_mtime * 1000, math.inf)
        for span in other.spans:
            end: float | None = span.ended_at
            if span is other.spans[-1] and end is None and entry:
                end = math.inf
            elif end is None or ENDED_LATE in span.notices:
                # The span was cut off at some time after this, and must not count for ever.
                end = span.started_at + 1
            if end > since:
                yield other.name, (_start_of(vault, span), end)


def _by_states(vault: Vault, ledger: Ledger, since: float) -> Iterator[tuple[str, _Period]]:
    """These know of agents that make no checkpoints."""
    agents = AgentListStore(vault.state_folder)
    running = set(filter(agents.running, agents.keys()))
    entries = sorted(Timeline(vault.state_folder).since(since, running), key=lambda it: it.run)
    for run, group in groupby(entries, lambda it: it.run):
        own = list(group)
        if run in ledger.runs or not _works_in(vault, run, own[-1].cwd):
            continue
        times = [
            *(each.timestamp for each in own),
            math.inf if run in running else own[-1].timestamp,
        ]
        for entry, period in zip(own, pairwise(times), strict=True):
            if _is_mid_turn(entry):
                yield entry.name, period


def _works_in(vault: Vault, run: str, cwd: str) -> bool:
    """A CLI may have left the folder that it was started in, for a worktree that it made."""
    if ledger := vault.ledgers.get(run):
        return ledger.root == str(vault.root)
    return find_worktree(cwd, vault.project.env).root == vault.root


def _is_script(entry: StoredAgent) -> bool:
    """A script's whole run is one turn, which is entered only when it exits."""
    return entry.cli_type == GENERAL and not is_interactive_shell(list(entry.command))


def _is_mid_turn(entry: TimelineEntry) -> bool:
    return entry.state in WORKING or (entry.blocked and entry.state is not State.ERROR)


def _start_of(vault: Vault, span: Span) -> int:
    """A turn is seen to have begun some time after its first checkpoint."""
    return (span.before and vault.load(span.before).manifest.saved_at) or span.started_at
