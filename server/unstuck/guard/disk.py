"""What the guard may ask about the disk. Paths are absolute, and a folder's ends with a slash."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import StrEnum, auto

from attrs import frozen


class Origin(StrEnum):
    PERSON = auto()
    """As it was before the run, also if it has been moved."""
    MADE = auto()
    """Made by this agent, and written by nobody else."""
    CHANGED = auto()
    """The person's file, which only this agent has changed."""
    UNKNOWN = auto()


@frozen
class FileFacts:
    origin: Origin = Origin.UNKNOWN
    saved: bool = False
    """The file could be had back as it is, or needs no saving."""
    in_git: bool = False
    """Git's index has its present content."""
    was_in_git: bool = False
    """Git's index, or the commit that the run began on, has what it held at the run's start."""
    was_committed: bool = False
    """That commit has it."""
    is_output: bool = False
    """Git ignores it, and it is named like a build's output."""
    is_database: bool = False
    """By its content."""


class TooManyFilesError(Exception):
    """A look has passed one of its bounds. The text is a sentence."""


class Disk:
    """A disk that can't be seen, as in the core. A subclass answers, and may block.

    A check that has asked it is run again off the event loop, with a disk that can be seen.
    """

    def __init__(self) -> None:
        self.was_asked = False

    def can_be_seen(self) -> bool:
        """Ask this first: the other answers mean nothing without it."""
        self.was_asked = True
        return False

    def matches(self, pattern: str, *, follow: bool) -> list[str]:
        """What fits a path with wildcards. `follow` is about a link at the path's end."""
        return []

    def below(self, folder: str) -> list[str]:
        """The files, links and empty folders at any depth, without those of tools' caches."""
        return []

    def members(self, archive: str) -> list[str]:
        """The relative paths in a tar or zip file."""
        return []

    def committed(self, paths: Sequence[str]) -> set[str]:
        """Those that git has as they are, databases aside. This needs no checkpoint."""
        return set()

    def save(self) -> bool:
        """Makes a checkpoint, once. False if the agent has none."""
        return False

    def standings(self, paths: Sequence[str]) -> dict[str, FileFacts]:
        """The facts about each file, after a checkpoint has been saved."""
        return dict.fromkeys(paths, FileFacts())

    def git(self, folder: str, *words: str) -> str | None:
        """What a git command that only reads prints. None if it fails."""
        self.was_asked = True
        return None

    def text(self, path: str) -> str | None:
        """None unless it is a small regular file of text."""
        self.was_asked = True
        return None

    def is_changed(self, path: str) -> bool:
        """Whether the file is new or changed in this run."""
        self.was_asked = True
        return False

    def text_at_start(self, path: str) -> str | None:
        """What the file held when the run began, if a checkpoint has that."""
        self.was_asked = True
        return None


_WILDCARDS = {
    "**/": "(?:.*/)?",
    "*": "[^/]*",
    # A `?` also stands for `[abc]`, which the shell leaves as it is if nothing fits.
    "?": r"(?:[^/]|\[[^]/]+\])",
}


def as_regex(pattern: str) -> str:
    """Fits at least what the shell's pattern does."""
    parts = re.split(r"(\*\*/|\*+|\?)", pattern)
    return "".join(_WILDCARDS.get(it) or _WILDCARDS.get(it[:1]) or re.escape(it) for it in parts)
