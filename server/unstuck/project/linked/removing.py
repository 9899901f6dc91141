"""Removes a worktree by moving it aside whole, so that whatever was in it can be had back.

Each step can be done twice, so the same command finishes one that was killed.
"""

from __future__ import annotations

import errno
import filecmp
import os
import secrets
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from unstuck.errors import Code, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.project.git import GitError, split
from unstuck.project.ignored import is_throwaway
from unstuck.project.linked.bench import put_files_back
from unstuck.project.linked.site import WorktreeSite, branch_of, ignored, listed, uncommitted
from unstuck.project.vault import folders_of
from unstuck.project.worktree import homes_of, main_checkout
from unstuck.store.records import naming_failures
from unstuck.store.worktrees import Removal, WorktreeStore
from unstuck.text.counting import counted
from unstuck.text.durations import DAY_MS
from unstuck.wire.changes import WorktreeState

_LISTED = 20
_CACHE_TAG = "CACHEDIR.TAG"
_ASIDE = ".unstuck-removed"


def examine(site: WorktreeSite | None) -> WorktreeState:
    """Whether the worktree is clean and merged."""
    if site is None or not site.is_in_place:
        return WorktreeState(None, "Unstuck made no worktree for it", ())
    try:
        base, keep = site.base, None
        if uncommitted(site.git):
            keep = "It has changes that are not committed"
        elif _hidden(site):
            keep = "It has files that git is told not to look at"
        elif not site.has_ancestor(
            f"refs/heads/{base}" if base else "HEAD", site.git.line("rev-parse", "HEAD")
        ):
            keep = f"It has commits that {base or 'the main checkout'} does not have"
        return WorktreeState(site.record.root, keep, tuple(ignored(site.git)[:_LISTED]))
    except GitError as error:
        return WorktreeState(site.record.root, str(error), ())


def what_is_discarded(site: WorktreeSite) -> list[str]:
    """Each line names something that goes."""
    require_removable(site)
    lines = [f"Remove the worktree {site.root}", *branch_fate(site, landed=False)]
    if site.is_in_place:
        own = ("HEAD", *filter(None, [site.tip_of(site.name)]))
        going = () if _why_branch_stays(site, landed=False) else (f"--exclude={site.name}",)
        staying = ("--not", *going, "--branches", "--remotes", "--")
        subjects = site.git.line("log", "--no-show-signature", "--format=%s", *own, *staying)
        if commits := subjects.splitlines():
            lines.append(f"Drop {counted(len(commits), 'commit')}: {listed(commits, '; ')}")
        if files := uncommitted(site.git):
            lines.append(f"Drop what is not committed: {listed(files)}")
        if files := unseen_by_git(site):
            lines.append(f"Drop what git ignores: {listed(files)}")
    return lines


def require_removable(site: WorktreeSite) -> None:
    if (removal := site.record.removal) and removal.finished:
        fate = "landed" if removal.landed else "been discarded"
        raise UnstuckError(Code.CONFLICT, f"{site.name} has {fate} already")
    if (folder := _git_folder(site)) and (folder / "locked").exists():
        raise UnstuckError(Code.CONFLICT, f"{site.root} is locked, by `git worktree lock`")


def branch_fate(site: WorktreeSite, *, landed: bool) -> Iterator[str]:
    if site.tip_of(site.name):
        why = _why_branch_stays(site, landed=landed)
        yield f"The branch {site.name} stays: {why}" if why else f"Delete the branch {site.name}"


def unseen_by_git(site: WorktreeSite) -> list[str]:
    """The files that no commit would hold, but for caches and copies of the main checkout's."""
    main = main_checkout(Path(site.record.repository))
    everything = ignored(site.git)
    caches = {*_caches(site.root, everything)}
    paths = [it for it in everything if caches.isdisjoint((it, *folders_of(it)))]
    innermost = [it for it, after in zip(paths, [*paths[1:], ""]) if not _holds(it, after)]  # noqa: B905
    return [it for it in (*innermost, *_hidden(site)) if not _is_same(site.root / it, main / it)]


