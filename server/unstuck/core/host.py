"""What the core needs from outside. A live agent implements it, and so do replays and tests."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import Protocol

from attrs import frozen

from unstuck.core.advice import AdviceRequest
from unstuck.core.handover import Contender
from unstuck.shapes import PromptKind
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot, Transition
from unstuck.shapes.turns import Turn


class Waiting(StrEnum):
    """What the PTY's foreground processes are waiting for."""

    READING = auto()
    """A process is blocked in a read of the terminal."""
    POLLING = auto()
    """A process has the terminal among the things that it waits for, as a TUI or readline does."""
    ELSEWHERE = auto()
    """Provably, no process is waiting for the terminal."""
    UNKNOWN = auto()

    @property
    def for_keys(self) -> bool:
        return self in (Waiting.READING, Waiting.POLLING)


@frozen
class LineSettings:
    line_mode: bool
    echo: bool


class Pty(Protocol):
    def write(self, keys: str) -> None:
        """Raises UnstuckError when too much is queued."""

    def reply(self, text: str) -> None:
        """Answer a terminal query. It is dropped if the program isn't reading."""

    def drain(self) -> None:
        """Pass on any output that is waiting, so that the screen is as fresh as it can be."""

    def set_size(self, cols: int, rows: int) -> bool:
        """False when no program will react, as in a replay."""

    def line_settings(self) -> LineSettings | None: ...

    def waiting(self) -> Waiting: ...

    def reads_alone(self) -> bool:
        """A single thread reads the terminal, and no other could be working or keep a key."""

    def has_unread_input(self) -> bool | None:
        """None where the system doesn't tell."""

    def at_shell(self) -> bool:
        """An interactive shell has the keyboard."""

    def work_seconds(self) -> float | None:
        """The CPU time of the agent's processes, without those of a known CLI itself."""


def in_line_mode(pty: Pty) -> bool:
    """False also when the terminal's settings can't be read."""
    line = pty.line_settings()
    return line is not None and line.line_mode


class Memory(Protocol):
    """What people have taught Unstuck. Saving raises FileError when it fails."""

    def keys_for(self, program: str, question: str) -> str | None: ...

    def learn(self, program: str, question: str, keys: str) -> None: ...

    def is_allowed(self, project: str, text: str, kind: str) -> bool: ...

    def allow(self, project: str, text: str, kind: str) -> None: ...


class Host(Protocol):
    @property
    def pty(self) -> Pty: ...

    @property
    def memory(self) -> Memory: ...

    def record(self, action: Action, answer: str | None) -> None:
        """Write to the audit log, or raise FileError. `answer` is what a person typed in it."""

    def announce(self, action: Action) -> None: ...

    def publish(self, snapshot: Snapshot, transition: Transition | None) -> None: ...

    def publish_velocity(self, snapshot: Snapshot) -> None:
        """Nothing else has changed, so there is nothing to store."""

    def repaint_clients(self) -> None:
        """Output was kept from attached clients, so send them the whole screen."""

    def turn_changed(self, turn: Turn) -> None:
        """A turn has begun, ended or been amended."""

    def prompt_began(self, lag_ms: float) -> None: ...

    def prompt_ended(self, kind: PromptKind, outcome: str) -> None: ...

    def guard_calls_changed(self, *, on: bool) -> None:
        """Tell the hooks what to do if they can't reach the server."""

    def conversation_heard(self, conversation: str) -> None:
        """A hook has named the CLI's conversation."""

    def alert(self, reason: str) -> None: ...

    def consult(self, question: AdviceRequest) -> bool:
        """Ask the LLM. True if `Session.advised` will be called."""

    def restart(self) -> None:
        """Start the program again, or the one that a handover names.

        Then call `Session.restarted` or `Session.restart_failed`.
        """

    def find_cli(self, wanted: str | tuple[str, ...]) -> Contender:
        """The CLI of a preset or a command. Raises UnstuckError if it could not be started."""

    def fault(self, error: Exception) -> None:
        """Report a bug in the core."""
