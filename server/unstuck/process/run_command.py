"""Runs programs for the server, each with a deadline: a short command, or a user's shell line.

Not on asyncio's subprocesses: on Python 3.11 each starts a thread, and the server forks PTYs.
"""

from __future__ import annotations

import asyncio
import mmap
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO

from attrs import frozen

from unstuck.errors import Code, UnstuckError
from unstuck.process import process_tree
from unstuck.process.forked import in_child, is_wanted
from unstuck.process.inheritance import Inheritance, expand_home
from unstuck.text.masking import plain_line, without_controls

OUTPUT_BYTES = 64 * 1024
TAIL_BYTES = 8 * 1024
_CHECK_S = 0.05
_PROGRESS_S = 0.5
_ENDING_S = 30
"""More than it takes to end a line's processes."""
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")


@frozen
class LineResult:
    exit_code: int | None
    """None if the line could not start or passed its time limit. `output` ends with the cause."""
    output: str
    """The end of its stdout and stderr, as plain text. Secrets are not masked."""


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


async def run_line(
    line: str,
    cwd: str,
    env: Mapping[str, str],
    timeout_ms: int,
    *,
    inheritance: Inheritance | None = None,
    progress: Callable[[str], None] | None = None,
) -> LineResult:
    """Run a user's shell line. `progress` is given its latest line of output now and then.

    A forked child reads the output, so a flood costs the server nothing. The child also ends all
    the line's processes: when the line ends, when this call is cancelled, and when the server goes.
    """

    def supervise() -> int:
        if inheritance:
            inheritance.apply()
        return asyncio.run(_supervise(line, cwd, env, timeout_ms, tail))

    with mmap.mmap(-1, TAIL_BYTES) as tail:
        reporting = progress and asyncio.create_task(_report(tail, progress))
        try:
            return LineResult(await in_child(supervise, timeout_ms / 1000 + _ENDING_S), _text(tail))
        except UnstuckError as error:
            return LineResult(None, f"{_text(tail)}\n{error}".lstrip("\n"))
        finally:
            if reporting:
                reporting.cancel()


def confined(line: str, sandbox: str) -> str:
    """`sandbox` is the start of a shell line that confines a program, or is empty."""
    return f"{sandbox} {shlex.join(_in_a_shell(line))}" if sandbox else line


def _in_a_shell(line: str) -> list[str]:
    """People write lines for bash, such as `source .venv/bin/activate && pytest`."""
    return [shutil.which("bash") or "/bin/sh", "-c", line]


async def _supervise(
    line: str, cwd: str, env: Mapping[str, str], timeout_ms: int, tail: mmap.mmap
) -> int:
    reading, writing = os.pipe()
    os.set_blocking(reading, False)

    def read() -> None:
        with suppress(BlockingIOError):
            tail[:] = (tail[:] + os.read(reading, 16 * OUTPUT_BYTES))[-TAIL_BYTES:]

    marker = secrets.token_hex(6)
    try:
        process = subprocess.Popen(
            _in_a_shell(line),
            stdout=writing,
            stderr=writing,
            cwd=cwd,
            env={**env, "PWD": cwd, process_tree.MARKER: marker},
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise UnstuckError(Code.COULD_NOT_START, f"It could not start: {error}") from None
    asyncio.get_running_loop().add_reader(reading, read)
    try:
        await _wait(process, timeout_ms, is_wanted)
    except TimeoutError:
        cause = f"It was stopped at its time limit of {timeout_ms / 1000:g} s"
        raise UnstuckError(Code.TIMED_OUT, cause) from None
    finally:
        await process_tree.end_all([process.pid], [marker])
        read()
    status = process.wait()
    return status if status >= 0 else 128 - status


async def _report(tail: mmap.mmap, progress: Callable[[str], None]) -> None:
    told = ""
    while True:
        await asyncio.sleep(_PROGRESS_S)
        if (latest := _text(tail).rpartition("\n")[2]) != told:
            progress(told := latest)


def _text(tail: mmap.mmap) -> str:
    """What a terminal would be left with, less the line that the limit has cut."""
    written = tail[:].lstrip(b"\0")
    lines = _ESCAPE.sub("", written.decode(errors="replace")).rstrip().split("\n")
    whole = lines[1:] if len(written) == TAIL_BYTES and lines[1:] else lines
    shown = (each.rstrip().rpartition("\r")[2].expandtabs() for each in whole)
    return without_controls("\n".join(shown)).strip("\n")


async def _wait(
    process: subprocess.Popen[bytes], timeout_ms: int, may_go_on: Callable[[], bool]
) -> None:
    async with asyncio.timeout(timeout_ms / 1000):
        while process.poll() is None and may_go_on():
            await asyncio.sleep(_CHECK_S)


async def _wait_for_success(
    process: subprocess.Popen[bytes], stdout: IO[bytes], stderr: IO[bytes], timeout_ms: int
) -> None:
    try:
        await _wait(process, timeout_ms, lambda: _size(stdout) + _size(stderr) <= 16 * OUTPUT_BYTES)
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
