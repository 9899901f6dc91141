"""What an agent's turns have changed, as a diff."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.project import pruning
from unstuck.project.changes import Change, Version, compare, line_counts, trees_of
from unstuck.project.git import finish
from unstuck.project.neighbours import at_work_during
from unstuck.project.recording import Recorder, open_turns, some_of
from unstuck.project.vault import Vault
from unstuck.shapes import ChangeKind
from unstuck.store.checkpoints import Ledger, Span, SpanKind
from unstuck.store.records import naming_failures
from unstuck.wire.changes import ChangedFile, Diff, DiffParams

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


def diff(recorder: Recorder, params: DiffParams, latest_turn: int | None = None) -> Diff:
    with recorder.opened() as (vault, ledger):
        if open_turns(ledger):
            now = pruning.save_keeping_turns(vault, recorder.bounds).checkpoint
            for span in open_turns(ledger):
                ledger = ledger.with_span(evolve(span, after=now.id))
        last = find_turn(ledger, params.turn)
        spans = ledger.spans if params.all else [s for s in ledger.turns if s.turn == last.turn]
        found = net_of(vault, ledger, spans)
        changes = {
            path: each
            for path, each in found.changes.items()
            if each.before != each.after and path not in found.outgrown
        }
        trees = trees_of(vault, changes)
        counts = line_counts(vault, *trees)
        if params.patch_file:
            _write_patch(vault, trees, Path(params.patch_file))
        with vault.objects.start("diff-tree", "-r", "-p", "--no-renames", *trees) as git:
            patch = git.stdout.read(PATCH_BYTES + 1) if git.stdout else b""
            git.kill()
    notices = found.notices + (gaps(ledger, 1, latest_turn) if params.all else [])
    if last.ended_at is None:
        notices.append(f"Turn {last.turn} has not ended, so this is how the files stand now")
    if not params.all and last not in ledger.in_effect:
        notices.append(f"Turn {last.turn} has been undone")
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
        title=title_of(ledger, spans),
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


def find_turn(ledger: Ledger, number: int | None) -> Span:
    turns = ledger.turns
    if not turns:
        raise UnstuckError(Code.NO_CHECKPOINT, f"No turn of {ledger.name} has a checkpoint")
    found = [span for span in turns if number in (None, span.turn)]
    if not found:
        cause = f"Turn {number} has no checkpoint; there are some for {title_of(ledger, turns)}"
        raise UnstuckError(Code.NO_CHECKPOINT, cause)
    return found[-1]


def gaps(ledger: Ledger, first: int, latest_turn: int | None) -> list[str]:
    """A notice of the turns from `first` on that were not recorded, as on a full disk."""
    known = {span.turn for span in ledger.turns}
    last = max(latest_turn or 0, *known)
    missing = [str(number) for number in range(first, last + 1) if number not in known]
    named = ", ".join(missing[:_NAMED_TURNS]) + (" and more" if missing[_NAMED_TURNS:] else "")
    return [f"Turns with no checkpoint are left out: {named}"] if missing else []


def net_of(vault: Vault, ledger: Ledger, spans: Sequence[Span]) -> Net:
    changes: dict[str, Change] = {}
    expected: dict[str, set[Version | None]] = {}
    unsaved: dict[str, str] = {}
    interleaved, outgrown, head_moved = set(), set(), False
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
        for path, change in found.changes.items():
            if change.before not in expected.get(path, {change.before}):
                interleaved.add(path)
            changes[path] = Change(changes.get(path, change).before, change.after)
            outgrown.discard(path)
            if not change.after and path in after.manifest.left_out:
                outgrown.add(path)
            # An undo that was cut short may or may not have reached the file.
            cut_short = span.kind is not SpanKind.TURN and span.ended_at is None
            expected[path] = {change.after, change.before} if cut_short else {change.after}
    if unsaved:
        notices.append(f"Not saved, and so left out: {some_of(unsaved)}")
    if others := at_work_during(vault, ledger, spans):
        notices.append(f"{others} worked in this folder meanwhile, and those changes count too")
    return Net(dict(sorted(changes.items())), interleaved, outgrown, notices, head_moved)


def kind_of(before: Version | None, after: Version | None) -> ChangeKind:
    if before and after:
        return ChangeKind.UPDATE
    return ChangeKind.ADD if after else ChangeKind.DELETE


def title_of(ledger: Ledger, spans: Sequence[Span]) -> str:
    first, last = min(span.turn for span in spans), max(span.turn for span in spans)
    turns = f"turn {first}" if first == last else f"turns {first} to {last}"
    return f"{turns} of {ledger.name}"