def way_back(name: str, days: int) -> str:
    time = counted(days, "day")
    return f"`unstuck discard {shlex.quote(name)} --undo` brings the work back, for {time}"


def remove(site: WorktreeSite, days: int, *, landed: bool) -> None:
    """The caller holds the worktree's lock, and has ended its agent."""
    require_removable(site)
    removal = site.record.removal or _begin(site, days, landed=landed)
    with naming_failures(site.root):
        for place, kept in _places(site, removal):
            kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if place.exists() and not kept.exists():
                place.rename(kept)
    if removal.tip and site.tip_of(site.name) == removal.tip:
        site.shared.ask("branch", "--delete", "--force", site.name)
    site.note(removal=evolve(removal, finished=True))
    for home in homes_of(Path(site.record.repository)):
        _remove_empty(site.root.parent, home)
    sweep(site.store, site.env)


def bring_back(site: WorktreeSite) -> list[str]:
    """The caller holds the worktree's lock. Each line names what is not as it was."""
    if (removal := site.record.removal) is None:
        raise UnstuckError(Code.CONFLICT, f"{site.name} has not been discarded")
    if removal.finished and not Path(removal.folder).is_dir():
        raise UnstuckError(Code.NO_CHECKPOINT, f"{removal.folder}, where it was kept, has gone")
    moves = [(kept, place) for place, kept in reversed(_places(site, removal)) if kept.exists()]
    taken = [str(place) for _, place in moves if os.path.lexists(place)]
    if removal.tip and site.tip_of(site.name) not in (None, removal.tip):
        taken.append(f"The branch {site.name}")
    if taken:
        advice = f"Land or discard that, and then run `unstuck discard {site.record.id} --undo`"
        raise UnstuckError(Code.CONFLICT, f"{taken[-1]} has been made anew. {advice}")
    if removal.tip:
        site.shared.run("update-ref", f"refs/heads/{site.name}", removal.tip)
    for kept, place in moves:
        with naming_failures(place):
            place.parent.mkdir(parents=True, exist_ok=True)
            kept.rename(place)
    notices = list(_restore_head(site)) if removal.finished and site.is_in_place else []
    # A landed worktree has lost its caches, so its setup is due again.
    site.note(removal=None, ready=site.record.ready and not removal.landed)
    _drop(site, removal)
    return notices


def sweep(store: WorktreeStore, env: Mapping[str, str]) -> None:
    """Deletes what has been kept for long enough, in every project."""
    for record in store.all():
        removal = record.removal
        if removal and removal.finished and removal.at + removal.days * DAY_MS < epoch_now():
            _drop(WorktreeSite(store, record, env), removal)
            store.remove(record.id)


def _begin(site: WorktreeSite, days: int, *, landed: bool) -> Removal:
    put_files_back(site)
    tip, folder = site.tip_of(site.name), _git_folder(site)
    _hold_commits(site, folder, tip)
    if landed and site.is_in_place:
        for path in _caches(site.root, ignored(site.git)):
            if path.endswith("/"):
                shutil.rmtree(site.root / path, ignore_errors=True)
    inside, beside = Path(site.record.repository), site.root.parent
    is_near = not site.root.exists() or _can_rename(site.root, inside)
    removal = Removal(
        at=epoch_now(),
        days=days,
        folder=str((inside if is_near else beside) / _ASIDE / site.record.id),
        git_folder=str(folder) if folder else None,
        tip=None if _why_branch_stays(site, landed=landed) else tip,
        landed=landed,
    )
    site.note(removal=removal)
    return removal


def _hold_commits(site: WorktreeSite, git_folder: Path | None, tip: str | None) -> None:
    """A single ref keeps git from pruning the worktree's HEAD, its index and its branch."""
    git = site.shared.with_variables(GIT_DIR=str(git_folder)) if git_folder else site.shared
    head = git_folder and git.ask("rev-parse", "--verify", "--quiet", "HEAD")
    if commits := [each for each in (head, tip) if each]:
        tree = (head and git.ask("write-tree")) or f"{commits[0]}^{{tree}}"
        parents = (word for commit in commits for word in ("-p", commit))
        message = f"The removed worktree {site.name}"
        held = git.as_unstuck().line("commit-tree", *parents, "-m", message, tree)
        site.shared.run("update-ref", _ref(site), held)


