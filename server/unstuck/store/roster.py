"""The list of running agents, from which `agent/resume` brings them back."""

from __future__ import annotations

import fcntl
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil
from attrs import frozen

from unstuck.regular_files import open_regular
from unstuck.shapes import Mode
from unstuck.store.shelf import Shelf

_SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|credential|auth")


@frozen
class Enrolment:
    """What it takes to start an agent again."""

    name: str
    command: tuple[str, ...]
    cwd: str
    env: dict[str, str | None]
    """What its spawn request laid over the environment, less anything named like a secret."""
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


class Roster(Shelf[Enrolment]):
    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "agents", Enrolment)

    def left_behind(self) -> list[Enrolment]:
        """For a look only: it takes no lock, so it keeps no server from resuming them."""
        entries = filter(None, map(self.get, self.keys()))
        return [entry for entry in entries if not _is_running(entry.server)]

    def orphans(self) -> Iterator[tuple[str, Enrolment]]:
        """Agents whose server has gone. Each is locked while it is out, so one server gets it."""
        for key in self.keys():
            try:
                with open(self.path(key), "rb", opener=open_regular) as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    entry = self.get(key)
                    if entry and not _is_running(entry.server):
                        yield key, entry
            except OSError:
                continue


def server_identity(pid: int | None = None) -> str:
    """A pid alone may belong to another process after a reboot."""
    process = psutil.Process(pid)
    return f"{process.pid}@{process.create_time():.0f}"


def without_secrets(env: Mapping[str, str | None]) -> dict[str, str | None]:
    return {name: text for name, text in env.items() if not (text and _SECRET_NAME.search(name))}


def _is_running(server: str) -> bool:
    pid, _, started = server.partition("@")
    try:
        process = psutil.Process(int(pid))
        # The start time is worked out from the clock, which drifts.
        return abs(process.create_time() - int(started)) < 30 and process.status() != "zombie"
    except (psutil.Error, ValueError):
        return False
