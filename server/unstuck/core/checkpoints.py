"""What the core asks of whoever saves the project's files. A replay saves nothing."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from unstuck.profiles.loading import GENERAL
from unstuck.profiles.schema import Profile
from unstuck.settings import Settings
from unstuck.shapes import Mode
from unstuck.shapes.turns import Turn, TurnSummary

WAIT_MS = 5000
"""The longest that a message or an approval waits for a checkpoint."""


def are_wanted(mode: Mode, settings: Settings, profile: Profile) -> bool:
    if settings.checkpoints is not None:
        return settings.checkpoints
    return mode is not Mode.MANUAL or profile.name != GENERAL


@frozen
class Aftermath:
    """What a task has done to the project, in sentences."""

    turn: int
    """The task's latest turn that has ended."""
    damage: str | None = None
    command: str | None = None
    """The command that takes the task back."""
    git: str | None = None
    tests: str | None = None


class Checkpoints:
    pending = False
    """A checkpoint that keys must wait for is being made. `Session.advance` follows its end."""
    judging = False
    """A turn has ended, and its `aftermaths` are not known yet."""
    aftermaths: Mapping[int, Aftermath] = {}
    """By task. It is replaced, never changed in place."""
    notice: str | None = None
    summary: TurnSummary | None = None
    latest_turn = latest_task = 0
    """The last that began, with checkpoints or without, also before the agent was resumed."""

    def prepare(self, within_ms: int) -> None:
        """A turn may start after so long, or as soon as nothing is pending."""

    def note_turn(self, turn: Turn) -> None:
        """A turn has begun or ended."""

    def note_wanted(self, latest: Turn | None) -> None:
        """The session has started or been taken over, or `are_wanted` has changed."""

    def note_whole_run(self) -> None:
        """The program has exited, and all that it did counts as the next task, of one turn."""

    def note_held(self, prompt_id: str) -> None:
        """The guard holds this prompt. It is called again while it does."""

    def note_key_at_held(self) -> None:
        """A person's own key, which can't wait, may have approved it."""
