"""Makes a checkpoint of the working files. Only what has changed since the last one is read."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from attrs import frozen

from unstuck.errors import FileError
from unstuck.process.clock import epoch_now
from unstuck.project import databases, fitting, inventory, scanning
from unstuck.project.changes import Version, is_log, reason_for
from unstuck.project.git import GitError, joined, split
from unstuck.project.ignored import choose
from unstuck.project.vault import (
    EMPTY_TREE,
    MEGABYTE,
    Bounds,
    Checkpoint,
    Manifest,
    Vault,
    folders_of,
    usual_mode,
)
from unstuck.project.worktree import find_worktree

BLOCK_BYTES = 4096
TRIES = 3
SIFT_S = 600
"""Looking for saved files that are ignored by now is slow. A changed `.gitignore` brings it on."""
WORKTREE = "a worktree or repository of its own"
IN_USE = "being written all the time"


class VaultFullError(Exception):
    """The changes do not fit beside what is stored. Nothing was written."""


class _RestlessError(Exception):
    """These files were written while they were read. The last try leaves them out."""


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
    if worktree.git_folder is None and not (vault.folder / "index").exists():
        scanning.require_a_projects_size(vault.root, bounds)
    vault.create()
    scanning.copy_excludes(vault)
    restless: set[str] = set()
    branch = worktree.describe().branch
    attempt = partial(_save, vault, bounds, room, branch, drop_ignored=drop_ignored)
    for _ in range(TRIES - 1):
        try:
            return attempt(())
        except _RestlessError as error:
            restless.update(error.args)
        except GitError:
            continue
    return attempt(databases.with_logs(restless), is_last=True)


def nothing_left(vault: Vault, latest: Checkpoint) -> Saved:
    """The checkpoint of a project whose folder has gone."""
    old = latest.manifest
    manifest = Manifest(None, old.umask, {}, (), {}, old.stored_bytes, saved_at=epoch_now())
    return Saved(vault.commit(EMPTY_TREE, manifest), manifest.saved_at)


def save_next_time(vault: Vault, files: Mapping[str, Version]) -> None:
    """Makes the next checkpoint look at these files, even if they are ignored."""
    entries = (f"{each.kind} {each.blob}\t{path}" for path, each in files.items())
    vault.files.run("update-index", "-z", "--index-info", stdin=joined(entries))


def _save(
    vault: Vault,
    bounds: Bounds,
    room: int | None,
    branch: str | None,
    restless: Collection[str],
    *,
    drop_ignored: bool,
    is_last: bool = False,
) -> Saved:
    latest, saved_at = vault.latest(), epoch_now()
    old = latest.manifest if latest else Manifest(None, _umask(), {}, (), {}, 0)
    scan = scanning.scan(vault)
    unwanted, sifted_at = set(), old.sifted_at
    if any(path.endswith(".gitignore") for path in scan.changed):
        sifted_at = 0
    if drop_ignored and sifted_at < time.time() - SIFT_S:
        unwanted = scanning.saved_but_ignored(vault) - old.extras.keys()
        sifted_at = int(time.time())
    choice = choose(vault, scan.ignored | unwanted, old.extras, bounds)
    changed, unwanted = scan.changed | choice.taken, unwanted - choice.taken
    found = {path: _status(vault.root, path) for path in changed - unwanted}
    left_out = {
        path: why
        for path, status in found.items()
        if (why := _why_left_out(vault, path, status, bounds))
    } | {path: IN_USE for path in restless if found.get(path) or _status(vault.root, path)}
    kept = {
        path: status
        for path, status in found.items()
        if status and path not in left_out and not stat.S_ISDIR(status.st_mode)
    }
    sizes = {path: status.st_size + BLOCK_BYTES for path, status in kept.items()}
    if room is not None:
        left_out |= fitting.too_large(sizes, split(vault.files.run("ls-files", "-z")), room)
        kept = {path: each for path, each in kept.items() if not reason_for(path, left_out)}
    gone = (changed | unwanted | left_out.keys()) - kept.keys()
    more = sum(sizes[path] for path in kept)
    if room is None and more and old.stored_bytes + more > bounds.total_bytes:
        raise VaultFullError

    extras = {path: size for path, size in old.extras.items() if path not in gone}
    extras |= {path: kept[path].st_size for path in (*extras, *choice.taken) if path in kept}
    entered = {*old.repositories, *scan.repositories}
    repositories = sorted(each for each in entered if may_be_there(vault.root, f"{each}.git"))
    stash = vault.project.ask("rev-parse", "--verify", "--quiet", "refs/stash")
    # An undo leaves a log as it is, so what a log held may be lost like anything unsaved.
    unsaved = {*choice.left, *left_out, *filter(is_log, extras)}
    # Listed first, so that a file which goes into a saved one meanwhile is in one of the two.
    listed, list_bytes = inventory.take(
        vault, {*unsaved, *_unsaved_parts(vault, stash, repositories)}
    )
    if listed == old.inventory:
        list_bytes = 0
    try:
        _read_into_index(vault, kept, gone)
    except GitError:
        if is_last:
            raise
        # Git fails on a file that changes or goes while it is read.
        raise _RestlessError(*_written_since(vault.root, kept, saved_at)) from None
    if not is_last and (written := _written_since(vault.root, databases.among(kept), saved_at)):
        raise _RestlessError(*written)
    folders = {each for path in changed for each in folders_of(path)}
    # Looked at after they were read, so that a change meanwhile shows in `newest_ms`.
    touched = {
        path: status
        for path in (*kept, *folders, "")
        if (status := _status(vault.root, path.rstrip("/")))
    }
    manifest = Manifest(
        head=vault.project.ask("rev-parse", "--verify", "--quiet", "HEAD"),
        umask=old.umask,
        modes={
            path: mode
            for path, mode in old.modes.items()
            if path not in changed and path not in unwanted and path not in folders
        }
        | _unusual_modes(touched, old.umask),
        ignored=tuple(sorted(choice.left)),
        left_out=left_out,
        sifted_at=sifted_at,
        stored_bytes=old.stored_bytes + more + list_bytes + BLOCK_BYTES * (len(folders) + 2),
        saved_at=saved_at,
        inventory=listed,
        extras=extras,
        repositories=tuple(repositories),
        branch=branch,
        stash=stash,
    )
    checkpoint = vault.commit(vault.files.line("write-tree"), manifest)
    vault.write("HEAD", f"{checkpoint.id}\n".encode())
    # A folder's time tells when a file left it.
    losers = {
        each for path in gone if not reason_for(path, left_out) for each in (*folders_of(path), "")
    }
    timed = (touched[path] for path in touched if path in kept or path in losers or not latest)
    return Saved(checkpoint, max((each.st_ctime * 1000 for each in timed), default=0))


def _unsaved_parts(vault: Vault, stash: str | None, repositories: Iterable[str]) -> Iterator[str]:
    """What only the inventory can tell the loss of."""
    yield from (each + inventory.HISTORY for each in repositories)
    # What a turn pops off the stash is then in the working files alone.
    if stash and (log := vault.project.ask("rev-parse", "--git-path", "logs/refs/stash")):
        yield log


def _read_into_index(vault: Vault, kept: Collection[str], gone: Collection[str]) -> None:
    if gone:
        names = joined(path for path in gone if not path.endswith("/"))
        vault.files.run("update-index", "--force-remove", "-z", "--stdin", stdin=names)
    if kept:
        adding = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        vault.files.run(*adding, stdin=joined(sorted(kept)))


def _written_since(root: Path, paths: Iterable[str], moment_ms: float) -> list[str]:
    statuses = {path: _status(root, path) for path in paths}
    return [path for path, it in statuses.items() if it and it.st_ctime * 1000 > moment_ms]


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
        return WORKTREE if path.endswith("/") else None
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
