"""Works out what a landing would do, and finds what stands in its way. Nothing is changed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from unstuck.errors import Code, UnstuckError
from unstuck.project.git import Git, GitError, persons_git, split
from unstuck.project.linked.bench import TreeChange, changes_between, without_files
from unstuck.project.linked.site import WorktreeSite, listed, uncommitted, unfinished
from unstuck.project.vault import folders_of
from unstuck.project.worktree import is_checkout, main_checkout


@frozen
class Mending:
    """What stops a landing, where the agent can put it right."""

    cause: str
    task: str


class NeedsMendingError(Exception):
    def __init__(self, cause: str, task: str) -> None:
        self.mending = Mending(cause, task)


@frozen
class LandingPlan:
    base: str
    tip: str
    """The base's commit."""
    fork: str
    """The last commit that the work and the base have in common."""
    head: str
    tree: str
    """The worktree's files, committed or not."""
    merged: str
    """The tree that the base would get."""
    commits: list[str]
    """The subjects of the agent's commits, oldest first."""
    uncommitted: list[str]
    changes: list[TreeChange]
    """To the base."""

    @property
    def id(self) -> str:
        """The base may move meanwhile, as when another landing comes first."""
        return hashlib.sha256(os.fsencode(f"{self.base} {self.head} {self.tree}")).hexdigest()[:16]


def plan_landing(site: WorktreeSite, bench: Git, onto: str | None) -> LandingPlan:
    """`bench` is from `over_files`."""
    base = onto or site.base
    if base is None:
        raise UnstuckError(Code.CONFLICT, f"{site.name} started from no branch. `--onto` names one")
    if (tip := site.tip_of(base)) is None or site.checkout_of(base) == site.root:
        cause = f"{base[:200]} is no branch outside {site.name}'s worktree. `--onto` names another"
        raise UnstuckError(Code.CONFLICT, cause)
    if begun := unfinished(site.git):
        cause = f"{site.name} is in the middle of {begun}"
        raise NeedsMendingError(cause, f"Your worktree is in the middle of {begun}. Finish it.")
    head, tree = bench.line("rev-parse", "HEAD"), bench.line("write-tree")
    if (fork := bench.ask("merge-base", tip, head)) is None:
        raise UnstuckError(Code.CONFLICT, f"{site.name} and {base} have no commit in common")
    merged = tree if fork == tip else merged_tree(site, base, tip, head, tree)
    log = ("log", "--reverse", "--no-merges", "--no-show-signature", "--format=%s")
    plan = LandingPlan(
        base,
        tip,
        fork,
        head,
        tree,
        merged,
        commits=bench.line(*log, f"{tip}..{head}", "--").splitlines(),
        uncommitted=[each.path for each in changes_between(bench, head, tree)],
        changes=changes_between(bench, tip, merged),
    )
    _require_whole_submodules(site, plan)
    require_room(site, plan)
    return plan


def require_room(site: WorktreeSite, plan: LandingPlan) -> None:
    """Refuses where the base's checkout has work of the person's that the landing would touch."""
    if (checkout := site.checkout_of(plan.base)) is None or not plan.changes:
        return
    git = persons_git(checkout, site.env)
    if begun := unfinished(git):
        raise UnstuckError(Code.CONFLICT, f"{checkout} is in the middle of {begun}")
    edited = {*uncommitted(git)}
    paths = [each.path for each in plan.changes if each.path in edited and not each.is_submodule]
    if paths := sorted({*paths, *in_the_way(checkout, plan.changes)}):
        cause = f"It would overwrite what you have not committed in {checkout}: {listed(paths)}"
        raise UnstuckError(Code.CONFLICT, f"{cause}. Commit that, or move it away")


def in_the_way(root: Path, changes: list[TreeChange]) -> Iterator[str]:
    """What lies, untracked or ignored, where the changes add a file or need a folder."""
    gone = {each.path for each in changes if each.is_gone}
    for change in changes:
        if change.is_new:
            place = root / change.path
            is_folder = place.is_dir() and not place.is_symlink()
            above = (root / folder for folder in folders_of(change.path))
            blocking = [it for it in above if it.is_symlink() or it.is_file()]
            for found in blocking or (place.rglob("*") if is_folder else [place]):
                path = str(found.relative_to(root))
                if path not in gone and (found.is_symlink() or found.is_file()):
                    yield path


def home_of(site: WorktreeSite, plan: LandingPlan) -> Path:
    """The checkout that has the person's own copies of the submodules."""
    return site.checkout_of(plan.base) or main_checkout(Path(site.record.repository))


def own_submodule_commits(
    site: WorktreeSite, plan: LandingPlan
) -> Iterator[tuple[TreeChange, Path]]:
    """Those that the work points to and that were made in the worktree, with where each belongs."""
    home = home_of(site, plan)
    for change in plan.changes:
        if change.is_submodule and is_checkout(folder := site.root / change.path):
            git = persons_git(folder, site.env)
            is_declared = f"\n{change.path}\0" in (
                site.git.ask("config", "-z", "--file", ".gitmodules", "--list") or ""
            )
            if not is_declared or git.ask("rev-list", "-1", change.blob, "--not", "--remotes"):
                yield change, home / change.path


def _require_whole_submodules(site: WorktreeSite, plan: LandingPlan) -> None:
    for path in uncommitted(site.git):
        if not is_checkout(site.root / path):
            continue
        git = persons_git(site.root / path, site.env)
        if uncommitted(git):
            cause = f"{path} is a repository of its own, and has changes that are not committed"
            raise NeedsMendingError(cause, f"{cause}. Commit them there.")
        # After a rebase, committing the old checkout would take back the base's update.
        named = site.git.ask("rev-parse", "--verify", "--quiet", f"HEAD:{path}")
        if named and git.ask("merge-base", "--is-ancestor", named, "HEAD") is None:
            cause = f"The submodule {path} is behind the commit that the branch names"
            raise NeedsMendingError(cause, f"{cause}. Update it, or commit it if that is meant.")
    for change, home in own_submodule_commits(site, plan):
        if not is_checkout(home):
            cause = f"{change.path} is a repository of its own, whose commits only the worktree has"
            task = f"{cause}. Make its files part of this repository, or have git ignore it."
            raise NeedsMendingError(cause, task)


def merged_tree(site: WorktreeSite, base: str, tip: str, head: str, tree: str) -> str:
    with without_files(site, tip) as git:
        git = git.as_unstuck()
        work = git.line("commit-tree", "-p", head, "-m", "Trial", tree)
        try:
            git.run("merge", "--no-commit", "--no-ff", "--no-verify-signatures", work)
        except GitError:
            entries = split(git.run("ls-files", "--unmerged", "-z"))
            if not (paths := sorted({entry.partition("\t")[2] for entry in entries})):
                raise
            task = f"Your work conflicts with {base} in {listed(paths)}. {catching_up(base)}"
            raise NeedsMendingError(
                f"{site.name} conflicts with {base} in {listed(paths)}", task
            ) from None
        return git.line("write-tree")


def catching_up(base: str) -> str:
    return (
        f"Commit your work, run `git rebase {base}`, and resolve any conflict so that both sides'"
        " changes keep working. Go on with `GIT_EDITOR=true git rebase --continue`. Do not push."
    )
