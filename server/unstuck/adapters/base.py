"""What an adapter can provide, and helpers for reading a CLI's files.

Those files are private to the CLI. If one is missing or has a new format, give no answer rather
than a guess.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import frozen

from unstuck.adapters.hooks import HookDialect
from unstuck.adapters.trust import TrustList
from unstuck.adapters.usage import UsageFormat
from unstuck.guard.ask_rules import AskRule
from unstuck.process.running import Process

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
CLOCK_SLACK_S = 10
"""Two times in a CLI's files that are this close may belong to the same event."""

_FIRST_RECORDS = 200

ReadAskRules = Callable[[Sequence[str], Sequence[Path], Mapping[str, str]], Sequence[AskRule]]
"""Takes the CLI's arguments, its folder with the roots of its project, and its environment."""


@frozen
class Start:
    """One start of an agent's process."""

    id: str | None
    """The conversation that the process was started in, if that is known."""
    at: float
    """Epoch seconds."""


class ConversationStore:
    """The conversations that a CLI has saved, as seen from one agent's folder and environment."""

    needs_repairs = False
    """Whether `repair` is due as soon as a conversation is stored, and not only before a resume."""

    def __init__(self, project: Path, env: Mapping[str, str], pattern: str | None) -> None:
        self.project, self.env, self._pattern = project, env, pattern
        self.home = Path(env.get("HOME") or Path.home())

    def is_stored(self, id: str) -> bool:
        """Whether there is something to resume. By default, a file matches `conversationFile`."""
        if self._pattern is None:
            return False
        root = self.home if self._pattern.startswith("~/") else self.project
        return any(root.glob(self._pattern.removeprefix("~/").replace("{id}", id)))

    def current(self, root: Process, start: Start, last: str | None) -> str | None:
        """The id of the process's conversation, or None if it has left `last` for an unknown."""
        return last

    def repair(self, id: str) -> None:
        """Undo damage that would keep the CLI from resuming the conversation."""


@frozen
class Adapter:
    """Every part is optional."""

    conversations: type[ConversationStore] | None = None
    conversation_id: re.Pattern[str] = UUID
    hooks: type[HookDialect] | None = None
    usage: UsageFormat | None = None
    ask_rules: ReadAskRules | None = None
    """Reads the user's rules that the CLI asks by, but does not name in its dialog."""
    trust_list: TrustList | None = None
    """For a CLI that would ask again about the worktree of a trusted folder."""


def read_json(file: Path) -> Any:
    with suppress(FileNotFoundError):
        return json.loads(file.read_bytes())
    return None


def first_records(file: Path) -> Iterator[dict[str, Any]]:
    return islice(read_records(file), _FIRST_RECORDS)


def read_records(file: Path, containing: str = "") -> Iterator[dict[str, Any]]:
    with file.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            # A kill can leave half a line.
            with suppress(ValueError):
                if containing in line and isinstance(record := json.loads(line), dict):
                    yield record