def _restore_head(site: WorktreeSite) -> Iterator[str]:
    """A branch that stayed may since have been deleted, moved on or checked out elsewhere."""
    head = site.shared.ask("rev-parse", "--verify", "--quiet", f"{_ref(site)}^")
    if not (head and (branch := branch_of(site.git))):
        return
    if (tip := site.tip_of(branch)) is None:
        site.shared.run("update-ref", f"refs/heads/{branch}", head)
    elif tip != head or site.checkouts_of(branch)[1:]:
        site.git.run("update-ref", "--no-deref", "HEAD", head)
        yield f"The branch {branch} has been used since, so the worktree's HEAD is detached"


def _can_rename(source: Path, target: Path) -> bool:
    """Not between file systems, nor on Linux between two mounts of one, which only a try shows."""
    absent = secrets.token_hex()
    try:
        (source / absent).rename(target / absent)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
    return source.stat().st_dev == target.stat().st_dev


def _why_branch_stays(site: WorktreeSite, *, landed: bool) -> str | None:
    if not site.record.owns_branch:
        return "it was there before the worktree"
    if (checkout := site.checkout_of(site.name)) not in (None, site.root):
        return f"it is checked out in {checkout}"
    head = site.git.ask("rev-parse", "HEAD") if site.is_in_place else None
    if landed and head and not site.has_ancestor(head, f"refs/heads/{site.name}"):
        return "the agent has left it, and its commits are not part of this work"
    return None


def _git_folder(site: WorktreeSite) -> Path | None:
    """Found from the repository's side, since the worktree's folder may have been deleted."""
    for note in Path(site.record.repository).glob("worktrees/*/gitdir"):
        with suppress(OSError):
            named = note.parent / os.fsdecode(note.read_bytes()).rstrip("\n")
            if Path(os.path.realpath(named)) == site.root / ".git":
                return note.parent
    return None


def _places(site: WorktreeSite, removal: Removal) -> list[tuple[Path, Path]]:
    """Where each part belongs, and where it is kept."""
    places = [(site.root, Path(removal.folder, "files"))]
    if removal.git_folder:
        places.append(
            (Path(removal.git_folder), Path(site.record.repository, _ASIDE, site.record.id, "git"))
        )
    return places


def _drop(site: WorktreeSite, removal: Removal) -> None:
    site.shared.ask("update-ref", "-d", _ref(site))
    for _, kept in _places(site, removal):
        shutil.rmtree(kept.parent, ignore_errors=True)
        _remove_empty(kept.parent.parent, kept.parent.parent)


def _ref(site: WorktreeSite) -> str:
    return f"refs/unstuck/removed/{site.record.id}"


def _remove_empty(folder: Path, top: Path) -> None:
    with suppress(OSError):
        while folder.is_relative_to(top):
            folder.rmdir()
            folder = folder.parent


def _hidden(site: WorktreeSite) -> list[str]:
    """Files whose changes git is told to pass over, but for those that a sparse checkout omits."""
    entries = split(site.git.run("ls-files", "-v", "-z"))
    return [it[2:] for it in entries if it[0] not in "HM" and os.path.lexists(site.root / it[2:])]


def _caches(root: Path, paths: list[str]) -> list[str]:
    """Each is judged by its own name, since a tracked folder above it may be called anything."""
    return [it for it in paths if is_throwaway(Path(it).name) or (root / it / _CACHE_TAG).exists()]


def _holds(folder: str, path: str) -> bool:
    return folder.endswith("/") and path.startswith(folder)


def _is_same(file: Path, other: Path) -> bool:
    return file.is_file() and other.is_file() and filecmp.cmp(file, other)
