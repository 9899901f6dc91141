"""Writes what an attached client sees and types as an asciicast v2 file."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.printing import warn
from unstuck.errors import FileError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Action, Snapshot


class CastWriter:
    """Each event is one write, so whatever ends the client leaves a file that can be read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._started: float | None = None
        self.failure: str | None = None
        """Why recording stopped, such as a full disk. The client carries on."""
        status = os.fstat(self._file)
        if status.st_size:
            os.close(self._file)
            raise FileError(path, "exists; remove it or name another file")
        if stat.S_ISREG(status.st_mode):
            os.fchmod(self._file, 0o600)

    def begin(self, agent: Snapshot) -> None:
        self._started = time.monotonic()
        self._write(
            {
                "version": 2,
                "width": agent["cols"],
                "height": agent["rows"],
                "timestamp": int(time.time()),
                "command": shlex.join(agent["command"]),
                "title": agent["name"],
                "env": {"TERM": os.environ.get("TERM", "")},
            }
        )

    def output(self, data: str) -> None:
        self._event("o", data)

    def keys(self, data: str, agent: Snapshot) -> None:
        secret = agent["prompt"] and agent["prompt"]["kind"] == "secret"
        self._event("i", "\r" * data.count("\r") if secret else data)

    def hook(self, event: str) -> None:
        self._event("h", event)

    def answer(self, action: Action) -> None:
        """A person's answer to a held call, which no key shows."""
        keyless = action["actor"] == "person" and not action["keys"]
        if keyless and action["action"] in ("approve", "deny"):
            self._event("a", action["action"])

    def resize(self, cols: int, rows: int) -> None:
        self._event("r", f"{cols}x{rows}")

    def close(self) -> None:
        # An empty last event records how long the agent was quiet at the end.
        self.output("")
        os.close(self._file)

    def _event(self, code: str, data: str) -> None:
        if self._started is not None:
            self._write([round(time.monotonic() - self._started, 6), code, data])

    def _write(self, value: object) -> None:
        if self.failure:
            return
        try:
            os.write(self._file, json.dumps(value).encode() + b"\n")
        except OSError as error:
            self.failure = f"the recording stopped: {self._path}: {error.strerror}"


def add_record(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--record", metavar="FILE", type=Path, help="write an asciicast that `unstuck replay` reads"
    )


@contextmanager
def recording_to(path: Path | None) -> Iterator[CastWriter | None]:
    if path is None:
        yield None
        return
    recording = CastWriter(path)
    try:
        yield recording
    finally:
        recording.close()
        if recording.failure:
            warn(recording.failure)
