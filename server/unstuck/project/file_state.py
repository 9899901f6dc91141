"""A digest of what a project's files hold, which tells a repeated command's work from none."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from unstuck import limits
from unstuck.detect.circles import without_noise
from unstuck.guard.path_names import DEPENDENCY_FOLDERS
from unstuck.parsing.regular_files import open_regular
from unstuck.project.git import GitError, project_git, split

_MOST_FILES_WITHOUT_GIT = 20_000


def file_state(root: Path, env: Mapping[str, str], since: float) -> str:
    """Only files written after the time `since` are read. Ignored files and numbers don't count."""
    try:
        listing = project_git(root, env).run("ls-files", "-zco", "--exclude-standard")
        names = split(listing)
    except GitError:
        names = list(islice(_walk(root), _MOST_FILES_WITHOUT_GIT))
    digest = hashlib.blake2b(digest_size=8)
    for name in sorted(names):
        path = os.path.join(root, name)  # noqa: PTH118
        with suppress(OSError):
            is_fresh = os.lstat(path).st_mtime >= since
            digest.update(os.fsencode(name))
            if is_fresh:
                with open(path, "rb", opener=open_regular) as file:
                    text = file.read(limits.USER_FILE_BYTES).decode("latin-1")
                digest.update(without_noise(text).encode())
    return digest.hexdigest()


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(it for it in folders if it[0] != "." and it not in DEPENDENCY_FOLDERS)
        yield from (f"{folder}/{name}" for name in names)
