"""The list of running agents, from which `agent/resume` brings them back."""

from __future__ import annotations

import contextlib
import fcntl
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from unstuck.core.checks import CheckState
from unstuck.core.handover import HandoverState
from unstuck.core.queue import QueueState, masked_task
from unstuck.core.spending import Spending
from unstuck.parsing.regular_files import open_regular
from unstuck.process.identity import is_running
from unstuck.shapes import Mode
from unstuck.store.privacy import Privacy, exact
from unstuck.store.record_directory import RecordDirectory
from unstuck.store.secrets import config_without_secrets, env_without_secrets, masked_command

_OUTDATED_QUEUE = "Its record could not be kept up to date, so tasks may have been sent or removed"
_CHECK_WITHHELD = "Its `verify` held a secret and was not stored, so its tasks would go unchecked"


@frozen
class StoredAgent:
    """What it takes to start an agent again."""

    name: str
    command: tuple[str, ...]
    cwd: str
    env: dict[str, str | None]
    """The variables that the spawn request set or unset."""
    cli_type: str
    mode: Mode
    until: int | None
    config: dict[str, Any]
    origin: str | None
    cols: int
    rows: int
    conversation: str | None
    mid_turn: bool
    paused: bool
    server: str
    restart_repeats: bool = False
    fingerprints: dict[str, str] | None = None
    """A short hash of each variable in its environment."""
    withheld: tuple[str, ...] = ()
    """The settings that are missing from `config` because they held a secret."""
    was_automatic: bool = False
    """The agent has been in `auto` or `unattended`, so its calls stay guarded."""
    kitty_keyboard: bool = False
    queue: QueueState | None = None
    """A task that may not be stored is masked, or has no text."""
    salt: str = ""
    """The salt of the hashes in `fingerprints`."""
    had_cli: bool = False
    """A CLI ran inside the agent's shell, so a message is not meant for that shell."""
    check: CheckState = Factory(CheckState)
    spending: Spending = Factory(Spending)
    handover: HandoverState = Factory(HandoverState)


class AgentListStore(RecordDirectory[StoredAgent]):
    privacy = Privacy(
        rules={
            "command": masked_command,
            "env": env_without_secrets,
            "config": config_without_secrets,
            "text": masked_task,
            **dict.fromkeys(("conversation", "origin", "fingerprints", "bookmark"), exact),
        },
        messages={"text": "", "account": None},
    )

    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "agents", StoredAgent)

    def running(self, key: str) -> StoredAgent | None:
        """The entry, if its server runs."""
        entry = self.get(key)
        return entry if entry and is_running(entry.server) else None

    def left_behind(self) -> dict[str, StoredAgent]:
        """Agents whose server has gone. Unlike `orphans` it takes no lock, so blocks no resume."""
        entries = ((key, self.get(key)) for key in self.keys())
        return {key: entry for key, entry in entries if entry and not is_running(entry.server)}

    def mark_outdated(self, key: str) -> None:
        """Make the file read-only, which works on a full disk. The next `put` undoes it."""
        with contextlib.suppress(OSError):
            self.path(key).chmod(stat.S_IRUSR)

    def latest(self, key: str) -> StoredAgent | None:
        """An outdated entry comes back stopped: the lost change may have turned automation off."""
        entry = self.get(key)
        if entry and entry.queue and "verify" in entry.withheld:
            entry = evolve(entry, queue=entry.queue.stopped_by(_CHECK_WITHHELD))
        with contextlib.suppress(OSError):
            if entry and not self.path(key).stat().st_mode & stat.S_IWUSR:
                queue = entry.queue and entry.queue.stopped_by(_OUTDATED_QUEUE)
                entry = evolve(entry, mode=Mode.MANUAL, until=None, paused=True)
                entry = evolve(entry, was_automatic=True, queue=queue)
        return entry

    def orphans(self) -> Iterator[tuple[str, StoredAgent]]:
        """Agents whose server has gone. Each is locked while yielded, so one server gets it."""
        for key in self.keys():
            try:
                with open(self.path(key), "rb", opener=open_regular) as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    entry = self.latest(key)
                    if entry and not is_running(entry.server):
                        yield key, entry
            except OSError:
                continue
