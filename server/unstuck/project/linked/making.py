"""The worktrees that Unstuck makes for agents: `shop.worktrees/NAME` beside `shop`."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from unstuck.errors import Code, UnstuckError
from unstuck.project.git import GitError, project_git, split
from unstuck.project.worktree import Worktree, find_worktree
from unstuck.wire.changes import WorktreeState

NAME_CHARACTERS = 100
_LISTED = 20


def provide(cwd: str, name: str, env: Mapping[str, str]) -> str:
    """Make or reuse the worktree and the branch of that name. Returns its match for `cwd`."""
    here = find_worktree(cwd, env)
    if here.git_folder is None:
        raise _refusal(f"{cwd} {here.why_no_repository}")
    git = project_git(here.root, env)
    plain = len(name) <= NAME_CHARACTERS and re.fullmatch(r"\w[\w./-]*", name)
    if not plain or git.ask("check-ref-format", "--branch", name) != name:
        cause = f"must be a branch's name: up to {NAME_CHARACTERS} letters, digits and . _ - /"
        raise UnstuckError(Code.INVALID_PARAMS, f"worktree: {cause}")
    main = here.main_root or here.root
    path = _home(main) / name
    if not (path / ".git").is_file() or _repository(path, env) != _repository(here.root, env):
        _add(here, path, name, env)
    inside = path / Path(os.path.realpath(cwd)).relative_to(here.root)
    return str(inside if inside.is_dir() else path)


def examine(worktree: Worktree, env: Mapping[str, str]) -> WorktreeState:
    main, root = worktree.main_root, worktree.root
    if main is None or not root.is_relative_to(_home(main).resolve()) or not root.is_dir():
        return WorktreeState(None, "Unstuck made no worktree for it", ())
    git = project_git(root, env)
    try:
        listing = ("--porcelain", "-z", "-unormal", "--ignored", "--ignore-submodules=none")
        entries = split(git.run("status", *listing))
        # Git takes no notice of changes to a file that is marked as unchanged.
        marked = any(entry[0] != "H" for entry in split(git.run("ls-files", "-v", "-z")))
        head = git.line("rev-parse", "HEAD")
    except GitError as error:
        return WorktreeState(str(root), str(error), ())
    ignored = [entry[3:] for entry in entries if entry.startswith("!!")]
    keep = None
    if len(entries) > len(ignored):
        keep = "It has changes that are not committed"
    elif marked:
        keep = "It has files that git is told not to look at"
    elif project_git(main, env).ask("merge-base", "--is-ancestor", head, "HEAD") is None:
        keep = f"It has commits that {main} does not have"
    return WorktreeState(str(root), keep, tuple(ignored[:_LISTED]))


def remove(worktree: Worktree, env: Mapping[str, str]) -> None:
    """Neither step is forced, so git has the last word on what would be lost."""
    state, branch = examine(worktree, env), worktree.describe().branch
    if state.keep or not worktree.main_root:
        raise UnstuckError(Code.CONFLICT, f"The worktree stays. {state.keep}")
    git, home = project_git(worktree.main_root, env), _home(worktree.main_root).resolve()
    git.run("worktree", "remove", str(worktree.root))
    if branch == str(worktree.root.relative_to(home)):
        git.ask("branch", "--delete", branch)
    for folder in worktree.root.parents:
        if not folder.is_relative_to(home) or any(folder.iterdir()):
            break
        folder.rmdir()


def _add(here: Worktree, path: Path, name: str, env: Mapping[str, str]) -> None:
    git = project_git(here.root, env)
    has_branch = git.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{name}")
    if not has_branch and not git.ask("rev-parse", "--verify", "--quiet", "HEAD"):
        raise _refusal("the repository has no commit to start from")
    if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
        raise _refusal(f"{path} is there already, and is no worktree of this repository")
    if not path.exists():
        # Git still lists a worktree whose folder was deleted by hand.
        git.ask("worktree", "remove", str(path))
    try:
        git.run("worktree", "add", *((str(path), name) if has_branch else ("-b", name, str(path))))
    except GitError as error:
        raise _refusal(str(error)) from None


def _repository(root: Path, env: Mapping[str, str]) -> Path | None:
    found = project_git(root, env).ask("rev-parse", "--git-common-dir")
    return (root / found).resolve() if found else None


def _home(main: Path) -> Path:
    return main.parent / f"{main.name}.worktrees"


def _refusal(cause: str) -> UnstuckError:
    return UnstuckError(Code.COULD_NOT_START, f"worktree: {cause}")
