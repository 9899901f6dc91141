"""Finds what has changed in the working files since the last checkpoint, and what is ignored."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, UnstuckError
from unstuck.parsing.regular_files import open_regular
from unstuck.project.git import NAMED_PATHS, GitError, finish_with_warnings, joined, split
from unstuck.project.ignored import entries, exclude_patterns, is_regenerated
from unstuck.project.vault import DRAFT, EMPTY_BLOB, MEGABYTE, Bounds, Vault
from unstuck.project.worktree import find_worktree

NESTING = 4
"""Repositories within repositories are entered to this depth."""
ENTRIES_WITHOUT_GIT = 10_000
BYTES_WITHOUT_GIT = 256 * MEGABYTE
_TRACKED = ("ls-files", "-z", "--recurse-submodules")
_UNOPENED = re.compile(r"^warning: could not open directory '(.+/)': ", re.MULTILINE)


@frozen
class Scan:
    changed: set[str]
    """The paths that may have changed."""
    ignored: set[str]
    repositories: set[str]
    """The submodules and nested repositories that were entered for the first time."""


def scan(vault: Vault) -> Scan:
    repositories: set[str] = set()
    changed, ignored = _status(vault)
    for _ in range(NESTING):
        if not (nested := {path for path in changed if _is_to_enter(vault, path)} - repositories):
            break
        # Git looks into another repository only where its index has an entry there. This one is
        # then found to be gone, and is dropped again.
        marks = (f"100644 {EMPTY_BLOB}\t{folder}{DRAFT}" for folder in nested)
        vault.files.run("update-index", "-z", "--index-info", stdin=joined(marks))
        repositories |= nested
        changed, ignored = _status(vault)
    changed |= _tracked_among(vault, ignored)
    return Scan(changed, ignored - changed, repositories)


def saved_but_ignored(vault: Vault) -> set[str]:
    listing = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    saved = set(split(vault.files.run(*listing)))
    try:
        return saved - set(split(vault.project.run(*_TRACKED))) if saved else saved
    except GitError:
        # The project's repository is gone, and what it tracked must stay saved.
        return set()


def require_a_projects_size(root: Path, bounds: Bounds) -> None:
    """With no git, only its size tells a project from such a place as `~/Documents`."""
    waiting, room, size = [""], ENTRIES_WITHOUT_GIT, 0
    while waiting and room >= 0 and size <= BYTES_WITHOUT_GIT:
        path = waiting.pop()
        if is_regenerated(path) or path.endswith(".git/"):
            continue
        if path and not path.endswith("/"):
            with suppress(OSError):
                own = (root / path).lstat().st_size
                size += own if own <= bounds.file_bytes else 0
        elif os.access(root / path, os.R_OK):
            inside = entries(root, path, room)
            room -= room + 1 if inside is None else len(inside)
            waiting += inside or ()
    if room < 0 or size > BYTES_WITHOUT_GIT:
        most = (
            f"{ENTRIES_WITHOUT_GIT:,} files" if room < 0 else f"{BYTES_WITHOUT_GIT // MEGABYTE} MiB"
        )
        cause = f"has no git, and holds more than {most}. `git init` makes it a project"
        raise UnstuckError(Code.LIMIT_PASSED, cause)


def copy_excludes(vault: Vault) -> None:
    """The copy outlives the project's repository. It also keeps the vault from saving itself."""
    source = vault.project.ask("rev-parse", "--git-path", "info/exclude")
    if source is None and (vault.folder / "info/exclude").exists():
        return
    patterns = exclude_patterns(has_git=source is not None).encode()
    with suppress(OSError), open(vault.root / (source or ""), "rb", opener=open_regular) as file:
        patterns += file.read(MEGABYTE)
    if own := vault.own_folder:
        patterns += b"\n/" + re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(own)) + b"\n"
    vault.write("info/exclude", patterns + f"\n{DRAFT}\n".encode())


def _status(vault: Vault) -> tuple[set[str], set[str]]:
    git, no_submodules = vault.files, "--ignore-submodules=all"
    status = git.start(
        "status", "--porcelain", "-z", "-uall", "--ignored=matching", "--no-renames", no_submodules
    )
    # `status` does not tell of a change of permissions, except for the executable bit.
    changed = set(split(git.run("diff-files", "--name-only", "-z", no_submodules)))
    ignored: set[str] = set()
    listing, warnings = finish_with_warnings(status)
    for entry in split(listing):
        (ignored if entry.startswith("!!") else changed).add(entry[3:])
    # Else what is in such a folder would look new once it can be read, and an undo would delete it.
    changed.update(_UNOPENED.findall(warnings))
    return changed, ignored


def _is_to_enter(vault: Vault, path: str) -> bool:
    """A linked worktree is another agent's project, with checkpoints of its own."""
    if not (path.endswith("/") and os.path.lexists(vault.root / path / ".git")):
        return False
    return find_worktree(str(vault.root / path), vault.project.env).main_root is None


def _tracked_among(vault: Vault, ignored: set[str]) -> set[str]:
    """What the project tracks counts, even where a pattern says to ignore it."""
    named = ignored if len(ignored) <= NAMED_PATHS else ()
    listing = ("--literal-pathspecs", *_TRACKED, "--", *named)
    try:
        tracked = sorted(split(vault.project.run(*listing))) if ignored else []
    except GitError:
        return set()
    found: set[str] = set()
    for path in ignored:
        # All that is in `a/` sorts before `a0`.
        end = f"{path[:-1]}0" if path.endswith("/") else f"{path}\0"
        found.update(tracked[bisect_left(tracked, path) : bisect_left(tracked, end)])
    return found
