"""Judges a command as it would be for a new agent in some folder."""

from __future__ import annotations

from collections.abc import Mapping

from unstuck.agents.looker import look
from unstuck.approve.allowances import Allowance
from unstuck.approve.gate import policy_of
from unstuck.approve.guard import Guard
from unstuck.approve.rulings import unlooked
from unstuck.config import paths
from unstuck.config.file import load_config
from unstuck.core.hooks import CallKind
from unstuck.core.host import Memory
from unstuck.errors import UnstuckError
from unstuck.guard.disk import Disk
from unstuck.project.look import RealDisk
from unstuck.project.worktree import find_worktree, place_of
from unstuck.store.profiles import load_profiles
from unstuck.wire.guarding import Verdict


async def verdict_on(command: str, cwd: str, env: Mapping[str, str], memory: Memory) -> Verdict:
    worktree = find_worktree(cwd, env)
    place = place_of(cwd, worktree, env, load_profiles(paths.profiles_folder()).guard_names)
    allowed = Allowance(CallKind.COMMAND, command).is_saved(memory, place)
    settings = load_config().settings_for(worktree)
    policy = policy_of(settings, frozenset([command] if allowed else []))
    guard, unseen = Guard(place, policy), Disk()

    def check(disk: Disk) -> str | None:
        return guard.seeing(disk).check_command(command)

    reason = check(unseen)
    if unseen.was_asked:
        try:
            reason = await look(RealDisk(place, env, settings), check)
        except UnstuckError as error:
            reason = unlooked(reason, error)
    return Verdict(reason)
