"""Saves an agent's checkpoints, and enters them in its ledger."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from attrs import evolve, frozen

from unstuck.process.clock import epoch_now
from unstuck.project import damage, fitting, history, pruning
from unstuck.project.altered_tests import altered_tests
from unstuck.project.arrivals import brought_in
from unstuck.project.authors import CallTime, by_another_hand
from unstuck.project.changes import (
    Change,
    compare,
    followed_by,
    is_log,
    line_counts,
    reason_for,
    some_of,
    trees_of,
)
from unstuck.project.saving import Saved, nothing_left
from unstuck.project.vault import Bounds, Checkpoint, Manifest, Vault
from unstuck.store.checkpoints import Ledger, Span, SpanKind, Totals
from unstuck.store.records import naming_failures

ENDED_LATE = "The turn's end was saved later, so it may hold changes that are not the agent's"
NO_ROOM = "The turn's first checkpoint made room for newer ones, under `checkpointStoreMb`"


@frozen
class Recorded:
    ledger: Ledger
    newest_ms: float = 0
    """If the files were saved: when the last of their changes was made."""
    left_out: str | None = None


@frozen
class Recorder:
    state_folder: Path
    blank: Ledger
    """Who the agent is now. Its spans are read from disk."""
    env: Mapping[str, str]
    bounds: Bounds
    cwd: str | None = None
    """The folder in which the agent was started."""
    calls: Sequence[CallTime] = ()
    """The calls of the turn that has just ended, if all were heard."""

    def prepare(self) -> Recorded:
        """The checkpoint from which a turn may soon start, or a held call run."""
        with self.opened() as (vault, ledger):
            own = evolve(ledger, ready=None)
            saved = pruning.save_within(vault, self.bounds, own, drop_ignored=not open_turns(own))
            ledger = evolve(self.reread(vault), ready=saved.checkpoint.id)
            vault.ledgers.save(ledger)
            return self._outcome(vault, ledger, saved)

    def begin(
        self,
        number: int,
        task: int,
        notices: tuple[str, ...] = (),
        *,
        prepared: bool,
        follows: bool = False,
    ) -> Recorded:
        """`follows` says that the open turn has ended just now."""
        with self.opened() as (vault, ledger):
            before = ledger.ready if prepared else None
            if prepared and before is None:
                notices += (NO_ROOM,)
            for span in open_turns(ledger):
                if before:
                    late = () if follows and span.turn == number - 1 else (ENDED_LATE,)
                    ledger = close(vault, ledger, span, vault.load(before), self.calls, *late)
            notices += self._about_ignored_folder(vault, vault.latest())
            span = Span(ledger.next_id, SpanKind.TURN, number, epoch_now(), before, task=task)
            ledger = ledger.with_span(evolve(span, notices=notices))
            vault.ledgers.save(ledger)
            return Recorded(ledger)

    def note_approval(self) -> Recorded:
        with self.opened() as (vault, ledger):
            for span in open_turns(ledger)[-1:]:
                vault.ledgers.save(ledger.with_span(evolve(span, held=ledger.ready)))
            return Recorded(ledger)

    def end(self, *, late: bool = False) -> Recorded:
        with self.opened() as (vault, ledger):
            if not open_turns(ledger):
                # Saving enters the run of an agent that has been resumed.
                vault.ledgers.save(ledger)
                return Recorded(ledger)
            if not os.path.lexists(vault.root) and (latest := vault.latest()):
                saved = nothing_left(vault, latest)
            else:
                saved = pruning.save_within(vault, self.bounds, ledger)
            ledger = self.reread(vault)
            for span in (spans := open_turns(ledger)):
                notices = (ENDED_LATE,) if late or span is not spans[-1] else ()
                ledger = close(vault, ledger, span, saved.checkpoint, self.calls, *notices)
            vault.ledgers.save(ledger)
            return self._outcome(vault, ledger, saved)

    def sweep(self) -> None:
        vault = Vault(self.state_folder, Path(self.blank.root), self.env)
        pruning.sweep(vault, epoch_now())

    @contextmanager
    def opened(self) -> Iterator[tuple[Vault, Ledger]]:
        vault = Vault(self.state_folder, Path(self.blank.root), self.env)
        with vault.locked(), naming_failures(vault.folder):
            yield vault, self.reread(vault)

    def reread(self, vault: Vault) -> Ledger:
        """Saving may have dropped old turns to make room."""
        stored = vault.ledgers.get(self.blank.runs[0]) or self.blank
        if stored.root != self.blank.root:
            # The agent has moved to its own worktree, and another vault has those checkpoints.
            stored = self.blank
        limit = self.bounds.total_bytes
        return evolve(self.blank, spans=stored.spans, ready=stored.ready, store_bytes=limit)

    def _outcome(self, vault: Vault, ledger: Ledger, saved: Saved) -> Recorded:
        notices = self._about_ignored_folder(vault, saved.checkpoint)
        if reasons := saved.checkpoint.manifest.left_out:
            notices += (f"Checkpoints leave out {some_of(reasons)}",)
        return Recorded(ledger, max(saved.newest_ms, 1), ". ".join(notices) or None)

    def _about_ignored_folder(self, vault: Vault, latest: Checkpoint | None) -> tuple[str, ...]:
        """Else the turns of an agent in such a folder would seem to change nothing."""
        folder = Path(os.path.realpath(self.cwd or vault.root))
        if latest is None or vault.root not in folder.parents:
            return ()
        inside = f"{folder.relative_to(vault.root)}/"
        if not reason_for(inside, dict.fromkeys(latest.manifest.ignored, "ignored")):
            return ()
        cause = f"The repository in {vault.root} ignores {inside}"
        return (f"{cause}, so no checkpoint has the untracked files there",)


def open_turns(ledger: Ledger) -> list[Span]:
    return [span for span in ledger.turns if span.ended_at is None]


def close(
    vault: Vault,
    ledger: Ledger,
    span: Span,
    after: Checkpoint,
    calls: Sequence[CallTime],
    *notices: str,
) -> Ledger:
    span = evolve(span, after=after.id, ended_at=epoch_now(), ended_in=ledger.runs[-1])
    span = evolve(span, notices=(*span.notices, *notices))
    if span.before is None:
        return ledger.with_span(span)
    before = vault.load(span.before)
    found = compare(vault, before, after)
    own = {path: each for path, each in found.changes.items() if path not in found.outgrown}
    is_whole = not (found.unsaved or found.outgrown or any(map(is_log, after.manifest.extras)))
    totals = _totals(vault, own, (before.id, after.id) if is_whole else None)
    earlier = [
        it for it in ledger.turns_of(span.task) if it.id < span.id and it.before and it.after
    ]
    start = vault.load(str(earlier[0].before)) if earlier else before
    # Sums would count a file once for each turn that changed it.
    net = _net(vault, earlier, own)
    commits, head_move = history.commits_and_move(vault, before.manifest, after.manifest)
    return ledger.with_span(
        evolve(
            span,
            notices=(*span.notices, *_out_of_sight(before.manifest, own)),
            files=totals.files,
            added=totals.added,
            removed=totals.removed,
            deleted=totals.deleted,
            task_totals=_totals(vault, net) if any(each.files for each in earlier) else None,
            commits=commits,
            head_move=head_move,
            stash=history.new_stash(vault, before.manifest, after.manifest),
            uncommitted=tuple(history.uncommitted(vault, start.manifest, after.manifest, net)),
            wiped=damage.wiped(vault, start.id, net),
            tests=altered_tests(vault, net),
            lost=damage.lost(vault, before, after, own),
            brought_in=brought_in(vault, before, after, own),
            by_another_hand=by_another_hand(vault.root, own, calls),
        )
    )


def _out_of_sight(before: Manifest, changes: Mapping[str, Change]) -> Iterator[str]:
    """What neither a count of files nor `git status` would show."""
    if unfit := {path: why for path, why in before.left_out.items() if why == fitting.NO_ROOM}:
        yield f"Checkpoints leave out {some_of(unfit)}"
    gone = (path for path, each in changes.items() if not (each.after or is_log(path)))
    if ignored := {path: "ignored" for path in gone if path in before.extras}:
        yield f"Deleted, and only in a checkpoint: {some_of(ignored)}"


def _net(vault: Vault, earlier: Sequence[Span], last: dict[str, Change]) -> dict[str, Change]:
    steps = [
        compare(vault, vault.load(span.before), vault.load(span.after)).changes
        for span in earlier
        if span.files and span.before and span.after
    ]
    net = reduce(followed_by, (*steps, last))
    return {path: change for path, change in net.items() if change.before != change.after}


def _totals(
    vault: Vault, changes: Mapping[str, Change], trees: tuple[str, str] | None = None
) -> Totals:
    """`trees` differ by just these changes, where two such are at hand."""
    if not changes:
        return Totals(0, 0, 0)
    counts = list(filter(None, line_counts(vault, *trees or trees_of(vault, changes)).values()))
    added, removed = (sum(each[side] for each in counts) for side in (0, 1))
    return Totals(
        len(changes), added, removed, deleted=sum(not it.after for it in changes.values())
    )
