"""The params of the notifications about an agent."""

from __future__ import annotations

from attrs import frozen

from unstuck.shapes.snapshot import Snapshot, Transition


@frozen
class StateChanged:
    """An agent has changed."""

    agent_id: str
    """The agent."""
    snapshot: Snapshot
    """How it is now."""
    transition: Transition | None
    """Null unless the state changed."""


@frozen
class HookHeard:
    """An event from an agent's hook, for a recording."""

    agent_id: str
    """The agent."""
    event: str
    """The text of an asciicast event of type `h`. Its contents are not part of the protocol."""


@frozen
class Output:
    """What an agent wrote, without the terminal queries that the server has answered."""

    agent_id: str
    """The agent."""
    data: str
    """The text, escape sequences included."""
    reset: bool
    """`data` is a whole repaint, in place of output that this client missed."""
