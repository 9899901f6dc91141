"""A spare HEAD and index for a worktree. A landing works on these, so its branch never moves."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from attrs import frozen

from unstuck.project.git import Git, joined, persons_git, split
from unstuck.project.linked.site import WorktreeSite
from unstuck.project.worktree import find_worktree, is_checkout

_SUBMODULE = "160000"
_FOLDER = "unstuck"
"""In the worktree's own git folder, where git's settings by `includeIf` still apply."""
_SHOWN = "shown"
"""Names the worktree's HEAD, its own tree and the one that stands in its place, while one does."""
_CHECKOUT_FILES = ("index", "sharedindex.*", "config.worktree", "info/sparse-checkout")
_NO_HOOKS_OR_FILES = (
    "core.hooksPath=/dev/null",
    "core.sparseCheckout=true",
    "core.sparseCheckoutCone=false",
    "index.sparse=false",
    "rerere.enabled=false",
    "rebase.updateRefs=false",
    "maintenance.auto=false",
)


@frozen
class TreeChange:
    path: str
    old_mode: str
    mode: str
    blob: str

    @property
    def is_new(self) -> bool:
        return not int(self.old_mode)

    @property
    def is_gone(self) -> bool:
        return not int(self.mode)

    @property
    def is_submodule(self) -> bool:
        return self.mode == _SUBMODULE


@contextmanager
def over_files(site: WorktreeSite, head: str) -> Iterator[Git]:
    """Git for the worktree's own files, with all of them staged."""
    with _bench(site, "files", head) as (git, folder):
        own = folder.parent.parent
        for file in (file for pattern in _CHECKOUT_FILES for file in own.glob(pattern)):
            shutil.copy2(file, folder / file.relative_to(own))
        git.run("add", "--all")
        yield git


@contextmanager
def without_files(site: WorktreeSite, head: str) -> Iterator[Git]:
    """Git for merging. The checkout is sparse, so a large project costs little."""
    with _bench(site, "merges", head) as (git, folder):
        (files := folder / "files").mkdir()
        (folder / "info/sparse-checkout").write_text(".gitattributes\n")
        options = (word for setting in _NO_HOOKS_OR_FILES for word in ("-c", setting))
        variables = {**git.variables, "GIT_WORK_TREE": str(files), "GIT_EDITOR": "true"}
        git = Git(files, git.env, (*git.options, *options), variables)
        git.run("read-tree", "--reset", "-u", "HEAD")
        yield git


@contextmanager
def showing(site: WorktreeSite, git: Git, tree: str) -> Iterator[None]:
    """Turn the worktree's files into `tree` for a while. `git` is from `over_files`."""
    own = git.line("write-tree")
    try:
        if tree != own:
            (_folder(site) / _SHOWN).write_text(
                f"{site.git.line('rev-parse', 'HEAD')} {own} {tree}"
            )
            git.ask("update-index", "-q", "--refresh")
            git.run("read-tree", "-m", "-u", own, tree)
        yield
    finally:
        _put_back(site, git)


def put_files_back(site: WorktreeSite) -> None:
    """Ends a `showing` that was killed."""
    if site.is_in_place and (_folder(site) / _SHOWN).exists():
        with over_files(site, site.git.line("rev-parse", "HEAD")) as git:
            _put_back(site, git)


def changes_between(git: Git, old: str, new: str) -> list[TreeChange]:
    listing = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none")
    fields = split(git.run(*listing, old, new))
    rows = zip((each[1:].split() for each in fields[::2]), fields[1::2], strict=True)
    return [TreeChange(path, row[0], row[1], row[3]) for row, path in rows]


def _put_back(site: WorktreeSite, git: Git) -> None:
    """A file that has been edited meanwhile stays. One that a kill left empty does not.

    All stay once HEAD has moved, as by a rebase: the old files would take back the base's work.
    """
    note = _folder(site) / _SHOWN
    noted = note.read_text().split() if note.exists() else []
    if len(noted) == 3 and noted[0] == site.git.ask("rev-parse", "HEAD"):
        _, own, shown = noted
        git.run("read-tree", "--reset", shown)
        git.run("add", "--all")
        now = git.line("write-tree")
        edited = {
            each.path
            for each in changes_between(git, shown, now)
            if not each.is_gone and (site.root / each.path).lstat().st_size
        }
        back = [each for each in changes_between(git, shown, own) if each.path not in edited]
        for change in (each for each in back if each.old_mode == _SUBMODULE):
            _put_submodule_back(site, change)
        draft = git.with_variables(GIT_INDEX_FILE=f"{git.variables['GIT_DIR']}/draft")
        draft.run("read-tree", now)
        entries = joined(f"{each.mode} {each.blob}\t{each.path}" for each in back)
        draft.run("update-index", "-z", "--index-info", stdin=entries)
        git.run("read-tree", "-m", "-u", now, draft.line("write-tree", "--missing-ok"))
    note.unlink(missing_ok=True)


def _put_submodule_back(site: WorktreeSite, change: TreeChange) -> None:
    folder = site.root / change.path
    git = persons_git(folder, site.env)
    if not is_checkout(folder):
        return
    if change.is_submodule:
        git.ask("checkout", "--detach", change.blob)
    elif git.ask("status", "--porcelain") == "":
        shutil.rmtree(folder)
        folder.mkdir()


@contextmanager
def _bench(site: WorktreeSite, name: str, head: str) -> Iterator[tuple[Git, Path]]:
    """Made by hand and never listed as a worktree, so a kill leaves nothing to prune."""
    folder = _folder(site) / name
    shutil.rmtree(folder, ignore_errors=True)
    try:
        for part in ("info", "reftable"):
            (folder / part).mkdir(parents=True)
        (folder / "commondir").write_text(f"{site.record.repository}\n", errors="surrogateescape")
        (folder / "HEAD").write_text(f"{head}\n")
        git = site.git.with_variables(GIT_DIR=str(folder), GIT_WORK_TREE=str(site.root))
        git.run("update-ref", "--no-deref", "HEAD", head)
        yield git, folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _folder(site: WorktreeSite) -> Path:
    own = find_worktree(site.record.root, site.env).git_folder
    assert own
    return own / _FOLDER
