"""The one `unstuck web` process of a user: how it leaves its terminal, is renewed and is ended."""

from __future__ import annotations

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import unstuck
from unstuck.cli.client.daemon import own_command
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
    os.environ.update(paths.absolute_home())
    os.chdir("/")
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    return 0


def installed_build() -> str:
    """Changes when the installed files do, as after an upgrade that keeps the version."""
    package = Path(unstuck.__file__).parent
    files = (*package.rglob("*.py"), *package.glob("cli/web/static/*"))
    return str(max((each.stat().st_mtime_ns for each in files), default=0))


def become_installed_build(listener: socket.socket) -> NoReturn:
    """The pid, the terminal and the port stay, so no other program can take the port meanwhile."""
    listener.set_inheritable(True)
    command = own_command("web", "--listener", str(listener.fileno()))
    os.execv(command[0], command)


def stop_web() -> bool:
    running = WebAddressStore(paths.state_folder()).running()
    if running:
        end(running.process, _STOP_S)
    return running is not None
