"""Runs the shell lines of a worktree's setup and landing, in a child process."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from pathlib import Path

from unstuck.errors import Code, UnstuckError
from unstuck.process.forked import is_wanted, tell
from unstuck.process.run_command import LineResult, run_line
from unstuck.text.masking import mask_secrets

_CHECK_S = 0.1
_LAST_LINES = 30


def run_shown(line: str, cwd: Path, env: Mapping[str, str], timeout_ms: int) -> LineResult:
    """Shows the line's output to the client, and ends the line if client or server leaves."""

    async def watch() -> LineResult:
        running = asyncio.create_task(run_line(line, str(cwd), env, timeout_ms, progress=tell))
        while not running.done():
            require_wanted()
            await asyncio.wait([running], timeout=_CHECK_S)
        return running.result()

    return asyncio.run(watch())


def require_wanted() -> None:
    if not is_wanted():
        raise UnstuckError(Code.INVALID_REQUEST, "The client has left")


def last_lines(result: LineResult) -> str:
    return mask_secrets("\n".join(result.output.splitlines()[-_LAST_LINES:]))


def how_it_failed(result: LineResult) -> str:
    return (
        "did not finish" if result.exit_code is None else f"failed with status {result.exit_code}"
    )
