"""What `run` and `attach` share: the `--record` option and the exit code."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.attached.follower import Follower
from unstuck.cli.attached.recording import CastWriter
from unstuck.cli.printing import warn

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot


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


def exit_code_after(follower: Follower) -> int:
    agent = follower.agent
    if follower.ended:
        return 1 if agent["exitCode"] is None else agent["exitCode"]
    warn_still_running(agent)
    return 0


def warn_still_running(agent: Snapshot) -> None:
    warn(f"{agent['name']} keeps running. Come back with: unstuck attach {agent['agentId']}")
