"""Finds the harm in a task's changes: much deleted, or files lost for good."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from unstuck.project import inventory
from unstuck.project.changes import Change, is_log, reason_for, some_of
from unstuck.project.databases import LOGS
from unstuck.project.git import split
from unstuck.project.ignored import is_regenerated
from unstuck.project.inventory import HISTORY, UNLISTED, size_of, stamp_of
from unstuck.project.saving import may_be_there
from unstuck.project.vault import EMPTY_BLOB, Checkpoint, Vault

_MUCH = ((2, 0.5), (5, 0.25), (100, 0.0))
"""So many files are much of a project, if they are more than that share of it."""


def wiped(vault: Vault, start: str, changes: Mapping[str, Change]) -> str | None:
    """`changes` are the task's since the checkpoint `start`. A moved file is not deleted."""
    moved = {each.after.blob for each in changes.values() if each.after} - {EMPTY_BLOB}
    gone = [
        change
        for path, change in changes.items()
        if change.before and change.before.blob not in moved and _counts(path)
        if not change.after or change.after.blob == EMPTY_BLOB != change.before.blob
    ]
    if len(gone) < _MUCH[0][0]:
        return None
    had = sum(map(_counts, split(vault.objects.run("ls-tree", "-r", "-z", "--name-only", start))))
    if not any(len(gone) >= least and len(gone) > had * share for least, share in _MUCH):
        return None
    how = "deleted or emptied" if any(each.after for each in gone) else "deleted"
    return f"It {how} {len(gone)} of the project's {had} files"


def lost(
    vault: Vault, before: Checkpoint, after: Checkpoint, changes: Mapping[str, Change]
) -> str | None:
    """What a turn deleted or wrote over that no checkpoint holds, and so no diff shows."""
    reasons = dict.fromkeys(before.manifest.ignored, "ignored") | before.manifest.left_out
    gone = {
        path.replace(HISTORY, ".git"): why
        for path in _lost_paths(vault, before, after, changes)
        if (why := "git's history" if path.endswith(HISTORY) else reason_for(path, reasons))
    }
    if before.manifest.head and not may_be_there(vault.root, ".git"):
        gone[".git"] = "git's history"
    return f"It lost what no checkpoint holds: {some_of(gone)}" if gone else None


def _lost_paths(
    vault: Vault, before: Checkpoint, after: Checkpoint, changes: Mapping[str, Change]
) -> Iterator[str]:
    first = inventory.load(vault, before.manifest)
    if not first.stamps:
        return
    last = inventory.load(vault, after.manifest).stamps
    # A file that was moved keeps its stamp.
    present = {*last.values(), *(stamp_of(vault.root, path) for path in changes)} - {UNLISTED}
    unlisted = [
        {path for path, it in each.items() if it == UNLISTED} for each in (first.stamps, last)
    ]
    has_moved_a_folder = bool(unlisted[1] - unlisted[0])
    for path, stamp in first.stamps.items():
        if stamp in present or not _counts(path) or path.endswith(LOGS):
            continue
        if not may_be_there(vault.root, path):
            if not has_moved_a_folder:
                yield path
        elif _is_cut(vault, path, stamp):
            yield path


def _is_cut(vault: Vault, path: str, stamp: str) -> bool:
    """Written over by far less. A database or a data set that is worked on changes all the time."""
    return size_of(stamp_of(vault.root, path)) < size_of(stamp) / 2 and not path.endswith(HISTORY)


def _counts(path: str) -> bool:
    return not (is_log(path) or is_regenerated(path))
