"""How a command line would be run, where that calls for more than the usual rules."""

from enum import Flag, auto


class Running(Flag):
    PLAINLY = 0
    TYPED_INTO = auto()
    """The agent can type into its terminal afterwards, and no hook reports that."""
    UNSANDBOXED = auto()
    """The command leaves the CLI's sandbox, so the guard would be all that stands in its way."""
    IN_POWERSHELL = auto()
