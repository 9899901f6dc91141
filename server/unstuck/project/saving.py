"""Makes a checkpoint of the working files. Only what has changed since the last one is read."""

from __future__ import annotations

import os
import re
import stat
import time
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from unstuck.errors import FileError
from unstuck.parsing.regular_files import open_regular
from unstuck.project import fitting, inventory
from unstuck.project.changes import Version, reason_for
from unstuck.project.git import GitError, finish_with_warnings, joined, split
from unstuck.project.vault import Checkpoint, Manifest, Vault, folders_of, usual_mode
from unstuck.project.worktree import find_worktree

BLOCK_BYTES = 4096
TRIES = 3
SIFT_S = 600
"""Looking for saved files that are ignored by now is slow. A changed `.gitignore` brings it on."""
MEGABYTE = 1024 * 1024
REPOSITORY = "a repository of its own"
DRAFT = ".unstuck-undo.tmp"
"""A file's name while an undo writes it."""
_UNOPENED = re.compile(r"^warning: could not open directory '(.+/)': ", re.MULTILINE)


class VaultFullError(Exception):
    """The changes do not fit beside what is stored. Nothing was written."""


@frozen
class Bounds:
    file_bytes: int
    total_bytes: int


@frozen
class Saved:
    checkpoint: Checkpoint
    newest_ms: float
    """When the last of its changes was made."""


def save(
    vault: Vault, bounds: Bounds, room: int | None = None, *, drop_ignored: bool = False
) -> Saved:
    """A saved file that has come to be ignored stays in until `drop_ignored`.

    With `room`, it adds at most so many bytes, whatever is stored, and leaves out the rest.
    """
    if not vault.root.is_dir() or vault.root.resolve() != vault.root:
        raise FileError(vault.root, "is gone, or has become a link; make the folder again")
    if not (worktree := find_worktree(str(vault.root), vault.project.env)).is_project:
        # 0.2.0 took such a folder for a project, and its ledgers still name it.
        cause = f"{worktree.why_no_repository}. `diff` still shows the turns that were saved"
        raise FileError(vault.root, cause)
    vault.create()
    _copy_excludes(vault)
    for _ in range(TRIES - 1):
        # Git fails on a file that shrinks or goes while it is read.
        with suppress(GitError):
            return _save(vault, bounds, room, drop_ignored=drop_ignored)
    return _save(vault, bounds, room, drop_ignored=drop_ignored)


def save_next_time(vault: Vault, files: Mapping[str, Version]) -> None:
    """Makes the next checkpoint look at these files, even if they are ignored."""
    entries = (f"{each.kind} {each.blob}\t{path}" for path, each in files.items())
    vault.files.run("update-index", "-z", "--index-info", stdin=joined(entries))


def _save(vault: Vault, bounds: Bounds, room: int | None, *, drop_ignored: bool) -> Saved:
    latest, saved_at = vault.latest(), int(time.time() * 1000)
    changed, ignored = _scan(vault)
    unwanted, sifted_at = set(), latest.manifest.sifted_at if latest else 0
    if any(path.endswith(".gitignore") for path in changed):
        sifted_at = 0
    if drop_ignored and sifted_at < time.time() - SIFT_S:
        unwanted, sifted_at = _saved_but_ignored(vault), int(time.time())
    found = {path: _status(vault.root, path) for path in changed - unwanted}
    left_out = {
        path: why
        for path, status in found.items()
        if (why := _why_left_out(vault, path, status, bounds))
    }
    kept = {
        path: status
        for path, status in found.items()
        if status and path not in left_out and not stat.S_ISDIR(status.st_mode)
    }
    sizes = {path: status.st_size + BLOCK_BYTES for path, status in kept.items()}
    if room is not None:
        left_out |= fitting.too_large(sizes, split(vault.files.run("ls-files", "-z")), room)
        kept = {path: each for path, each in kept.items() if not reason_for(path, left_out)}
    gone = (changed | unwanted) - kept.keys()
    stored = latest.manifest.stored_bytes if latest else 0
    more = sum(sizes[path] for path in kept)
    if room is None and more and stored + more > bounds.total_bytes:
        raise VaultFullError

    # Listed first, so that a file which goes into a saved one meanwhile is in one of the two.
    listed, list_bytes = inventory.take(vault, {*ignored, *unwanted, *left_out})
    if latest and listed == latest.manifest.inventory:
        list_bytes = 0
    if gone:
        names = joined(path for path in gone if not path.endswith("/"))
        vault.files.run("update-index", "--force-remove", "-z", "--stdin", stdin=names)
    if kept:
        adding = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        vault.files.run(*adding, stdin=joined(sorted(kept)))
    folders = {each for path in changed for each in folders_of(path)}
    # Looked at after they were read, so that a change meanwhile shows in `newest_ms`.
    touched = {
        path: status
        for path in (*kept, *folders, "")
        if (status := _status(vault.root, path.rstrip("/")))
    }
    umask = latest.manifest.umask if latest else _umask()
    modes = latest.manifest.modes if latest else {}
    manifest = Manifest(
        head=vault.project.ask("rev-parse", "--verify", "--quiet", "HEAD"),
        umask=umask,
        modes={
            path: mode
            for path, mode in modes.items()
            if path not in changed and path not in unwanted and path not in folders
        }
        | _unusual_modes(touched, umask),
        ignored=tuple(sorted(ignored | unwanted)),
        left_out=left_out,
        sifted_at=sifted_at,
        stored_bytes=stored + more + list_bytes + BLOCK_BYTES * (len(folders) + 2),
        saved_at=saved_at,
        inventory=listed,
    )
    checkpoint = vault.commit(vault.files.line("write-tree"), manifest)
    vault.write("HEAD", f"{checkpoint.id}\n".encode())
    # A folder's time tells when a file left it.
    losers = {
        each for path in gone if not reason_for(path, left_out) for each in (*folders_of(path), "")
    }
    timed = (touched[path] for path in touched if path in kept or path in losers or not latest)
    return Saved(checkpoint, max((each.st_ctime * 1000 for each in timed), default=0))


