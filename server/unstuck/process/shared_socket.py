"""The Unix socket of the user's one shared server. No other user can reach it or pose as it."""

from __future__ import annotations

import fcntl
import os
import socket
import stat
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unstuck.config import paths
from unstuck.errors import FileError

_SOCKET_NAME = "server.sock"
_LONGEST_ADDRESS = 100  # `sun_path` holds 104 bytes on macOS and 108 on Linux.
_CONNECT_SECONDS = 10
_RETRY_SECONDS = 0.05


def socket_path(name: str = _SOCKET_NAME) -> Path:
    return paths.socket_folder() / name


def connect(name: str = _SOCKET_NAME) -> socket.socket | None:
    """A connection to the server, or None when none listens. Nothing is created."""
    if not os.path.lexists(paths.socket_folder()):
        return None
    _require_private(paths.socket_folder())
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(_CONNECT_SECONDS)
    try:
        _at_address(socket_path(name), connection.connect)
    except OSError as error:
        connection.close()
        # macOS has its own error for a file that is not a socket.
        path = socket_path(name)
        if isinstance(error, FileNotFoundError | ConnectionError) or not path.is_socket():
            return None
        raise FileError(path, error.strerror or str(error)) from None
    if not peer_is_this_user(connection):
        connection.close()
        raise FileError(socket_path(name), "is served by another user")
    connection.settimeout(None)
    return connection


def find_server() -> socket.socket | None:
    """Connects, first waiting for a server that is making its socket again, or is ending."""
    deadline = time.monotonic() + _CONNECT_SECONDS
    while not (connection := connect()) and _server_is_running() and time.monotonic() < deadline:
        time.sleep(_RETRY_SECONDS)
    return connection


def connect_or_start(start: Callable[[socket.socket], None]) -> socket.socket:
    """`start` gets a listening socket to serve. Of several callers at once, only one starts."""
    with _start_lock(fcntl.LOCK_EX):
        if connection := connect():
            return connection
        with listen_at(socket_path()) as listener:
            # Clients queue from here on, so nobody has to poll for the server to be ready.
            connection = connect()
            start(listener)
    if connection is None:
        raise FileError(socket_path(), "was removed while the server started")
    return connection


def listen_again() -> socket.socket:
    """A new socket for a running server. It never waits, and never takes another server's."""
    with _start_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
        if connection := connect():
            connection.close()
            raise FileError(socket_path(), "belongs to another server")
        return listen_at(socket_path())


def peer_is_this_user(connection: socket.socket) -> bool:
    try:
        return _peer(connection)[1] == os.geteuid()
    except (OSError, struct.error):
        return False


def peer_pid(connection: socket.socket) -> int:
    return _peer(connection)[0]


def _peer(connection: socket.socket) -> tuple[int, int]:
    """The process and the user at the other end."""
    if hasattr(socket, "SO_PEERCRED"):
        ucred = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
        pid, user, _ = struct.unpack("iII", ucred)
    else:
        sol_local, local_peercred, local_peerpid = 0, 1, 2
        xucred = connection.getsockopt(sol_local, local_peercred, struct.calcsize("IIh16I"))
        _, user = struct.unpack_from("II", xucred)
        pid = connection.getsockopt(sol_local, local_peerpid)
    return pid, user


def listen_at(path: Path) -> socket.socket:
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    try:
        _at_address(path, listener.bind)
        path.chmod(0o600)
        listener.listen(socket.SOMAXCONN)
    except OSError:
        listener.close()
        raise
    return listener


def _server_is_running() -> bool:
    """The shared server locks the state folder for as long as its process lives."""
    try:
        folder = os.open(paths.state_folder(), os.O_DIRECTORY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        finally:
            os.close(folder)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def make_socket_folder() -> Path:
    folder = paths.socket_folder()
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    _require_private(folder)
    return folder


@contextmanager
def _start_lock(lock_flags: int) -> Iterator[None]:
    folder = make_socket_folder()
    with os.fdopen(os.open(folder / "start.lock", os.O_RDWR | os.O_CREAT, 0o600)) as lock:
        fcntl.flock(lock, lock_flags)
        yield


def _require_private(folder: Path) -> None:
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode):
        raise FileError(folder, "must be a folder, and not a link to one")
    if status.st_uid != os.geteuid():
        raise FileError(folder, "belongs to another user")
    if stat.S_IMODE(status.st_mode) != 0o700:
        folder.chmod(0o700)


def _at_address(path: Path, use: Callable[[str], None]) -> None:
    """A path that is too long for a socket address is reached from inside its folder."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        use(str(path))
        return
    here = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))
    try:
        os.chdir(path.parent)
        use(path.name)
    finally:
        os.fchdir(here)
        os.close(here)
