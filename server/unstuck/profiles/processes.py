"""Tells whether a running process is the interactive session of a known CLI."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from attrs import frozen

from unstuck.profiles.invocations import split_arguments
from unstuck.profiles.launch import SHELLS, find_programs
from unstuck.profiles.loading import Profiles
from unstuck.profiles.schema import Profile
from unstuck.profiles.shipped import GENERAL

_PYTHON = re.compile(r"python[\d.]*", re.IGNORECASE)


@frozen
class CliSession:
    profile: Profile
    folder: str = "."
    """Where the CLI's options tell it to work, relative to its process's folder."""


def session_of(command: Sequence[str], profiles: Profiles) -> CliSession | None:
    """None for a shell even if its script names a CLI, since that may not be running just now."""
    names = [PurePosixPath(word).name.removeprefix("-") for word in command]
    if not names or not SHELLS.isdisjoint(names[:1]):
        return None
    if _PYTHON.fullmatch(names[0]):
        command = [word for at, word in enumerate(command) if at and (at, word) != (1, "-m")]
    profile, programs = profiles.recognise(command), find_programs(command)
    if profile.name == GENERAL or len(programs) != 1:
        return None
    folder, grammar = ".", profile.launch
    for option, *values in split_arguments(grammar, programs[0].arguments) if grammar else ():
        name, _, joined = option.text.partition("=")
        if grammar and name in grammar.not_a_session:
            return None
        if grammar and name in grammar.folder_flags:
            folder = values[0].text if values else joined
    return CliSession(profile, folder)
