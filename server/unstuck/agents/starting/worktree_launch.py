"""Turns a request for an agent in a worktree into one for a folder that is ready."""

from __future__ import annotations

import os
from pathlib import Path

from attrs import evolve

from unstuck.adapters import adapter_of
from unstuck.agents.starting.launch import Launch
from unstuck.project.linked.making import provide
from unstuck.project.linked.site import WorktreeSite, site_at
from unstuck.project.worktree import find_worktree
from unstuck.store.records import naming_failures
from unstuck.store.worktrees import WorktreeStore
from unstuck.wire.messages import SpawnParams


def move_into_worktree(launch: Launch, store: WorktreeStore) -> tuple[SpawnParams, WorktreeSite]:
    """Blocks, for as long as the project's setup takes."""
    request = launch.request
    site = provide(store, launch.cwd, request.worktree or "", launch.env, launch.settings)
    trust = _trust(launch, site, Path(launch.cwd), Path(site.record.cwd or site.root))
    env = {**site.variables, **(request.env or {}), **trust}
    config = request.config
    if (
        not find_worktree(site.record.root, launch.env).lies_in(launch.worktree.root)
        and launch.settings.verify
    ):
        # As from another checkout of a bare repository, whose settings would not apply.
        config = {"verify": launch.settings.verify, **(config or {})}
    return evolve(request, cwd=site.record.cwd, env=env, config=config, worktree=None), site


def trust_in_worktree(launch: Launch, store: WorktreeStore) -> dict[str, str]:
    """The variables for a CLI that comes into a worktree later, by a handover."""
    worktree, copy = launch.worktree, Path(os.path.realpath(launch.cwd))
    site = site_at(store, worktree, launch.env) if worktree.main_root else None
    if not (site and worktree.main_root and copy.is_relative_to(worktree.root)):
        return {}
    return _trust(launch, site, worktree.main_root / copy.relative_to(worktree.root), copy)


def _trust(launch: Launch, site: WorktreeSite, folder: Path, copy: Path) -> dict[str, str]:
    original, trust = Path(os.path.realpath(folder)), adapter_of(launch.profile).trust_list
    if not (trust and (text := trust.extended(original, copy, launch.env))):
        return {}
    file = site.store.file_for(site.record.root, f"{launch.profile.adapter}-trust")
    with naming_failures(file):
        file.touch(mode=0o600)
        file.write_text(text)
    return {trust.variable: str(file)}
