"""Decides what an agent's project is: the worktree that git would find, without running git.

A project is never the home, a temporary folder or anything above them, whatever `.git` lies there.
"""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from attrs import frozen

from unstuck.config import paths
from unstuck.guard import Place
from unstuck.profiles.schema import GuardNames
from unstuck.shapes.snapshot import Project

_OWN_FILES = ("config.toml", "profiles", "learned", "agents", "run", "audit.jsonl")
_TEMP = ("/tmp", "/var/tmp")
_HEAD = re.compile(r"ref:\s*refs/|[0-9a-fA-F]{40}")
_REFTABLE_HEAD = re.compile(
    rb"\0(?:\x23HEAD[\x80-\xff]*.(?P<size>[\0-\x7f])|\x21HEAD[\x80-\xff]*.(?P<commit>.{4}))",
    re.DOTALL,
)
"""HEAD's record in a reftable: its kind and name, its age, and then a branch or a commit."""
_OWN_CHECKOUT = re.compile(r"(?m)^\s*worktree = (.+)$")


@frozen
class Worktree:
    root: Path
    """The agent's own folder, where that is in no repository."""
    git_folder: Path | None = None
    main_root: Path | None = None
    """The main checkout when this is a linked worktree, or the repository if that is bare."""
    is_project: bool = True
    """False in the home, in a temporary folder, and above them."""
    passed_over: Path | None = None
    """A repository further up that is too wide to be a project."""

    @property
    def why_no_repository(self) -> str:
        """What to say of the root when `git_folder` is None."""
        too_wide = "is or holds your home or the temporary folder"
        if not self.is_project:
            return f"{too_wide}, and so is no project"
        above = f" of its own, and {self.passed_over} {too_wide}" if self.passed_over else ""
        return f"is not in a git repository{above}"

    @property
    def repository(self) -> Path | None:
        """The folder that all its worktrees share."""
        return self.git_folder and _common_folder(self.git_folder)

    @cached_property
    def own_name(self) -> str | None:
        """The worktree's name, if Unstuck made it."""
        homes = homes_of(self.repository) if self.main_root and self.repository else ()
        return next(
            (str(self.root.relative_to(it)) for it in homes if it in self.root.parents), None
        )

    def lies_in(self, folder: Path) -> bool:
        """A linked worktree also lies where its main checkout does."""
        return any(each.is_relative_to(folder) for each in (self.root, self.main_root) if each)

    def has_part(self, folder: Path) -> bool:
        """Whether the folder is inside, and in no repository of its own."""
        return any(
            root in folder.parents
            and not any(_git_folder(up) for up in (folder, *folder.parents) if root in up.parents)
            for root in (self.root, self.main_root)
        )

    def is_within(self, cwd: str, part: Path) -> bool:
        """A linked worktree's folder also counts as the same one in the main checkout."""
        folder = Path(os.path.realpath(cwd))
        if self.main_root and folder.is_relative_to(self.root) and self.root not in part.parents:
            folder = self.main_root / folder.relative_to(self.root)
        return folder.is_relative_to(part)

    def describe(self) -> Project:
        name = (self.main_root or self.root).name
        name = name.removesuffix(".git") if self.main_root else name
        branch = _checked_out(self.git_folder) if self.git_folder else None
        return Project(str(self.root), name or "/", branch or None, self.own_name)


def find_worktree(cwd: str, env: Mapping[str, str]) -> Worktree:
    """`env` is the agent's. The home and the temporary folder of this process count too."""
    start, too_wide = Path(os.path.realpath(cwd)), _too_wide(env)
    if _identity(start) in too_wide:
        return Worktree(start, is_project=False)
    for folder in _searched(start, env):
        if (git_folder := _git_folder(folder)) is None:
            continue
        if _identity(folder) in too_wide:
            return Worktree(start, passed_over=folder)
        if folder != start and not _is_repository(git_folder):
            # Git stops at a `.git` file that leads nowhere.
            break
        main = _main_root(git_folder, folder / ".git")
        return Worktree(
            folder, git_folder, main if main and _identity(main) not in too_wide else None
        )
    return Worktree(start)


def repository_of(cwd: str, env: Mapping[str, str]) -> Path | None:
    """`cwd` may also be a bare repository itself."""
    folder = Path(os.path.realpath(cwd))
    return _common_folder(folder) if _is_repository(folder) else find_worktree(cwd, env).repository


