"""A handover as plain data, so that the next server can finish it, and a resume take it back."""

from __future__ import annotations

from enum import StrEnum, auto

from attrs import frozen


@frozen
class Contender:
    """A CLI that can take the agent's place, or has had it."""

    command: tuple[str, ...]
    cli_type: str
    title: str
    conversation: str | None = None
    """None until it has run for this agent, and empty if its conversation was never learned."""
    restart_repeats: bool = False
    task: int | None = None
    """The latest task that its conversation has."""
    reset_at: int | None = None
    """When its limit ends, if it is known to be at one."""


class HandoverStage(StrEnum):
    SWITCHING = auto()
    """The host ends one CLI, and then starts the other."""
    STARTING = auto()
    """The other runs, and has yet to show that it takes messages."""
    HALTED = auto()
    """No CLI runs. Only a person's restart goes on."""


@frozen
class Passage:
    """A handover that is under way. Until it ends, the new CLI has been told nothing."""

    to: Contender
    automatic: bool
    owes_task: bool
    reset_at: int | None = None
    """That of the CLI which is being left."""
    stage: HandoverStage = HandoverStage.SWITCHING
    failure: str | None = None
    """Why the second CLI did not start. `to` is then the first, on its way back."""


@frozen
class HandoverState:
    passage: Passage | None = None
    left: Contender | None = None
    """The CLI that was replaced last. None while it is still being ended."""
    moves: int = 0
    """The automatic handovers since a turn was last finished."""
    task: int = 0
    text: str = ""
    """That task in the person's words. A resumed agent has no turn to read them from."""
    account: str | None = None
    """What the new CLI is told with its first message."""
