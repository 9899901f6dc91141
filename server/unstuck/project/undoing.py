"""Works out what an undo would do, and enters it in the ledger before it touches a file.

An undo is a span like a turn, so it can be taken back in the same way. One that is cut short
leaves each file whole, and the same request finishes it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

from attrs import evolve

from unstuck.errors import Code, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.project import databases, pruning, restoring
from unstuck.project.changes import (
    Change,
    SavedFile,
    altered,
    is_log,
    reason_for,
    saved_files,
    some_of,
    versions,
)
from unstuck.project.doubts import Doubts
from unstuck.project.neighbours import at_work_now
from unstuck.project.recording import (
    ENDED_LATE,
    Recorder,
    close,
    open_turns,
)
from unstuck.project.review import (
    LISTED_FILES,
    Net,
    earliest_turn,
    find_turns,
    gaps,
    kind_of,
    name_of,
    net_of,
    title_of,
)
from unstuck.project.saving import save_next_time
from unstuck.project.vault import Checkpoint, Vault
from unstuck.shapes import ChangeKind
from unstuck.store.checkpoints import Ledger, Span, SpanKind
from unstuck.text.counting import counted, first_few
from unstuck.wire.changes import Undo, UndoneFile, UndoParams

BEYOND_REACH = "Commits, unsaved files and anything outside the project are not undone"
_VERBS = {ChangeKind.ADD: "bring back", ChangeKind.UPDATE: "put back", ChangeKind.DELETE: "delete"}


def undo(
    recorder: Recorder,
    params: UndoParams,
    latest_turn: int | None = None,
    in_use: Collection[Path] = (),
) -> tuple[Undo, Ledger]:
    """The folders `in_use` stay even if they are emptied, since somebody is standing in them."""
    with recorder.opened() as (vault, ledger):
        task = find_turns(ledger, params)[0].task
        if params.redo:
            _keep_in_sight(vault, ledger)
        now = pruning.save_keeping_turns(vault, recorder.bounds).checkpoint
        for span in open_turns(ledger):
            ledger = close(vault, ledger, span, now, (), ENDED_LATE)
        restoring.remove_drafts(vault.root, now.manifest)
        spans = _last_undo(ledger) if params.redo else _from_turn(ledger, params)
        net = net_of(vault, ledger, spans)
        steps, files, is_whole = _plan(vault, ledger, spans, now, net, params)
        overwrites = bool(params.redo) and any(
            step.before != net.changes[path].after or path in net.interleaved
            for path, step in steps.items()
        )
        if overwrites:
            net.notices.append(f"An undo of turn {spans[0].turn} brings back what is overwritten")
        if not params.redo:
            first = spans[0].turn if params.turn or params.held else earliest_turn(ledger, task)
            net.notices.extend(gaps(ledger, first, max(ledger.turns[-1].turn, latest_turn or 0)))
        title = ("the undo of " if params.redo else "") + title_of(ledger, spans, params)
        plan = Undo(
            title=f"{title}, from its last held call" if params.held else title,
            root=ledger.root,
            plan_id=hashlib.sha256(ascii((steps, files)).encode()).hexdigest()[:16],
            file_count=len(files),
            files=tuple(files[:LISTED_FILES]),
            notices=(*net.notices, *_about_history(vault, spans, net), BEYOND_REACH),
            done=False,
        )
        if params.dry_run or not files:
            return evolve(plan, lines=tuple(_in_words(plan))), ledger
        _require_consent(plan, params)
        whole = is_whole and not params.held
        span = Span(
            id=ledger.next_id,
            kind=SpanKind.REDO if params.redo else SpanKind.UNDO,
            turn=spans[0].turn,
            task=spans[0].task,
            started_at=epoch_now(),
            before=now.id,
            after=altered(vault, now, {path: each.after for path, each in steps.items()}).id,
            reverts=tuple(each.id for each in spans) if whole else (),
            overwrote=overwrites,
        )
        vault.ledgers.save(ledger.with_span(span))
        origins = [vault.load(each.before).manifest for each in spans if each.before]
        restoring.restore(vault, vault.root, steps, origins, in_use)
        ledger = ledger.with_span(evolve(span, ended_at=epoch_now()))
        vault.ledgers.save(ledger)
        return evolve(plan, done=True, lines=(f"Done. Took back {plan.title}.",)), ledger


def _in_words(plan: Undo) -> Iterator[str]:
    count = counted(plan.file_count, "file") if plan.files else "no file"
    yield f"Taking back {plan.title} changes {count} in {plan.root}"
    for file in plan.files:
        verb = "leave" if file.blocked else _VERBS[file.kind]
        yield f"  {verb:<10}  {file.path}" + (f"  (it {file.conflict})" if file.conflict else "")
    if more := plan.file_count - len(plan.files):
        yield f"  and {more:,} more"
    yield from (f"{notice}." for notice in plan.notices)


def _from_turn(ledger: Ledger, params: UndoParams) -> list[Span]:
    """Those turns, and whatever has taken back only a part of them."""
    named = find_turns(ledger, params)
    first = next((span for span in reversed(named) if params.held and span.held), named[0])
    name = name_of(first, params)
    reverted = {span.id for span in ledger.spans} - {span.id for span in ledger.in_effect}
    spans = [
        span
        for span in ledger.in_effect
        if span.turn >= first.turn and (span.kind is SpanKind.TURN or not span.reverts)
    ]
    forced = [span for span in ledger.in_effect if span.overwrote and span.turn == first.turn]
    if forced and not params.held:
        return [forced[-1], *(span for span in spans if span.id > forced[-1].id)]
    if not any(span.kind is SpanKind.TURN for span in spans):
        cause = f"{name} has been undone already. Name an earlier one, or redo it"
        raise UnstuckError(Code.NO_CHECKPOINT, cause)
    if not params.held:
        return spans
    if first.held is None or first.id in reverted:
        raise UnstuckError(Code.NO_CHECKPOINT, f"{name} has no held call to go back to")
    return [evolve(first, before=first.held), *(span for span in spans if span.id > first.id)]


def _last_undo(ledger: Ledger) -> list[Span]:
    """With the tries before it that were cut short."""
    spans: list[Span] = []
    for span in reversed(ledger.in_effect):
        if span.kind is SpanKind.UNDO and (not spans or span.ended_at is None):
            spans.insert(0, span)
        elif spans:
            break
    if not spans:
        raise UnstuckError(Code.NO_CHECKPOINT, f"{ledger.name} has no undo to take back")
    return spans


def _keep_in_sight(vault: Vault, ledger: Ledger) -> None:
    """What the undo brought back may be ignored, since it put back a `.gitignore` too."""
    changes = net_of(vault, ledger, _last_undo(ledger)).changes
    save_next_time(vault, {path: each.after for path, each in changes.items() if each.after})


def _plan(
    vault: Vault, ledger: Ledger, spans: list[Span], now: Checkpoint, net: Net, params: UndoParams
) -> tuple[dict[str, Change], list[UndoneFile], bool]:
    """What to do to each file that can go back, what to say about them, and whether all can."""
    present = versions(vault, now, net.changes.keys())
    ignored = dict.fromkeys(now.manifest.ignored, "ignored")
    wanted, passed_over = {}, {}
    for path, change in net.changes.items():
        current = present.get(path)
        if not current and reason_for(path, ignored) and restoring.is_there(vault.root, path):
            passed_over[path] = "ignored by now"
        elif current and is_log(path) and path in now.manifest.extras and not change.after:
            passed_over[path] = "a log that has been begun anew"
        elif change.before != change.after and (
            current != change.before or path in now.manifest.left_out
        ):
            wanted[path] = Change(current, change.before)
    if passed_over:
        net.notices.append(f"Left as it is: {some_of(passed_over)}")
    saved = saved_files(vault, now.id)
    at_first = saved_files(vault, next(each.before for each in spans if each.before))
    moving = {path for path, step in wanted.items() if step.before != net.changes[path].after}
    moving.update(net.interleaved, *(span.by_another_hand for span in spans))
    live = databases.live(vault.root, wanted.keys() & net.extras, moving, at_first, saved)
    if params.force or params.redo or live.keys() >= wanted.keys():
        live = {}
    elif live:
        which = some_of(dict.fromkeys(wanted.keys() & live, "a database in use"))
        net.notices.append(f"Left as it is, unless the undo is forced: {which}")
        wanted = {path: step for path, step in wanted.items() if path not in live}
    blocked = _obstacles(vault, at_first, now, saved, wanted)
    steps = {path: step for path, step in wanted.items() if path not in blocked}
    conflicts = Doubts(vault, ledger, now, saved, net, steps, live).about(spans)
    if steps and (others := at_work_now(vault, ledger)):
        conflicts |= {path: f"may be in use by {others}" for path in steps if steps[path].before}
    for path, step in steps.items():
        if step.before != net.changes[path].after:
            conflicts[path] = "has changed since"
        elif path in net.interleaved:
            conflicts[path] = "was also changed between these turns"
    conflicts |= blocked
    files = (
        UndoneFile(path, kind_of(step.before, step.after), conflicts.get(path), path in blocked)
        for path, step in wanted.items()
    )
    return steps, sorted(files, key=lambda file: file.conflict is None), not (blocked or live)


def _obstacles(
    vault: Vault,
    at_first: dict[str, SavedFile],
    now: Checkpoint,
    saved: dict[str, SavedFile],
    wanted: dict[str, Change],
) -> dict[str, str]:
    """Why each of these files stays, even if the undo is forced."""
    leaving = {path for path, each in wanted.items() if each.before and not each.after}
    found = {
        path: why
        for path, step in wanted.items()
        if (why := restoring.obstacle(vault.root, path, step, leaving, now.manifest))
    }
    in_use = (path for path in wanted if databases.is_open(vault.root, path))
    found |= dict.fromkeys(in_use, "is a database that a program has open. Stop that first")
    same = at_first.items() & saved.items()
    as_then = ({path for path, _ in same} | wanted.keys()) - found.keys()
    for path in wanted.keys() - found.keys():
        if other := databases.left_behind(vault.root, path, as_then):
            found[path] = f"belongs with {other}, which can't be put back with it"
    return found


def _about_history(vault: Vault, spans: list[Span], net: Net) -> Iterator[str]:
    moves = [f"{span.head_move}, and stays there" for span in spans if span.head_move]
    if commits := [each for span in spans for each in span.commits]:
        yield f"These commits stay: {first_few(commits, 3, '; ')}"
    if net.head_moved and not (vault.root / ".git").exists():
        yield "The project's .git is gone, and is not brought back"
    elif net.head_moved and not (commits or moves):
        yield "HEAD has moved, and stays where it is"
    yield from moves[-1:]


def _require_consent(plan: Undo, params: UndoParams) -> None:
    if params.plan_id not in (None, plan.plan_id):
        cause = "The files or the turns have changed since they were shown"
        raise UnstuckError(Code.CONFLICT, f"{cause}; nothing was undone")
    conflicts = {file.path: file.conflict for file in plan.files if file.conflict}
    if conflicts and not params.force:
        raise UnstuckError(Code.CONFLICT, f"Nothing was undone, for {some_of(conflicts)}")
