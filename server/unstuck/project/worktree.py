"""Finds the git worktree that an agent works in, without running git."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from unstuck.config import paths
from unstuck.guard import Place
from unstuck.profiles.schema import GuardNames
from unstuck.shapes import Project

_OWN_FILES = ("config.toml", "profiles", "learned", "agents", "run", "audit.jsonl")


@frozen
class Worktree:
    root: Path
    git_folder: Path | None = None
    main_root: Path | None = None
    """The main checkout, when this is a linked worktree."""

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(str(each) for each in (self.root, self.main_root) if each)

    def describe(self) -> Project:
        head = _first_line(self.git_folder / "HEAD") if self.git_folder else ""
        branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:8]
        return Project(str(self.root), (self.main_root or self.root).name or "/", branch or None)


def find_worktree(cwd: str) -> Worktree:
    start = Path(os.path.realpath(cwd))
    for folder in (start, *start.parents):
        marker = folder / ".git"
        if os.path.isdir(marker):  # noqa: PTH112 - unlike Path's, it never raises
            return Worktree(folder, marker)
        if (link := _first_line(marker)).startswith("gitdir: "):
            git_folder = Path(os.path.realpath(folder / link.removeprefix("gitdir: ")))
            return Worktree(folder, git_folder, _main_root(git_folder, marker))
    return Worktree(start)


def place_of(
    cwd: str, worktree: Worktree, env: Mapping[str, str], clis: tuple[GuardNames, ...] = ()
) -> Place:
    temp = ("/tmp", "/var/tmp", env.get("TMPDIR") or "/tmp")
    protected: list[Path] = []
    for own in {paths.config_folder(), paths.state_folder()}:
        folder = Path(os.path.realpath(own))
        holds_project = worktree.root.is_relative_to(folder)
        protected += [folder / name for name in _OWN_FILES] if holds_project else [folder]
    return Place(
        cwd=os.path.realpath(cwd),
        project=str(worktree.root),
        home=os.path.realpath(env.get("HOME") or Path.home()),
        temp=tuple(dict.fromkeys(map(os.path.realpath, temp))),
        protected=tuple(map(str, protected)),
        resolve=os.path.realpath,
        exists=os.path.lexists,
        clis=clis,
        main_checkout=str(worktree.main_root) if worktree.main_root else None,
    )


def _main_root(git_folder: Path, marker: Path) -> Path | None:
    """Only if the repository names this worktree too: a project can't claim another's patterns."""
    common, named = _first_line(git_folder / "commondir"), _first_line(git_folder / "gitdir")
    if not common or os.path.realpath(git_folder / named) != str(marker):
        return None
    repository = Path(os.path.realpath(git_folder / common))
    return repository.parent if git_folder.is_relative_to(repository) else None


def _first_line(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(errors="replace") as file:
            return file.readline(4096).replace("\0", "").strip()
    except OSError:
        return ""
