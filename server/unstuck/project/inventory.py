"""Lists the files that a checkpoint does not save, so that an undo can tell if one has gone.

None of their content is kept. The list is the message of the checkpoint's parent commit, so it
lasts as long as the checkpoint, and is stored once for as long as it stays the same.
"""

from __future__ import annotations

import os
import stat
import zlib
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from attrs import evolve, field, frozen

from unstuck.parsing.regular_files import open_regular
from unstuck.project.ignored import build_folder, entries, is_a_tools_own, is_throwaway
from unstuck.project.vault import EMPTY_TREE, Manifest, Vault
from unstuck.store.records import dump_record

ENTRIES = 10_000
"""Past so many, a folder is entered by its name alone."""
BUILD_ENTRIES = 200
"""The same for the output of builds. These few show where a turn has made a copy of one."""
ENDINGS = 1000
"""So many files have their ending noted, and as many again of a build's."""
ENDING_BYTES = 4096
UNLISTED = ""
HISTORY = ".git/config"
"""Git's own files come and go, so one that stays stands for a repository."""
_SAME_DATE = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@1 +0000")


@frozen
class Inventory:
    stamps: dict[str, str]
    """Each file's `stamp_of`, or `UNLISTED`. A folder's path ends with a slash."""
    endings: dict[str, int] = field(factory=dict)
    """The `ending_of` those nearest the top."""


def take(vault: Vault, unsaved: Iterable[str]) -> tuple[str | None, int]:
    """Lists those files, and all in those folders. Returns the commit, if any, and its size."""
    stamps: dict[str, str] = {}
    waiting = deque(sorted(path for path in unsaved if not is_throwaway(path)))
    builds: deque[str] = deque()
    # Indexed by whether the folder is a build's.
    room = [ENTRIES, BUILD_ENTRIES]
    while waiting or builds:
        path = (waiting or builds).popleft()
        is_built = build_folder(path) is not None
        if not path.endswith("/"):
            if stamp := stamp_of(vault.root, path):
                stamps[path] = stamp
        elif path == vault.own_folder:
            continue
        elif (inside := _entries(vault.root, path, min(room[0], room[is_built]))) is None:
            stamps[path] = UNLISTED
        else:
            room[is_built] -= len(inside)
            (builds if is_built else waiting).extend(inside)
    if not stamps:
        return None, 0
    record = dump_record(Inventory(stamps, _endings(vault.root, stamps)))
    git = evolve(vault.objects, variables={**vault.objects.variables, **_SAME_DATE})
    return git.line("commit-tree", EMPTY_TREE, stdin=record), len(record)


def load(vault: Vault, manifest: Manifest) -> Inventory:
    if manifest.inventory:
        return vault.message(manifest.inventory, Inventory)
    named = () if manifest.saved_at else (*manifest.ignored, *manifest.left_out)
    return Inventory({path: UNLISTED for path in named if not is_throwaway(path)})


def stamp_of(root: Path, path: str) -> str | None:
    """A file's size, time and inode, which a rename keeps. None unless the file has content."""
    with suppress(OSError):
        status = os.lstat(os.path.join(root, path))  # noqa: PTH118 - a third of the time
        if stat.S_ISREG(status.st_mode) and status.st_size:
            return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"
    return None


def ending_of(path: Path, size: int, end: int | None = None) -> int | None:
    """A checksum of the last few of the `size` bytes before `end`, too short to give them away.

    A file that was only added to still has its ending, and so has a copy of it.
    """
    count = min(size, ENDING_BYTES)
    with suppress(OSError), open(path, "rb", buffering=0, opener=open_regular) as file:
        return zlib.crc32(os.pread(file.fileno(), count, (end or size) - count)) & 0xFFFF
    return None


def size_of(stamp: str | None) -> int:
    return int(stamp.partition(" ")[0]) if stamp else 0


def _endings(root: Path, stamps: dict[str, str]) -> dict[str, int]:
    files = [path for path, stamp in stamps.items() if stamp != UNLISTED]
    built = islice(filter(build_folder, files), ENDINGS)
    others = islice(filterfalse(build_folder, files), ENDINGS)
    found = {path: ending_of(root / path, size_of(stamps[path])) for path in (*others, *built)}
    return {path: ending for path, ending in found.items() if ending is not None}


def _entries(root: Path, folder: str, most: int) -> list[str] | None:
    if (inside := entries(root, folder, most)) is None:
        return None
    # A `.git` file marks a linked worktree, which has checkpoints of its own.
    own = (
        ()
        if is_a_tools_own(inside) or f"{folder}.git" in inside
        else filterfalse(is_throwaway, inside)
    )
    return [folder + HISTORY if path == f"{folder}.git/" else path for path in own]
