"""What the core asks of whoever saves the project's files. A replay saves nothing."""

from __future__ import annotations

from unstuck.settings import Settings
from unstuck.shapes import Mode, Turn, TurnSummary

WAIT_MS = 5000
"""The longest that a message or an approval waits for a checkpoint."""


def are_wanted(mode: Mode, settings: Settings) -> bool:
    return mode is not Mode.MANUAL if settings.checkpoints is None else settings.checkpoints


class Checkpoints:
    pending = False
    """A checkpoint that keys must wait for is being made. `Session.advance` follows its end."""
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
