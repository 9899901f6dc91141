"""Runs a short-lived program for the server: text in, text out, and a deadline.

Not on asyncio's subprocesses: on Python 3.11 each starts a thread, and the server forks PTYs.
"""

from __future__ import annotations

import asyncio
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from unstuck.process.inheritance import expand_home
from unstuck.text.masking import plain_line

OUTPUT_BYTES = 64 * 1024
_CHECK_S = 0.05


class CommandError(Exception):
    """The program could not start, failed, wrote too much or took too long."""


async def run_command(
    command: Sequence[str], text: str, env: Mapping[str, str], timeout_ms: int
) -> str:
    """The command's output. The command runs in an empty folder, so no project's files can steer
    it, and in its own process group, which is killed unless it succeeds."""
    try:
        with (
            tempfile.TemporaryDirectory(prefix="unstuck-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as stdin,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            stdin.write(text.encode(errors="replace"))
            stdin.seek(0)
            process = subprocess.Popen(
                [expand_home(command[0], env), *command[1:]],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**env, "PWD": folder},
                start_new_session=True,
            )
            await _wait_for_success(process, stdout, stderr, timeout_ms)
            return _written(stdout)
    except (OSError, ValueError) as error:
        raise CommandError(f"could not start: {error}") from None


async def _wait_for_success(
    process: subprocess.Popen[bytes], stdout: IO[bytes], stderr: IO[bytes], timeout_ms: int
) -> None:
    try:
        async with asyncio.timeout(timeout_ms / 1000):
            while process.poll() is None and _size(stdout) + _size(stderr) <= 16 * OUTPUT_BYTES:
                await asyncio.sleep(_CHECK_S)
    except TimeoutError:
        raise CommandError(f"no answer in {timeout_ms / 1000:g} s") from None
    finally:
        status = process.returncode
        if status != 0:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            _reap(process)
    if status is None or _size(stdout) > OUTPUT_BYTES:
        raise CommandError(f"wrote more than {OUTPUT_BYTES} bytes")
    if status != 0:
        last_line = (_written(stderr).strip() or _written(stdout).strip()).rpartition("\n")[2]
        raise CommandError(plain_line(last_line, 300) or f"exited with status {status}")


def _reap(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        asyncio.get_running_loop().call_later(_CHECK_S, _reap, process)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _written(file: IO[bytes]) -> str:
    start = max(0, _size(file) - OUTPUT_BYTES)
    return os.pread(file.fileno(), OUTPUT_BYTES, start).decode(errors="replace")
