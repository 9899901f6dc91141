"""Finds what a turn may have made its files from, and an undo would not bring back."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from unstuck.parsing.regular_files import open_regular
from unstuck.project import inventory
from unstuck.project.changes import SavedFile, is_log, saved_files
from unstuck.project.ignored import build_folder, is_throwaway
from unstuck.project.inventory import (
    ENDING_BYTES,
    UNLISTED,
    ending_of,
    size_of,
    stamp_of,
)
from unstuck.project.saving import may_be_there
from unstuck.project.vault import Checkpoint, Vault
from unstuck.store.checkpoints import Span


@frozen
class Source:
    """A file or folder whose content, as it was before the turn, is no longer in the project."""

    path: str
    consumed: bool
    """The source is gone or written over, so it may be in anything that the turn wrote.

    Any other, such as a log that grew or a build, is suspected only in a copy or an archive.
    """
    size: int | None = None
    """Where a file of that size is reason enough to suspect a copy."""
    ending: int | None = None
    """Where a copy must also have this `ending_of`, since a build or a log has any size."""


def lost_sources(
    vault: Vault, span: Span, now: Checkpoint, left: Mapping[str, SavedFile], own: Collection[str]
) -> Iterator[Source]:
    """`left` has the saved files as the undo leaves them. `own` are the turns' own paths."""
    assert span.before and span.after
    before, after = vault.load(span.before).manifest, vault.load(span.after).manifest
    saved, blobs = saved_files(vault, span.before), {each.blob for each in left.values()}
    for path, file in saved.items():
        is_gone = path not in own and path not in left and not may_be_there(vault.root, path)
        if is_gone and file.size and file.blob not in blobs:
            yield Source(path, consumed=False, size=file.size)
    if before.head and not may_be_there(vault.root, ".git"):
        yield Source(".git", consumed=True)

    listed, last = inventory.load(vault, before), inventory.load(vault, after).stamps
    first, present = listed.stamps, set(inventory.load(vault, now.manifest).stamps.values())
    rebuilt = {build_folder(path) for path, stamp in last.items() if stamp != first.get(path)}
    cleaned = set(map(build_folder, first)) - set(map(build_folder, last))
    start = before.saved_at or span.started_at
    for path, stamp in first.items():
        build, size, ending = build_folder(path), size_of(stamp), listed.endings.get(path)
        if stamp == UNLISTED:
            if not may_be_there(vault.root, path) or _entries_changed(
                f"{vault.root}/{path}", start
            ):
                yield Source(path, consumed=not build)
        elif path in own or stamp in present or stamp == (current := stamp_of(vault.root, path)):
            continue
        elif build and (build in rebuilt or build in cleaned or last.get(path) == stamp):
            yield Source(path, consumed=False, size=None if ending is None else size, ending=ending)
        else:
            spoilt = size_of(current) < size or _is_rewritten(vault.root / path, size, ending)
            consumed = current is None or (spoilt and last.get(path) != stamp)
            yield Source(path, consumed, size, ending if is_log(path) else None)


def _is_rewritten(path: Path, size: int, ending: int | None) -> bool:
    """Not said of a log or a binary file, such as a database, which any test run writes over."""
    if ending in (None, ending_of(path, size)) or is_log(path.name):
        return False
    with suppress(OSError), open(path, "rb", opener=open_regular) as file:
        return b"\0" not in file.read(ENDING_BYTES)
    return True


def _entries_changed(top: str, since_ms: float) -> bool:
    """A folder's time tells when a name in it came or went, though not which."""
    for folder, inner, _ in os.walk(top):
        inner[:] = [name for name in inner if name != ".git" and not is_throwaway(name)]
        if os.lstat(folder).st_mtime * 1000 >= since_ms:
            return True
    return False
