"""What a command line would delete or replace, as the rules report it from its text."""

from __future__ import annotations

from enum import StrEnum

from attrs import frozen


class Verb(StrEnum):
    DELETES = "deletes"
    REPLACES = "replaces"
    WRITES = "writes to"
    EXPOSES = "puts in a build folder"
    DISCARDS = "throws away changes to"


@frozen
class Named:
    """The files that fit a path with wildcards."""

    pattern: str
    recursive: bool = False
    follow: bool = True


@frozen
class Transfer:
    """The files that a copy or a move would land on."""

    source: str
    target: str
    into: bool = True
    """If the target is a folder, the source goes inside it under its own name."""
    is_move: bool = False
    spares: bool = False
    """A file that is in the way is left, or kept under another name."""


@frozen
class Unpacked:
    """The files that an archive's members would land on."""

    archive: str
    folder: str


@frozen
class Listed:
    """The files that a git command lists, relative to its folder and with `-z`."""

    folder: str
    words: tuple[str, ...]
    staged_too: bool = False
    """What git's index has of them is lost as well."""


Reach = Named | Transfer | Unpacked | Listed


@frozen
class Touch:
    command: str
    """As a reason names it. Empty for an edit tool."""
    verb: Verb
    reach: Reach
    objection: str | None = None
    """Why its text is held. That stands unless the disk shows that only the agent's own is lost."""
    is_exact: bool = True
    """False if the command may reach files that `reach` does not find now."""
    in_script: str = ""
    """The start of a reason, if the command is in a script."""
