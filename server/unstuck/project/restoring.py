"""Writes saved files back. Folders are opened one by one, so no link is ever followed."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from unstuck.errors import Code, UnstuckError
from unstuck.project.changes import LINK, Change, Version, blobs, reason_for
from unstuck.project.fitting import NO_ROOM
from unstuck.project.git import GitError
from unstuck.project.vault import DRAFT, Manifest, Vault, folders_of

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def is_there(root: Path, path: str) -> bool:
    return os.path.lexists(root / path)


def obstacle(
    root: Path, path: str, step: Change, leaving: Collection[str], now: Manifest
) -> str | None:
    """Why the file can't be put back without harm. The files in `leaving` are deleted first."""
    why = reason_for(path, now.left_out)
    if why and (why != NO_ROOM or is_there(root, path)):
        return f"would be lost, since it is not saved: {why}"
    for folder in reversed([each[:-1] for each in folders_of(path)]):
        if folder in leaving or not is_there(root, folder):
            return None
        if not stat.S_ISDIR((root / folder).lstat().st_mode):
            return f"lies behind {folder}, which is a link or a file by now"
    if step.before is None and is_there(root, path) and not _empties(root, path, leaving):
        return "has a folder or an unsaved file in its place"
    return None


def restore(
    vault: Vault,
    root: Path,
    steps: Mapping[str, Change],
    origins: Sequence[Manifest],
    in_use: Collection[Path],
) -> None:
    """`origins` are the checkpoints that the files come from, oldest first."""
    modes = {path: mode for each in reversed(origins) for path, mode in each.modes.items()}
    writes = {path: step.after for path, step in steps.items() if step.after}
    needed = {each for path in writes for each in folders_of(path)}
    inside = (each for each in in_use if each.is_relative_to(root))
    needed |= {f"{each.relative_to(root)}/" for each in inside}
    made: list[str] = []
    path = ""
    try:
        for path in steps.keys() - writes.keys():
            with _folder_of(root, path) as (folder, name):
                os.unlink(name, dir_fd=folder)
            _remove_empty_folders(root, path, needed)
        with blobs(vault) as read:
            for path, version in writes.items():
                with _folder_of(root, path, made) as (folder, name):
                    _write(folder, name, version, read(version.blob))
        # Last and deepest first, since such a mode may forbid writing.
        for path in sorted(modes.keys() & made, reverse=True):
            with _folder_of(root, f"{path}.") as (folder, _):
                os.fchmod(folder, modes[path])
    except OSError as error:
        cause = f"The undo stopped at {path}: {error.strerror}. Ask again to finish it"
        raise UnstuckError(Code.BAD_FILE, cause) from None


def remove_drafts(root: Path, now: Manifest) -> None:
    """What a killed undo was writing."""
    for path in now.ignored:
        if path.rpartition("/")[2] == DRAFT:
            with suppress(OSError), _folder_of(root, path) as (folder, name):
                os.unlink(name, dir_fd=folder)
            _remove_empty_folders(root, path, ())


def _empties(root: Path, path: str, leaving: Collection[str]) -> bool:
    if path in leaving:
        return True
    return stat.S_ISDIR((root / path).lstat().st_mode) and all(
        _empties(root, f"{path}/{each.name}", leaving) for each in (root / path).iterdir()
    )


@contextmanager
def _folder_of(root: Path, path: str, made: list[str] | None = None) -> Iterator[tuple[int, str]]:
    """With `made`, missing folders are made, and listed there."""
    *folders, name = path.split("/")
    if not {"", "..", ".git"}.isdisjoint((*folders, name)):
        raise GitError(f"A checkpoint names {path}, which is outside the working files")
    descriptor = os.open(root, _FOLDER)
    try:
        for depth, folder in enumerate(folders, 1):
            if made is not None:
                with suppress(FileExistsError):
                    os.mkdir(folder, dir_fd=descriptor)
                    made.append("/".join(folders[:depth]) + "/")
            outer, descriptor = descriptor, os.open(folder, _FOLDER, dir_fd=descriptor)
            os.close(outer)
        yield descriptor, name
    finally:
        os.close(descriptor)


def _write(folder: int, name: str, version: Version, content: bytes) -> None:
    """By a rename, so the file is whole at any moment, and a hard link to it is left alone."""
    with suppress(FileNotFoundError):
        os.unlink(DRAFT, dir_fd=folder)
    try:
        if version.kind == LINK:
            os.symlink(content, DRAFT, dir_fd=folder)
        else:
            draft = os.open(DRAFT, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
            with os.fdopen(draft, "wb") as file:
                file.write(content)
                os.fchmod(draft, version.permissions)
        with suppress(FileNotFoundError, NotADirectoryError):
            _remove_empty_tree(folder, name)
        os.replace(DRAFT, name, src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(DRAFT, dir_fd=folder)


def _remove_empty_tree(folder: int, name: str) -> None:
    if stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
        for _, inner, _, descriptor in os.fwalk(name, topdown=False, dir_fd=folder):
            for each in inner:
                os.rmdir(each, dir_fd=descriptor)
        os.rmdir(name, dir_fd=folder)


def _remove_empty_folders(root: Path, path: str, needed: Collection[str]) -> None:
    with suppress(OSError):
        for each in (each for each in folders_of(path) if each not in needed):
            with _folder_of(root, each[:-1]) as (folder, name):
                os.rmdir(name, dir_fd=folder)
