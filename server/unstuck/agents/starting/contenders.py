"""The CLIs of a handover: finds the one that is named, and makes the launch for it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import PurePath

from attrs import evolve

from unstuck.agents.services import Services
from unstuck.agents.starting.caps import require_measurable
from unstuck.agents.starting.launch import Launch, preset_named, require_command
from unstuck.agents.starting.launcher import Launcher
from unstuck.agents.starting.worktree_launch import trust_in_worktree
from unstuck.config import paths
from unstuck.config.file import load_config
from unstuck.core.handover import Contender
from unstuck.core.spending import end_of_limit
from unstuck.errors import Code, UnstuckError
from unstuck.process.clock import epoch_now
from unstuck.process.spawning import locate
from unstuck.profiles.invocations import parse_invocation, restart_repeats
from unstuck.profiles.loading import GENERAL, built_in_profiles
from unstuck.profiles.schema import Profile
from unstuck.recover.handover import QUOTED_CHARACTERS
from unstuck.store.agent_list import StoredAgent
from unstuck.store.profiles import load_profiles
from unstuck.store.worktrees import WorktreeStore
from unstuck.text.masking import plain_line


def find_contender(
    launch: Launch, wanted: str | Sequence[str], cli_type: str | None, services: Services
) -> Contender:
    """A text is a preset's name, or else a command line. Raises what is sure to stop its start."""
    profiles = load_profiles(paths.profiles_folder())
    if isinstance(wanted, str):
        wanted = preset_named(wanted, load_config(), profiles) or _words_of(wanted)
    command = tuple(wanted)
    require_command(command)
    locate(command[0], launch.cwd, launch.env)
    profile = profiles.recognise(command) if cli_type is None else profiles.named(cli_type)
    found = Contender(
        command,
        profile.name,
        _title_of(profile, command),
        restart_repeats=restart_repeats(profile, command, profiles),
        reset_at=end_of_limit(services.quotas.get(profile.name), epoch_now()),
    )
    require_measurable(launch_for(found, launch, services.worktrees), launch.settings)
    return found


def contender_of(launcher: Launcher, *, restart_repeats: bool) -> Contender:
    """The CLI that has the place, as it would come back: without its opening prompt."""
    profile, command = launcher.launch.profile, launcher.launch.request.command
    if invocation := parse_invocation(profile, command):
        command = tuple(invocation.fresh(None))
    title, conversation = _title_of(profile, command), launcher.conversation.id or ""
    return Contender(command, profile.name, title, conversation, restart_repeats)


def launch_for(cli: Contender, launch: Launch, store: WorktreeStore) -> Launch:
    """The same run, folder and environment. A broken profile must not bar the way back."""
    try:
        profiles = load_profiles(paths.profiles_folder())
    except UnstuckError:
        profiles = built_in_profiles()
    launch = evolve(launch, profile=profiles.named(cli.cli_type), conversation=cli.conversation)
    trust = trust_in_worktree(launch, store)
    env = {**(launch.request.env or {}), **trust}
    request = evolve(launch.request, command=cli.command, cli_type=cli.cli_type, env=env)
    return evolve(
        launch, request=request, env=launch.env | trust, restart_repeats=cli.restart_repeats
    )


def early_exit(code: int, screen: Sequence[str]) -> UnstuckError:
    """Quotes the screen from its first error on, or else its end."""
    rows = [row for row in screen if row.strip()]
    start = next((at for at, row in enumerate(rows) if "error" in row.lower()), -2)
    words = f": {plain_line(' '.join(rows[start:]), QUOTED_CHARACTERS)}" if rows else ""
    return UnstuckError(Code.COULD_NOT_START, f"It exited with code {code}{words}")


def before_handover(entry: StoredAgent) -> StoredAgent:
    """A resume takes back a handover that was under way, since only the first CLI has the task."""
    state = entry.handover
    if state.passage is None:
        return entry
    entry = evolve(
        entry,
        mid_turn=state.passage.owes_task,
        handover=evolve(state, passage=None, left=None, moves=0, account=None),
    )
    if first := state.left:
        entry = evolve(entry, command=first.command, cli_type=first.cli_type)
        return evolve(entry, conversation=first.conversation, restart_repeats=first.restart_repeats)
    return entry


def _title_of(profile: Profile, command: Sequence[str]) -> str:
    return PurePath(command[0]).name if profile.name == GENERAL else profile.title


def _words_of(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UnstuckError(Code.INVALID_PARAMS, f"command: {error}") from None
