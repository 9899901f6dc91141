"""The check of a task: its state as plain data, who runs it, and how its result is told."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from attrs import frozen

from unstuck.shapes import CheckStatus
from unstuck.shapes.turns import CheckSummary, Verification
from unstuck.text.masking import plain_line

_SHOWN_CHARACTERS = 80


@frozen
class CheckState:
    """Stored with the agent, so that a check that was cut off runs again."""

    task: int = 0
    line: str | None = None
    """The task's own `verify`."""
    next_line: str | None = None
    """That of a message whose turn has not begun."""
    due: bool = False
    """The task's turn has ended, and its check has neither had the last word nor been sent back."""
    passed: bool = False
    sent_back: int = 0
    awaits_cap: bool = False
    """Only a cap kept its failure from going back, so it runs again when the cap is raised."""
    red: tuple[int, ...] = ()
    """The tasks that failed for good, since the last queued one. A later green mends them."""
    failed_test: str | None = None
    """The last test command that the agent ran in the task, if that failed."""


class Checks(Protocol):
    def start(self, line: str, timeout_ms: int, ended: Callable[[int | None, str], None]) -> None:
        """`ended` gets the exit code and the end of the output. `Session.advance` follows."""

    def cancel(self) -> None:
        """End the check that runs, if any. Its `ended` is not called."""


def shown(line: str) -> str:
    return f"`{plain_line(line, _SHOWN_CHARACTERS)}`"


def ending_of(check: Verification) -> str:
    code = check.exit_code
    how = {0: "passed", None: "did not finish"}.get(code, f"exited with {code}")
    when = f" at attempt {check.attempt}" if check.attempt > 1 else ""
    return f"{shown(check.command)} {how}{when}"


def summary_of(check: Verification | None) -> CheckSummary:
    """For a task that the agent says is done."""
    if check is None:
        return CheckSummary(None, "Not checked")
    if check.status is CheckStatus.RUNNING:
        return CheckSummary(check.status, f"Checking with {shown(check.command)}")
    word = "Checked" if check.status is CheckStatus.PASSED else "Check failed"
    return CheckSummary(check.status, f"{word}: {ending_of(check)}")


def is_running(check: CheckSummary | None) -> bool:
    return check is not None and check.status is CheckStatus.RUNNING
