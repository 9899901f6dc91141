"""Gives a new worktree what a checkout leaves out: the ignored files it needs, and submodules."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from unstuck.parsing.user_files import read_text
from unstuck.process.forked import tell
from unstuck.project.git import Git, GitError, joined, persons_git, split
from unstuck.project.linked.site import ignored, listed
from unstuck.project.worktree import is_checkout
from unstuck.store.records import naming_failures

_ENV_FILE = re.compile(r"(?:.*/)?\.env(?:\.[^/]*)?")


def copy_included(source: Path, root: Path, env: Mapping[str, str]) -> None:
    """Nothing is overwritten, and nothing is put where a commit would pick it up."""
    git = persons_git(source, env)
    if (patterns := source / ".worktreeinclude").is_file():
        wanted = _those_ignored(git, _matching(git, read_text(patterns)))
    else:
        wanted = list(filter(_ENV_FILE.fullmatch, ignored(git)))
    wanted = [path for path in wanted if _is_free(root / path) and not path.endswith("/")]
    safe = _those_ignored(persons_git(root, env), wanted)
    for path in safe:
        with naming_failures(source / path):
            _copy(source / path, root / path, source)
    if safe:
        tell(f"Copied {listed(safe)}")
    if exposed := sorted({*wanted} - {*safe}):
        tell(f"Not copied, since the new branch does not ignore it: {listed(exposed)}")


def _matching(git: Git, patterns: str) -> list[str]:
    """Git gets a clean copy of the patterns, since it would match nothing with UTF-16."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(patterns)
        file.flush()
        listing = ("ls-files", "-z", "--others", "--ignored", f"--exclude-from={file.name}")
        return split(git.run(*listing))


def fill_submodules(source: Path | None, root: Path, env: Mapping[str, str]) -> None:
    """From the copies in `source` where it can, which needs no network and has unpushed commits."""
    git = persons_git(root, env)
    entries = git.ask(
        "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"
    )
    for entry in (entries or "").split("\0")[:-1]:
        key, _, path = entry.partition("\n")
        folder, local = root / path, source and source / path
        if not folder.is_dir() or root not in folder.resolve().parents or is_checkout(folder):
            continue
        tell(f"Filling the submodule {path}")
        local = local if local and is_checkout(local) else None
        update = ("submodule", "update", "--init", "--", path)
        try:
            if not (local and _fill_from(local, folder, git, key.removesuffix(".path"), update)):
                git.run(*update)
        except GitError as error:
            tell(f"The submodule {path} could not be filled. {error}")
        if is_checkout(folder):
            fill_submodules(local, folder, env)


def _fill_from(local: Path, folder: Path, git: Git, section: str, update: tuple[str, ...]) -> bool:
    options = ("-c", "protocol.file.allow=always", "-c", f"{section}.url={local}")
    is_filled = git.ask(*options, *update) is not None
    if is_checkout(folder) and (
        url := persons_git(local, git.env).ask("remote", "get-url", "origin")
    ):
        persons_git(folder, git.env).ask("remote", "set-url", "origin", url)
    return is_filled


def _those_ignored(git: Git, paths: list[str]) -> list[str]:
    if not paths:
        return []
    process = git.start("check-ignore", "-z", "--stdin")
    # The status is 1 where none is ignored.
    return split(process.communicate(joined(paths))[0])


def _is_free(target: Path) -> bool:
    return not os.path.lexists(target) and target.parent.resolve() == target.parent


def _copy(file: Path, target: Path, project: Path) -> None:
    """A link within the project stays one. A file that lies outside is copied, to keep it safe."""
    target.parent.mkdir(parents=True, exist_ok=True)
    real = Path(os.path.realpath(file))
    if file.is_symlink() and real.is_relative_to(project) and not file.readlink().is_absolute():
        target.symlink_to(file.readlink())
    elif real.is_file():
        draft = target.with_name(".unstuck-draft")
        shutil.copy2(real, draft)
        draft.replace(target)
    elif real.is_dir():
        target.symlink_to(real)
