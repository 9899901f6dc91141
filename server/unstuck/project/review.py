"""What an agent's tasks have changed, as a diff."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.project import pruning
from unstuck.project.changes import (
    Change,
    Version,
    compare,
    followed_by,
    line_counts,
    some_of,
    trees_of,
)
from unstuck.project.credentials import not_to_show
from unstuck.project.git import finish
from unstuck.project.neighbours import at_work_during
from unstuck.project.recording import Recorder, open_turns
from unstuck.project.vault import Vault
from unstuck.shapes import ChangeKind
from unstuck.store.checkpoints import Ledger, Span, SpanKind
from unstuck.store.records import naming_failures
from unstuck.wire.changes import ChangedFile, Diff, DiffParams, TurnParams

LISTED_FILES = 5000
PATCH_BYTES = 1024 * 1024
_NAMED_TURNS = 10


@frozen
class Net:
    """What several spans come to."""

    changes: dict[str, Change]
    interleaved: set[str]
    """Files that somebody else changed between two of the spans."""
    outgrown: set[str]
    """Files that only look deleted, since they could no longer be saved."""
    notices: list[str]
    head_moved: bool
    extras: set[str]
    """The ignored files that are saved."""


def diff(recorder: Recorder, params: DiffParams, latest_turn: int | None = None) -> Diff:
    with recorder.opened() as (vault, ledger):
        if open_turns(ledger):
            now = pruning.save_keeping_turns(vault, recorder.bounds).checkpoint
            for span in open_turns(ledger):
                ledger = ledger.with_span(evolve(span, after=now.id))
        named = find_turns(ledger, params)
        spans = ledger.spans if params.all else named
        found = net_of(vault, ledger, spans)
        changes = {
            path: each
            for path, each in found.changes.items()
            if each.before != each.after and path not in found.outgrown
        }
        trees = trees_of(vault, changes)
        counts = line_counts(vault, *trees)
        ends = [each for span in spans for each in (span.before, span.after) if each]
        if hidden := not_to_show(vault, changes, found.extras, {ends[0], ends[-1]}):
            trees = trees_of(vault, {path: changes[path] for path in changes.keys() - hidden})
            found.notices.append(f"Not shown: {some_of(dict.fromkeys(hidden, 'credentials'))}")
        if params.patch_file:
            _write_patch(vault, trees, Path(params.patch_file))
        with vault.objects.start("diff-tree", "-r", "-p", "--no-renames", *trees) as git:
            patch = git.stdout.read(PATCH_BYTES + 1) if git.stdout else b""
            git.kill()
    notices, last = found.notices, named[-1]
    if params.all:
        notices += gaps(ledger, 1, max(last.turn, latest_turn or 0))
    elif not params.turn:
        notices += gaps(ledger, earliest_turn(ledger, last.task), max(last.turn, latest_turn or 0))
    if last.ended_at is None:
        notices.append(f"{name_of(last, params)} has not ended, so this is how the files stand now")
    undone = [] if params.all else [span for span in named if span not in ledger.in_effect]
    if undone == named:
        notices.append(f"{name_of(last, params)} has been undone")
    else:
        notices += (f"Turn {span.turn} has been undone" for span in undone)
    if found.interleaved:
        mixed = some_of(dict.fromkeys(found.interleaved, "between turns"))
        notices.append(f"It also holds what others changed in {mixed}")
    files = (
        ChangedFile(
            path, kind_of(each.before, each.after), *counts.get(path, (0, 0)) or (None,) * 2
        )
        for path, each in list(changes.items())[:LISTED_FILES]
    )
    return Diff(
        title=title_of(ledger, spans, params),
        root=ledger.root,
        file_count=len(changes),
        files=tuple(files),
        patch=patch[:PATCH_BYTES].decode(errors="replace"),
        truncated=len(patch) > PATCH_BYTES,
        notices=tuple(notices),
    )


def _write_patch(vault: Vault, trees: tuple[str, str], path: Path) -> None:
    with naming_failures(path):
        path.touch(mode=0o600, exist_ok=False)
    patch = ("diff-tree", "-r", "-p", "--binary", "--no-renames", *trees)
    with naming_failures(path), path.open("wb") as file, vault.objects.start(*patch) as git:
        assert git.stdout
        while block := os.read(git.stdout.fileno(), PATCH_BYTES):
            file.write(block)
        finish(git)


def find_turns(ledger: Ledger, params: TurnParams) -> list[Span]:
    """The turn that is named, or the turns of the task: by default the last."""
    turns = ledger.turns
    if not turns:
        raise UnstuckError(Code.NO_CHECKPOINT, f"No turn of {ledger.name} has a checkpoint")
    if params.turn:
        found = [span for span in turns if span.turn == params.turn]
    else:
        found = ledger.turns_of(params.task or turns[-1].task)
    if not found:
        name = f"Turn {params.turn}" if params.turn else f"Task {params.task}"
        cause = f"{name} has no checkpoint; there are some for {title_of(ledger, turns, params)}"
        raise UnstuckError(Code.NO_CHECKPOINT, cause)
    return found


def earliest_turn(ledger: Ledger, task: int) -> int:
    """The first turn that may be this task's, recorded or not. Every task has at least one."""
    earlier = (span.turn + task - span.task for span in ledger.turns if span.task < task)
    return max(earlier, default=task)