def _scan(vault: Vault) -> tuple[set[str], set[str]]:
    """The paths that may have changed, and those that are ignored."""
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
    changed |= _tracked_among(vault, ignored)
    return changed, ignored - changed


def _tracked_among(vault: Vault, ignored: set[str]) -> set[str]:
    """What the project tracks counts, even where a pattern says to ignore it."""
    try:
        tracked = sorted(split(vault.project.run("ls-files", "-z"))) if ignored else []
    except GitError:
        return set()
    found: set[str] = set()
    for path in ignored:
        # All that is in `a/` sorts before `a0`.
        end = f"{path[:-1]}0" if path.endswith("/") else f"{path}\0"
        found.update(tracked[bisect_left(tracked, path) : bisect_left(tracked, end)])
    return found


def _saved_but_ignored(vault: Vault) -> set[str]:
    listing = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    saved = set(split(vault.files.run(*listing)))
    try:
        return saved - set(split(vault.project.run(*listing))) if saved else saved
    except GitError:
        # The project's repository is gone, and what it tracked must stay saved.
        return set()


def may_be_there(root: Path, path: str) -> bool:
    return os.path.lexists(whole := f"{root}/{path}") or _is_barred(whole)


def _is_barred(path: str) -> bool:
    """A folder above it may not be entered, so nobody can tell whether it is there."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _status(root: Path, path: str) -> os.stat_result | None:
    """None also for a path behind a link, which is no part of the project."""
    try:
        if any(os.path.islink(f"{root}/{each[:-1]}") for each in folders_of(path)):  # noqa: PTH114
            return None
        return os.lstat(f"{root}/{path}")
    except OSError:
        return None


def _why_left_out(
    vault: Vault, path: str, status: os.stat_result | None, bounds: Bounds
) -> str | None:
    whole = f"{vault.root}/{path}"
    if status is None:
        return "unreadable" if _is_barred(whole) else None
    if stat.S_ISDIR(status.st_mode) and not os.access(whole, os.R_OK):
        return "unreadable"
    if stat.S_ISDIR(status.st_mode):
        return REPOSITORY if path.endswith("/") else None
    if stat.S_ISLNK(status.st_mode):
        return None
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    if status.st_size > bounds.file_bytes:
        return f"over {bounds.file_bytes // MEGABYTE} MiB"
    return None if os.access(whole, os.R_OK) else "unreadable"


def _unusual_modes(statuses: dict[str, os.stat_result], umask: int) -> dict[str, int]:
    return {
        path: mode
        for path, status in statuses.items()
        if path
        and (stat.S_ISDIR if path.endswith("/") else stat.S_ISREG)(status.st_mode)
        and (mode := stat.S_IMODE(status.st_mode))
        != usual_mode(umask, executable=bool(mode & stat.S_IXUSR))
    }


def _umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


def _copy_excludes(vault: Vault) -> None:
    """The copy outlives the project's repository. It also keeps the vault from saving itself."""
    source = vault.project.ask("rev-parse", "--git-path", "info/exclude")
    if source is None and (vault.folder / "info/exclude").exists():
        return
    patterns = b""
    with suppress(OSError), open(vault.root / (source or ""), "rb", opener=open_regular) as file:
        patterns = file.read(MEGABYTE)
    state = Path(os.path.realpath(vault.state_folder))
    if state.is_relative_to(vault.root):
        own = (state if state != vault.root else state / "checkpoints").relative_to(vault.root)
        patterns += b"\n/" + re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(own)) + b"/\n"
    vault.write("info/exclude", patterns + f"\n{DRAFT}\n".encode())
