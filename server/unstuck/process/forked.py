"""Runs blocking work in a forked copy of the server, which has one thread and must not wait."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import pickle
import select
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar, cast

from unstuck.errors import Code, UnstuckError

T = TypeVar("T")

_RESULT = 3
"""The child's only descriptor beside the standard three."""
_REAP_S = 0.02
_GRACE_S = 2
"""An ordinary checkpoint still ends in this time, so a reload does not cost one."""
_NEWS = b">"
"""Starts a line that comes before the result. No pickle starts with it."""
_is_child = False


async def in_child(
    work: Callable[[], T],
    timeout_s: float,
    *,
    must_finish: bool = True,
    progress: Callable[[str], None] = lambda _: None,
) -> T:
    """What `work` returns, or its UnstuckError. At the timeout the child's group is killed.

    When the call is cancelled or the server has gone, the child finishes, since half of its work
    may be worse than all. Without `must_finish`, it kills its group instead.
    `progress` gets what the child passes to `tell`.
    """
    try:
        pid, pipe = _fork(work, must_finish=must_finish)
    except OSError as error:
        raise UnstuckError(Code.INTERNAL_ERROR, f"No process can be started: {error}") from None
    try:
        async with asyncio.timeout(timeout_s):
            code, result = pickle.loads(await _read_all(pipe, progress))
    except TimeoutError:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        raise UnstuckError(Code.TIMED_OUT, f"It took more than {timeout_s:g} s") from None
    except (EOFError, pickle.UnpicklingError):
        raise UnstuckError(Code.INTERNAL_ERROR, "Its process was killed") from None
    finally:
        _reap(pid)
    if code is not None:
        raise UnstuckError(code, result)
    return cast("T", result)


def tell(text: str) -> None:
    """For a child: passes a line to the `progress` of the call that started it."""
    line = " ".join(text[:1000].splitlines()).encode(errors="replace")
    if _is_child:
        with suppress(OSError):
            os.write(_RESULT, _NEWS + line + b"\n")


def is_wanted() -> bool:
    """For work in a child that tidies up by itself: whether the server still waits for it."""
    return not (_is_child and select.select([_RESULT], [], [], 0)[0])


def _fork(work: Callable[[], object], *, must_finish: bool) -> tuple[int, int]:
    # Unlike a pipe, a socket tells the child when the server's end has closed.
    reading, writing = (end.detach() for end in socket.socketpair())
    try:
        pid = os.fork()
        if pid == 0:
            _serve(work, writing, must_finish=must_finish)
    except OSError:
        os.close(reading)
        raise
    finally:
        os.close(writing)
    return pid, reading


def _serve(work: Callable[[], object], pipe: int, *, must_finish: bool) -> NoReturn:
    global _is_child
    _is_child = True
    try:
        _leave_the_server(pipe)
        outcome: tuple[Code | None, object]
        try:
            if not must_finish:
                threading.Thread(target=_end_when_unwanted, daemon=True).start()
            outcome = (None, work())
        except UnstuckError as error:
            outcome = (error.code, str(error))
        except Exception as error:
            outcome = (Code.INTERNAL_ERROR, f"An internal fault: {error!r}")
        with open(_RESULT, "wb", closefd=False) as file:
            pickle.dump(outcome, file)
    finally:
        os._exit(0)


def _end_when_unwanted() -> None:
    with suppress(OSError):
        os.read(_RESULT, 1)
    time.sleep(_GRACE_S)
    os.killpg(0, signal.SIGKILL)


def _leave_the_server(pipe: int) -> None:
    """An inherited PTY, socket or lock would stay open after the server has closed it."""
    os.setsid()
    # The server's objects name descriptors whose numbers are about to be used again.
    gc.disable()
    logging.disable()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    os.dup2(pipe, _RESULT)
    os.set_inheritable(_RESULT, False)
    null = os.open(os.devnull, os.O_RDWR)
    for standard in range(_RESULT):
        os.dup2(null, standard)
    os.closerange(_RESULT + 1, max(map(int, os.listdir("/dev/fd"))) + 1)  # noqa: PTH208


async def _read_all(pipe: int, progress: Callable[[str], None]) -> bytes:
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(pipe, "rb", buffering=0)
    )
    try:
        while (first := await reader.read(1)) == _NEWS:
            progress((await reader.readline()).decode(errors="replace").rstrip("\n"))
        return first + await reader.read()
    finally:
        transport.close()


def _reap(pid: int) -> None:
    with suppress(ChildProcessError):
        if os.waitpid(pid, os.WNOHANG)[0] == 0:
            asyncio.get_running_loop().call_later(_REAP_S, _reap, pid)
