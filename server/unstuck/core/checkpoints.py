"""What the core asks of whoever saves the project's files. A replay saves nothing."""

from __future__ import annotations

from unstuck.shapes import TurnSummary

WAIT_MS = 5000
"""The longest that a message or an approval waits for a checkpoint."""


class Checkpoints:
    pending = False
    """A checkpoint that keys must wait for is being made. `Session.advance` follows its end."""
    notice: str | None = None
    last_turn: TurnSummary | None = None
    earlier_turns = 0
    """The number of the last turn before the agent was resumed."""

    def prepare(self, within_ms: int) -> None:
        """A turn may start after so long, or as soon as nothing is pending."""

    def note_turn(self, number: int | None) -> None:
        """The turn that is under way, if any. It is called on every advance."""

    def note_whole_run(self, number: int) -> None:
        """The program has exited, and all that it did counts as this one turn."""

    def note_held(self, prompt_id: str) -> None:
        """The guard holds this prompt. It is called again while it does."""

    def note_key_at_held(self) -> None:
        """A person's own key, which can't wait, may have approved it."""