def gaps(ledger: Ledger, first: int, last: int) -> list[str]:
    """A notice of those of these turns that were not recorded, as on a full disk."""
    known = {span.turn for span in ledger.turns}
    missing = [str(number) for number in range(first, last + 1) if number not in known]
    named = ", ".join(missing[:_NAMED_TURNS]) + (" and more" if missing[_NAMED_TURNS:] else "")
    return [f"Turns with no checkpoint are left out: {named}"] if missing else []


def net_of(vault: Vault, ledger: Ledger, spans: Sequence[Span]) -> Net:
    changes: dict[str, Change] = {}
    expected: dict[str, set[Version | None]] = {}
    unsaved: dict[str, str] = {}
    outgrown: set[str] = set()
    extras: set[str] = set()
    interleaved, head_moved = set(), False
    notices = [f"Turn {span.turn}: {each}" for span in spans for each in span.notices]
    if not any(span.before for span in spans):
        cause = notices[0] if notices else f"Turn {spans[0].turn} has no checkpoint"
        raise UnstuckError(Code.NO_CHECKPOINT, cause)
    for span in spans:
        if not (span.before and span.after):
            continue
        before, after = vault.load(span.before), vault.load(span.after)
        found = compare(vault, before, after)
        unsaved |= before.manifest.left_out | after.manifest.left_out | found.unsaved
        head_moved |= before.manifest.head != after.manifest.head
        changes = followed_by(changes, found.changes)
        outgrown = (outgrown - found.changes.keys()) | found.outgrown
        extras |= before.manifest.extras.keys() | after.manifest.extras.keys()
        for path, change in found.changes.items():
            if change.before not in expected.get(path, {change.before}):
                interleaved.add(path)
            # An undo that was cut short may or may not have reached the file.
            cut_short = span.kind is not SpanKind.TURN and span.ended_at is None
            expected[path] = {change.after, change.before} if cut_short else {change.after}
    if unsaved:
        notices.append(f"Not saved, and so left out: {some_of(unsaved)}")
    if others := at_work_during(vault, ledger, spans):
        notices.append(f"{others} worked in this folder meanwhile, and those changes count too")
    return Net(dict(sorted(changes.items())), interleaved, outgrown, notices, head_moved, extras)


def kind_of(before: Version | None, after: Version | None) -> ChangeKind:
    if before and after:
        return ChangeKind.UPDATE
    return ChangeKind.ADD if after else ChangeKind.DELETE


def name_of(span: Span, params: TurnParams) -> str:
    return f"Turn {span.turn}" if params.turn else f"Task {span.task}"


def title_of(ledger: Ledger, spans: Sequence[Span], params: TurnParams) -> str:
    """In tasks, unless a turn was asked for or the spans begin in the middle of a task."""
    start = min(spans, key=lambda span: span.turn)
    by_turn = params.turn or any(span.turn < start.turn for span in ledger.turns_of(start.task))
    unit, numbers = "turn" if by_turn else "task", [s.turn if by_turn else s.task for s in spans]
    first, last = min(numbers), max(numbers)
    named = f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
    return f"{named} of {ledger.name}"
