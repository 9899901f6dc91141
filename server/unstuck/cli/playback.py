"""What `replay` and `explain` share: their options, and playing the file."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from unstuck.cli.printing import warn
from unstuck.config import paths
from unstuck.config.file import load_config
from unstuck.project.worktree import find_worktree
from unstuck.replay import Player, Recording, play
from unstuck.replay.guessing import guess_profile
from unstuck.shapes import Mode
from unstuck.store.profiles import load_profiles


def add_playback_arguments(
    parser: argparse.ArgumentParser, file_help: str, metavar: str = "FILE"
) -> None:
    parser.add_argument("file", type=Path, metavar=metavar, help=file_help)
    parser.add_argument("--cli", metavar="PROFILE", help="which CLI it is (default: a guess)")
    parser.add_argument("--cwd", metavar="FOLDER", default=".", help="where the agent was working")
    modes = [mode.value for mode in Mode]
    parser.add_argument(
        "--mode",
        type=str.lower,
        choices=modes,
        default=Mode.MANUAL.value,
        help="the mode to read it in",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def play_back(recording: Recording, args: argparse.Namespace, until: float | None = None) -> Player:
    if recording.warning:
        warn(recording.warning)
    profiles, cwd = load_profiles(paths.profiles_folder()), str(Path(args.cwd).absolute())
    profile = profiles.named(args.cli) if args.cli else guess_profile(recording, profiles)
    settings = load_config().settings_for(find_worktree(cwd, os.environ))
    return play(recording, profile, cwd=cwd, mode=Mode(args.mode), settings=settings, until=until)
