"""The one `unstuck web` process of a user: how it leaves its terminal, and how it is ended."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from unstuck.config import paths
from unstuck.process.identity import end
from unstuck.store.records import open_private
from unstuck.store.web_address import WebAddressStore

_STOP_S = 5


@contextmanager
def sole_process() -> Iterator[None]:
    """Held while a command finds that none runs and becomes it."""
    with os.fdopen(open_private(paths.state_folder() / "web" / "lock", os.O_RDWR)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def detach() -> int:
    """Fork a child with no terminal. Returns its pid, or 0 in the child."""
    if pid := os.fork():
        return pid
    os.setsid()
    os.chdir("/")
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    return 0


def stop_web() -> bool:
    running = WebAddressStore(paths.state_folder()).running()
    if running:
        end(running.process, _STOP_S)
    return running is not None
