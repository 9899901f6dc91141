"""Makes a worktree and its branch, or finds them, and has them ready for an agent."""

from __future__ import annotations

import os
import re
import socket
import zlib
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from attrs import evolve

from unstuck.config.file import load_config
from unstuck.errors import Code, FileError, UnstuckError
from unstuck.parsing.convert import Json
from unstuck.process.forked import tell
from unstuck.project.git import Git, GitError, persons_git
from unstuck.project.linked import removing
from unstuck.project.linked.bench import put_files_back
from unstuck.project.linked.furnishing import copy_included, fill_submodules
from unstuck.project.linked.lines import how_it_failed, last_lines, run_shown
from unstuck.project.linked.site import (
    WorktreeSite,
    branch_of,
    new_record,
    record_at,
    repository_git,
    site_at,
)
from unstuck.project.worktree import find_worktree, homes_of, repository_of
from unstuck.settings import Settings
from unstuck.store.worktrees import WorktreeStore
from unstuck.text.masking import plain_line

NAME_CHARACTERS = 100
_NAME = re.compile(r"\w[\w./-]*")
_NO_BRANCH = re.compile(r"\.\.|/[./]|[./]$|\.lock(?:/|$)|^HEAD$")
_LANDING_SETTINGS = ("verify", "verifyTimeoutMs", "setup", "setupTimeoutMs", "checkpointDays")
_PORTS = range(20_000, 30_000, 10)
"""Below those that systems hand out, and spaced for a project that needs a few in a row."""


def provide(
    store: WorktreeStore, cwd: str, name: str, env: Mapping[str, str], settings: Settings
) -> WorktreeSite:
    """Make or reuse the worktree of that name. Its record's `cwd` is its match for `cwd`."""
    here, repository = find_worktree(cwd, env), repository_of(cwd, env)
    if repository is None:
        raise _refusal(f"{cwd} {here.why_no_repository}")
    source = here.root if here.repository == repository else None
    git = persons_git(source, env) if source else repository_git(repository, env)
    if cause := why_bad_name(name):
        raise UnstuckError(Code.INVALID_PARAMS, f"worktree: {cause}")
    removing.sweep(store, env)
    with store.locked("making"):
        site = _find_or_add(store, git, repository, name, env)
        site.note(port=site.record.port or _free_port(store, site.root))
    with site.locked():
        if site.record.removal:
            raise _refusal(f"{name} is being removed. `unstuck discard {name}` finishes that")
        put_files_back(site)
        if not site.record.ready:
            if source and source != site.root:
                copy_included(source, site.root, env)
            fill_submodules(source, site.root, env)
            _set_up(site, settings)
        inside = site.root / Path(os.path.realpath(cwd)).relative_to(source) if source else None
        site.note(ready=True, cwd=str(inside if inside and inside.is_dir() else site.root))
    return site


def why_bad_name(name: str) -> str | None:
    if len(name) <= NAME_CHARACTERS and _NAME.fullmatch(name) and not _NO_BRANCH.search(name):
        return None
    return f"must be a branch's name: up to {NAME_CHARACTERS} letters, digits and . _ - /"


def note_agent(site: WorktreeSite, name: str, config: Json, sandbox: str) -> None:
    """So that the work can be landed by the agent's name, and with its check, once it has left."""
    agents = tuple(dict.fromkeys((*site.record.agents, name)))
    own = {name: config[name] for name in _LANDING_SETTINGS if name in config}
    with suppress(FileError):
        site.note(agents=agents, config=own, sandbox=sandbox)


def _find_or_add(
    store: WorktreeStore, git: Git, repository: Path, name: str, env: Mapping[str, str]
) -> WorktreeSite:
    paths = [Path(os.path.realpath(home / name)) for home in homes_of(repository)]
    found = (site_at(store, find_worktree(str(path), env), env) for path in paths)
    if site := next((it for it in found if it and it.root in paths and it.is_in_place), None):
        return site
    site = WorktreeSite(store, new_record(name, paths[0], str(repository)), env)
    has_branch = site.tip_of(name) is not None
    site.record = evolve(site.record, base=branch_of(git), owns_branch=not has_branch)
    if old := record_at(store, site.root):
        if old.removal:
            cause = f"the removal of {name} was cut short. `unstuck discard {name}` finishes it"
            raise _refusal(f"{cause}, and with `--undo` takes it back")
        # The worktree's folder was deleted by hand.
        site.record = evolve(old, ready=False) if has_branch else evolve(site.record, id=old.id)
    _add(site, git)
    return site


def _add(site: WorktreeSite, git: Git) -> None:
    path, name = site.root, site.name
    if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
        raise _refusal(f"{path} is there already, and is no worktree of this repository")
    if site.tip_of(name):
        words: tuple[str, ...] = (str(path), name)
    elif remote := _remote_branch(git, name):
        tell(f"Starting from {remote}")
        words = ("--track", "-b", name, str(path), f"refs/remotes/{remote}")
    elif git.ask("rev-parse", "--verify", "--quiet", "HEAD"):
        words = ("-b", name, str(path))
    else:
        raise _refusal("the repository has no commit to start from")
    if not path.exists():
        # Git still lists a worktree whose folder was deleted by hand.
        git.ask("worktree", "remove", str(path))
    try:
        git.run("worktree", "add", *words)
    except GitError as error:
        raise _refusal(str(error)) from None
    finally:
        # A `post-checkout` hook that fails leaves the worktree.
        if site.is_in_place:
            site.note()


def _remote_branch(git: Git, name: str) -> str | None:
    listing = ("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/remotes/*/{name}")
    found = git.line(*listing).split()
    usual = f"{git.ask('config', 'checkout.defaultRemote') or 'origin'}/{name}"
    if len(found) > 1 and usual not in found:
        raise _refusal(f"{' and '.join(found)} have that name. Set checkout.defaultRemote")
    return usual if usual in found else next(iter(found), None)


def _free_port(store: WorktreeStore, root: Path) -> int:
    """A name tends to get the same one each time."""
    taken, first = {each.port for each in store.all()}, zlib.crc32(bytes(root)) % len(_PORTS)
    for port in chain(_PORTS[first:], _PORTS[:first]):
        if port not in taken:
            with suppress(OSError), socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
                return port
    return _PORTS[first]


def _set_up(site: WorktreeSite, settings: Settings) -> None:
    if settings.setup is None:
        settings = load_config().settings_for(find_worktree(site.record.root, site.env))
    if not settings.setup:
        return
    line = f"`{plain_line(settings.setup, 200)}`"
    tell(f"Setting up {site.root}: {line}")
    result = run_shown(settings.setup, site.root, site.agents_env, settings.setup_timeout_ms)
    if result.exit_code != 0:
        cause = f"its setup, {line}, {how_it_failed(result)}, so no agent was started"
        raise _refusal(f"{cause}. The same command tries again.\n{last_lines(result)}".rstrip())


def _refusal(cause: str) -> UnstuckError:
    return UnstuckError(Code.COULD_NOT_START, f"worktree: {cause}")
