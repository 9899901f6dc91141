"""Keeps the shared server reachable when its socket, or the folder around it, is deleted."""

from __future__ import annotations

import contextlib
import fcntl
import os
from pathlib import Path

from unstuck.config import paths
from unstuck.keeper.link import KeeperLink
from unstuck.process import shared_socket

CHECK_S = 1
_NOTE = "socket"


class SocketWatcher:
    """Makes the socket again when it is deleted, and locks the state folder until the server ends.

    By the lock, a client that finds no socket can tell that a server is still there, and wait.
    A displaced server shares the lock.
    """

    def __init__(self, keeper: KeeperLink) -> None:
        self.listener, self._keeper = keeper.listener, keeper
        self._socket, self._state_folder = shared_socket.socket_path(), paths.state_folder()
        # The listener is inherited, and by now the file at its path may be another server's.
        noted = keeper.notes[_NOTE]
        self._note_socket_file(tuple(noted) if noted else _identity(self._socket))
        self._folder: int | None = None
        self._locked: tuple[int, int] | None = None
        self._lock_state_folder()

    def check(self) -> None:
        """Replaces `listener` if clients can't reach it. The caller closes the old one.

        Raises OSError or FileError if there can be no new one.
        """
        self._lock_state_folder()
        found = _identity(self._socket)
        if found is None or found != self._socket_file:
            self.listener = shared_socket.listen_again()
            self._note_socket_file(_identity(self._socket))
            self._keeper.tell("listen", [self.listener.fileno()])

    def _note_socket_file(self, identity: tuple[int, int] | None) -> None:
        self._socket_file = identity
        self._keeper.put(_NOTE, identity)

    def _lock_state_folder(self) -> None:
        """The folder may have been deleted. A lock that is taken is tried at the next check."""
        if self._locked and self._locked == _identity(self._state_folder):
            return
        self._locked = None
        with contextlib.suppress(OSError):
            if self._folder is None or _identity(self._folder) != _identity(self._state_folder):
                self._state_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                old, self._folder = self._folder, os.open(self._state_folder, os.O_DIRECTORY)
                if old is not None:
                    os.close(old)
            fcntl.flock(self._folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
            self._locked = _identity(self._folder)


def _identity(file: Path | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)  # noqa: PTH116 - it may be a descriptor
    except OSError:
        return None
    return status.st_dev, status.st_ino
