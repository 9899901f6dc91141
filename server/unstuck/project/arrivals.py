"""Finds the files that a turn brought in and did not write, as with `mv ~/Downloads/x .`."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from unstuck.process.birth import birth_ms
from unstuck.project.changes import Change, saved_files
from unstuck.project.git import split
from unstuck.project.vault import Checkpoint, Vault

FILE_CLOCK_MS = 10
"""File times come from a coarser clock, which lags."""
_NAMED = 3


def brought_in(
    vault: Vault, before: Checkpoint, after: Checkpoint, changes: Mapping[str, Change]
) -> tuple[str, ...]:
    """The first few that are older than `before`, and come from no file in it.

    Only the turn's end can tell, since an undo and a redo give the files new times.
    """
    start = before.manifest.saved_at - FILE_CLOCK_MS
    unedited, edited = {}, {}
    for path, change in changes.items():
        with suppress(OSError):
            if change.after:
                status = (whole := vault.root / path).lstat()
                if status.st_mtime * 1000 < start:
                    unedited[path] = change.after.blob
                elif not change.before and (birth_ms(whole, status) or start) < start:
                    edited[path] = change.after.blob
    if not (unedited or edited):
        return ()
    if edited:
        renames = ("diff-tree", "-r", "-z", "-M30%", "--diff-filter=R", "--name-only")
        for path in split(vault.objects.run(*renames, before.id, after.id)):
            edited.pop(path, None)
    saved = {each.blob for each in saved_files(vault, before.id).values()}
    older = sorted(path for path, blob in (unedited | edited).items() if blob not in saved)
    return tuple(older[:_NAMED])
