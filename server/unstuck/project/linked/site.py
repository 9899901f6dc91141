"""A worktree of Unstuck's: its record, the git commands for it, and finding it by a name."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import define, evolve

from unstuck.errors import Code, UnstuckError
from unstuck.process.forked import tell
from unstuck.project.git import Git, persons_git, split
from unstuck.project.worktree import Worktree, find_worktree, homes_of, repository_of
from unstuck.store.worktrees import StoredWorktree, WorktreeStore
from unstuck.text.counting import first_few
from unstuck.text.masking import plain_line

PORT_VARIABLE = "UNSTUCK_PORT"
_LISTED = 10
_UNFINISHED = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "sequencer": "a cherry-pick or a revert",
    "BISECT_LOG": "a bisection",
}


@define
class WorktreeSite:
    store: WorktreeStore
    record: StoredWorktree
    env: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def root(self) -> Path:
        return Path(self.record.root)

    @property
    def variables(self) -> dict[str, str]:
        return {PORT_VARIABLE: str(self.record.port)} if self.record.port else {}

    @property
    def agents_env(self) -> dict[str, str]:
        return {**self.env, **self.variables}

    @property
    def git(self) -> Git:
        return persons_git(self.root, self.env)

    @property
    def shared(self) -> Git:
        """For the repository's branches, which outlast the worktree."""
        return repository_git(Path(self.record.repository), self.env)

    @property
    def is_in_place(self) -> bool:
        found = find_worktree(self.record.root, self.env)
        return found.root == self.root and found.repository == Path(self.record.repository)

    @property
    def base(self) -> str | None:
        """Where none was noted, the main checkout's branch stands in."""
        base = self.record.base or branch_of(self.shared)
        return None if base == self.name else base

    def tip_of(self, branch: str) -> str | None:
        return self.shared.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}")

    def has_ancestor(self, commit: str, ancestor: str) -> bool:
        return self.shared.ask("merge-base", "--is-ancestor", ancestor, commit) is not None

    def checkouts_of(self, branch: str) -> list[Path]:
        blocks = self.shared.line("worktree", "list", "--porcelain").split("\n\n")
        on_it = (rows for it in blocks if f"branch refs/heads/{branch}" in (rows := it.split("\n")))
        return [Path(rows[0].removeprefix("worktree ")) for rows in on_it]

    def checkout_of(self, branch: str) -> Path | None:
        return next(iter(self.checkouts_of(branch)), None)

    def note(self, **changes: Any) -> None:
        self.record = evolve(self.record, **changes)
        self.store.put(self.record.id, self.record)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held for any change to the worktree. The record is read again, as it may have changed."""
        waiting = f"Waiting for another command that works on {self.name}"
        with self.store.locked(self.record.root, lambda: tell(waiting)):
            self.record = self.store.get(self.record.id) or self.record
            yield


def site_at(
    store: WorktreeStore, worktree: Worktree, env: Mapping[str, str]
) -> WorktreeSite | None:
    """None for a folder that is not one of Unstuck's worktrees."""
    record = record_at(store, worktree.root)
    if record is None and (name := worktree.own_name):
        record = new_record(name, worktree.root, str(worktree.repository))
    return WorktreeSite(store, record, env) if record else None


def record_at(store: WorktreeStore, root: Path) -> StoredWorktree | None:
    found = (each for each in store.all() if each.root == str(root) and not each.is_removed)
    return next(found, None)


def site_named(
    store: WorktreeStore, name: str, cwd: str, env: Mapping[str, str], *, removed: bool
) -> WorktreeSite:
    """By its own name, an agent's or its id. `removed` says which kind to prefer."""
    here = repository_of(cwd, env)
    named = [each for each in store.all() if name in (each.id, each.name, *each.agents)]
    for home in homes_of(here) if here else ():
        site = site_at(store, find_worktree(str(home / name), env), env)
        if site and site.name == name and site.record not in named:
            named.append(site.record)
    named = [each for each in named if each.repository == str(here)] or named
    named = [it for it in named if it.is_removed == removed] or named
    latest = {each.root: each for each in named}
    if len(latest) > 1:
        listed = ", ".join(f"{each.id} ({root})" for root, each in latest.items())
        raise UnstuckError(Code.INVALID_PARAMS, f"name: say which, by its id: {listed}")
    if not named:
        cause = f"No agent with a worktree, and no worktree, has the name {name[:100]!r}"
        raise UnstuckError(Code.UNKNOWN_AGENT, cause)
    return WorktreeSite(store, named[-1], env)


def listed(items: Sequence[str], between: str = ", ") -> str:
    shown = [plain_line(each, 200) for each in items[:_LISTED]]
    return first_few([*shown, *items[_LISTED:]], _LISTED, between)


def new_record(name: str, root: Path, repository: str) -> StoredWorktree:
    return StoredWorktree(secrets.token_hex(6), name, str(root), repository)


def repository_git(repository: Path, env: Mapping[str, str]) -> Git:
    return persons_git(repository, env).with_variables(GIT_DIR=str(repository))


def branch_of(git: Git) -> str | None:
    """None for a detached HEAD."""
    ref = git.ask("symbolic-ref", "--quiet", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


def uncommitted(git: Git) -> list[str]:
    listing = ("--porcelain", "-z", "-unormal", "--no-renames", "--ignore-submodules=none")
    return [entry[3:] for entry in split(git.run("status", *listing))]


def ignored(git: Git) -> list[str]:
    """A folder ends with a slash, and what is in it may be left out."""
    listing = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return split(git.run("ls-files", *listing))


def unfinished(git: Git) -> str | None:
    """What a checkout is in the middle of, in words."""
    folder = Path(git.line("rev-parse", "--absolute-git-dir"))
    begun = (what for name, what in _UNFINISHED.items() if (folder / name).exists())
    return next(begun, None) or ("a conflict" if git.run("ls-files", "--unmerged") else None)