def homes_of(repository: Path) -> list[Path]:
    """Where Unstuck puts a repository's worktrees, and then where 0.2.0 put a bare one's."""
    mains = dict.fromkeys((main_checkout(repository), repository.parent))
    return [Path(os.path.realpath(f"{each}.worktrees")) for each in mains]


def main_checkout(repository: Path) -> Path:
    """A bare repository has none, and stands for it."""
    if _git_folder(repository.parent) == repository:
        return repository.parent
    with suppress(OSError):
        if named := _OWN_CHECKOUT.search((repository / "config").read_text(errors="replace")):
            checkout = Path(os.path.realpath(repository / named[1]))
            return checkout if _git_folder(checkout) == repository else repository
    return repository


def is_checkout(folder: Path) -> bool:
    return _git_folder(folder) is not None


def place_of(
    cwd: str, worktree: Worktree, env: Mapping[str, str], clis: tuple[GuardNames, ...] = ()
) -> Place:
    temp = (*_TEMP, env.get("TMPDIR") or "/tmp")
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
        has_project=worktree.is_project,
    )


def _too_wide(env: Mapping[str, str]) -> set[object]:
    named = [
        *_TEMP,
        *(each.get(name, "") for each in (env, os.environ) for name in ("HOME", "TMPDIR")),
    ]
    with suppress(KeyError):
        named.append(pwd.getpwuid(os.getuid()).pw_dir)
    folders = [Path(os.path.realpath(each)) for each in set(named) if each.startswith("/")]
    return set(map(_identity, {up for each in folders for up in (each, *each.parents)}))


def _identity(folder: Path) -> object:
    """The same through a bind mount, and in any letter case where the file system folds it."""
    try:
        status = folder.stat()
    except OSError:
        return folder
    return status.st_dev, status.st_ino


def _searched(start: Path, env: Mapping[str, str]) -> Iterator[Path]:
    """The folders in which git looks for a repository, nearest first."""
    listed = env.get("GIT_CEILING_DIRECTORIES", "").split(":")
    ceilings = {Path(os.path.realpath(each)) for each in listed if each.startswith("/")}
    crosses = env.get("GIT_DISCOVERY_ACROSS_FILESYSTEM", "").lower() in ("1", "true", "yes", "on")
    yield start
    for below, folder in pairwise((start, *start.parents)):
        if folder in ceilings or (not crosses and os.path.ismount(below)):
            return
        yield folder


def _git_folder(folder: Path) -> Path | None:
    """A `.git` folder counts only if it is a repository. A sandbox may leave an empty one."""
    marker = folder / ".git"
    if (link := _first_line(marker)).startswith("gitdir: "):
        return Path(os.path.realpath(folder / link.removeprefix("gitdir: ")))
    return marker if _is_repository(marker) else None


def _is_repository(git_folder: Path) -> bool:
    head = git_folder / "HEAD"
    if not (_HEAD.match(_first_line(head)) or os.path.islink(head)):  # noqa: PTH114 - never raises
        return False
    common = git_folder / _first_line(git_folder / "commondir")
    return all(os.access(common / name, os.X_OK) for name in ("objects", "refs"))


def _main_root(git_folder: Path, marker: Path) -> Path | None:
    """Only if the repository names this worktree too: a project can't claim another's patterns."""
    common, named = _first_line(git_folder / "commondir"), _first_line(git_folder / "gitdir")
    if not common or os.path.realpath(git_folder / named) != str(marker):
        return None
    repository = Path(os.path.realpath(git_folder / common))
    return main_checkout(repository) if git_folder.is_relative_to(repository) else None


def _common_folder(git_folder: Path) -> Path:
    return Path(os.path.realpath(git_folder / _first_line(git_folder / "commondir")))


def _checked_out(git_folder: Path) -> str:
    """The branch, or a short commit id."""
    head = _first_line(git_folder / "HEAD")
    if head == "ref: refs/heads/.invalid":
        head = _reftable_head(git_folder / "reftable")
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:8]


def _reftable_head(folder: Path) -> str:
    """What the file HEAD would hold. The newest table that has HEAD has it near its start."""
    with suppress(OSError, ValueError):
        for name in reversed((folder / "tables.list").read_text().split()):
            with (folder / name).open("rb") as table:
                start = table.read(1024)
            if found := _REFTABLE_HEAD.search(start):
                if found["commit"]:
                    return found["commit"].hex()
                return f"ref: {start[found.end() :][: ord(found['size'])].decode()}"
    return ""


def _first_line(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(errors="replace") as file:
            return file.readline(4096).replace("\0", "").strip()
    except OSError:
        return ""
