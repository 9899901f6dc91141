"""Where the guard takes a running CLI to be."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from attrs import evolve

from unstuck.adapters import adapter_of
from unstuck.agents.starting.conversations import folder_and_env
from unstuck.agents.starting.launch import Launch
from unstuck.guard import Place
from unstuck.profiles.invocations import is_cli
from unstuck.profiles.launch import Setup, find_programs
from unstuck.profiles.schema import Profile
from unstuck.project.worktree import Worktree, place_of


def place_of_cli(
    launch: Launch, profile: Profile, command: Sequence[str], cwd: str, worktree: Worktree
) -> Place:
    """The last four are the launch's own, unless the CLI was typed into a shell."""
    place = place_of(cwd, worktree, launch.env, launch.guarded_clis)
    if (read := adapter_of(profile).ask_rules) is None:
        return place
    cli = next((each for each in find_programs(command) if is_cli(each.path, profile)), None)
    folder, env = folder_and_env(cli.setup if cli else Setup(), cwd, launch.env)
    arguments = [word.text for word in cli.arguments] if cli else command
    folders = [folder, Path(cwd), *filter(None, (worktree.root, worktree.main_root))]
    return evolve(place, ask_rules=partial(read, arguments, folders, env))
