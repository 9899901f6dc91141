"""What a user has decided, on top of the guard's own rules."""

from enum import IntEnum

from attrs import frozen

from unstuck.parsing.patterns import UserPattern


@frozen
class Policy:
    allow: tuple[str, ...] = ()
    """Patterns matched at the start of each simple command."""
    hold: tuple[str, ...] = ()
    """Patterns searched for anywhere. They win over everything."""
    allowed_commands: frozenset[str] = frozenset()
    """Whole command lines that a person has allowed for this project."""
    hold_unlisted: bool = False
    allow_tools: tuple[str, ...] = ()
    """Patterns matched against the whole of a tool's real name."""
    readable: tuple[str, ...] = ()
    """Folders that may be read as the project is."""


class Cover(IntEnum):
    """How much of a simple command an `allow` pattern matches."""

    NONE = 0
    START = 1
    """Excuses the command, but neither what it wraps nor what it does to files."""
    FLAGS = 2
    """The pattern stops before any file is named, so it also excuses deletes in the project."""
    WHOLE = 3


class UserRules:
    """A policy with its patterns compiled. Matching raises `TimeoutError` if one takes too long."""

    def __init__(self, policy: Policy) -> None:
        self.hold_unlisted = policy.hold_unlisted
        self.allowed_commands = frozenset(line.strip() for line in policy.allowed_commands)
        self._allow = tuple(map(UserPattern, policy.allow))
        self._hold = tuple(map(UserPattern, policy.hold))
        self._allow_tools = tuple(map(UserPattern, policy.allow_tools))
        self.readable = policy.readable

    def allows_tool(self, name: str) -> bool:
        return any(pattern.fullmatch(name) for pattern in self._allow_tools)

    def hold_reason(self, text: str) -> str | None:
        for pattern in self._hold:
            if pattern.search(text):
                return f"It matches your hold pattern `{pattern.source}`."
        return None

    def cover(self, command: str) -> Cover:
        ends = [found.end() for pattern in self._allow if (found := pattern.match(command))]
        if not any(ends):
            return Cover.NONE
        if len(command) in ends:
            return Cover.WHOLE
        names_no_file = all(word.startswith("-") for word in command[: max(ends)].split()[1:])
        return Cover.FLAGS if names_no_file else Cover.START
