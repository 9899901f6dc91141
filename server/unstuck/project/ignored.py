"""Chooses the ignored files that a checkpoint saves: small ones that no tool would make again."""

from __future__ import annotations

import fnmatch
import os
import re
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from attrs import frozen

from unstuck.guard.path_names import (
    BUILD_FOLDERS,
    CACHES,
    DATABASE_FILE,
    DEPENDENCY_FOLDERS,
    SOURCE_FOLDERS,
)
from unstuck.guard.tables import names
from unstuck.project.credentials import is_credentials
from unstuck.project.vault import DRAFT, Bounds, Vault

FOLDER_ENTRIES = 1000
"""An ignored folder with more in it is not saved, and not read any further."""

_TRANSIENT = names(
    """.*.sw? *.pid *-shm .idea .vs junit*.xml lcov.info .aider.*.history* .aider.input.history
    .aider.tags.*"""
)
_THROWAWAY = re.compile(
    "|".join(map(fnmatch.translate, {*CACHES, *_TRANSIENT, DRAFT})), re.IGNORECASE
)
_TOOLS_OWN = names("pyvenv.cfg cachedir.tag conda-meta")
"""Names that mark their folder as an environment or a cache, under whatever name."""
_FETCHED = names("vendor deps .yarn .bundle")
"""Unlike `DEPENDENCY_FOLDERS`, these may hold a person's patches, unless git ignores them."""
_COMPILED = (".so", ".dylib", ".dll", ".a", ".exe")


@frozen
class Selection:
    taken: set[str]
    left: set[str]
    """All that is ignored and not taken. A folder's path ends with a slash."""


def choose(
    vault: Vault, ignored: Iterable[str], held: Mapping[str, int], bounds: Bounds
) -> Selection:
    """`held` has the sizes of the ignored files that are saved already, which stay saved."""
    left: set[str] = set()
    sizes: dict[str, int] = {}
    for top in ignored:
        for path in _inside(vault, top):
            if (size := _size_if_wanted(vault.root, path, bounds)) is None:
                left.add(path)
            else:
                sizes[path] = size
    taken: set[str] = set()
    count, total = len(held), sum(held.values())
    for path in sorted(sizes, key=lambda path: (not _is_precious(path), sizes[path], path)):
        # No flood of uploads may keep out a later `.env`.
        share = 2 if _is_precious(path) else 1
        if (
            count < share * bounds.ignored_files
            and total + sizes[path] <= share * bounds.ignored_bytes
        ):
            taken.add(path)
            count, total = count + 1, total + sizes[path]
    return Selection(taken, left | (sizes.keys() - taken))


def exclude_patterns(*, has_git: bool) -> str:
    """What stays out though no `.gitignore` says so, in git's syntax."""
    hidden = (name for name in CACHES if name.startswith("."))
    builds = () if has_git else (f"/{name}" for name in BUILD_FOLDERS)
    return "".join(f"{name}/\n" for name in sorted({*DEPENDENCY_FOLDERS, *hidden, *builds, "venv"}))


def is_regenerated(path: str) -> bool:
    """A dependency, a cache or a build's output, going by its name."""
    return is_throwaway(path) or bool(build_folder(path)) or path.endswith(_COMPILED)


def is_throwaway(path: str) -> bool:
    """A tool's cache or the like, which holds nobody's work."""
    return any(map(_THROWAWAY.match, path.split("/")))


def build_folder(path: str) -> str | None:
    """The folder of a build's output, of fetched code or of a cache, that the path lies in."""
    folders = path.split("/")[:-1]
    for depth, name in enumerate(map(str.lower, folders), 1):
        if name in BUILD_FOLDERS or name in _FETCHED or name.endswith("cache"):
            return "/".join(folders[:depth]) + "/"
        if name in SOURCE_FOLDERS:
            break
    return None


def entries(root: Path, folder: str, most: int) -> list[str] | None:
    """The paths directly in the folder. None if there are more, or they can't be read."""
    try:
        with os.scandir(root / folder) as listing:
            found = list(islice(listing, most + 1))
        paths = [folder + each.name + "/" * each.is_dir(follow_symlinks=False) for each in found]
    except OSError:
        return None
    return None if len(paths) > most else sorted(paths)


def is_a_tools_own(inside: Iterable[str]) -> bool:
    return any(_name(path).lower() in _TOOLS_OWN for path in inside)


def _inside(vault: Vault, top: str) -> list[str]:
    """The files at or below the path, with the folders that are not looked into."""
    found, waiting, room = [], [top], FOLDER_ENTRIES
    while waiting:
        path = waiting.pop()
        if not path.endswith("/") or is_regenerated(path) or path == vault.own_folder:
            found.append(path)
        elif (inside := entries(vault.root, path, room)) is None:
            direct = entries(vault.root, top, FOLDER_ENTRIES) or ()
            return [top, *filter(_is_precious, direct)]
        elif is_a_tools_own(inside) or ".git" in map(_name, inside):
            found.append(path)
        else:
            room -= len(inside)
            waiting += inside
    return found


def _size_if_wanted(root: Path, path: str, bounds: Bounds) -> int | None:
    if path.endswith("/") or is_regenerated(path):
        return None
    with suppress(OSError):
        status = os.lstat(whole := f"{root}/{path}")
        is_file = stat.S_ISREG(status.st_mode) and os.access(whole, os.R_OK)
        if (is_file or stat.S_ISLNK(status.st_mode)) and status.st_size <= bounds.file_bytes:
            return status.st_size
    return None


def _is_precious(path: str) -> bool:
    return not path.endswith("/") and (is_credentials(path) or bool(DATABASE_FILE.search(path)))


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
