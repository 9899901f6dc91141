"""The shared server's process: detached from whoever starts it, with a log of its own."""

from __future__ import annotations

import contextlib
import gc
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path

from unstuck.config import paths
from unstuck.errors import UnstuckError
from unstuck.keeper.channel import PATIENCE_S
from unstuck.keeper.last_words import last_line
from unstuck.parsing.regular_files import open_regular_or_null
from unstuck.process import shared_socket
from unstuck.process.inheritance import shed_limits

LISTENER_FLAG = "--listener"
KEEPER_FLAG = "--keeper"
LOG_NAME = "server.log"
_GC_WHILE_LOADING = (5000, 1_000_000)
"""The garbage of loading dies young. Looking at older objects too would take a tenth longer."""


def server_program() -> tuple[list[str], dict[str, str]]:
    """The command and environment with which a keeper starts this version's server."""
    return own_command("serve", KEEPER_FLAG), _environment()


def _environment() -> dict[str, str]:
    environment = os.environ | paths.absolute_home()
    # If an agent starts the server, this variable would get the server killed along with it.
    environment.pop("UNSTUCK_AGENT", None)
    return environment


def start(listener: socket.socket) -> subprocess.Popen[bytes]:
    """Start the keeper. If it fails, its stderr says why. The caller closes that pipe."""
    with _open_log() as log:
        return subprocess.Popen(
            own_command("serve", LISTENER_FLAG, str(listener.fileno())),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            cwd="/",
            env=_environment(),
            start_new_session=True,
        )


def why_not_started(keeper: subprocess.Popen[bytes]) -> str:
    try:
        said = keeper.communicate(timeout=PATIENCE_S)[1]
    except subprocess.TimeoutExpired as error:
        said = error.stderr or b""
    return last_line(said) or "it was stopped or killed as it started"


def own_command(*words: str) -> list[str]:
    """The command that runs Unstuck. -P keeps a project's files from being imported as ours."""
    return [sys.executable, "-P", "-m", "unstuck", *words]


def keep(listener_descriptor: int) -> int:
    # Fork to leave the parent's process tree, which an editor kills when it closes.
    if os.fork():
        os._exit(0)
    shed_limits()
    with _logging():
        listener = socket.socket(fileno=listener_descriptor)
        listener.set_inheritable(False)
        from unstuck.keeper.keeper import Keeper, Supervised

        Keeper(listener, Supervised(*server_program()), log_path()).run()
    return 0


def serve(keeper_descriptor: int) -> int:
    shed_limits()
    with _logging():
        usual = gc.get_threshold()
        gc.set_threshold(*_GC_WHILE_LOADING)
        from unstuck.cli.client.daemon_log import start_log
        from unstuck.keeper.starter import fork_servers
        from unstuck.rpc import takeover
        from unstuck.rpc.serving import serve_socket

        takeover.prepare()
        keeper = fork_servers(keeper_descriptor)
        gc.set_threshold(*usual)
        start_log()
        return serve_socket(keeper)


@contextlib.contextmanager
def _logging() -> Iterator[None]:
    """Output goes to the log, but the parent is still told the cause of a failure."""
    to_parent = os.dup(2)
    try:
        send_output_to_log().close()
        yield
    except Exception as error:
        kind = "" if isinstance(error, UnstuckError) else f"{type(error).__name__}: "
        cause = " ".join(f"{kind}{error}".split())
        with contextlib.suppress(OSError):
            os.write(to_parent, f"{cause}\n".encode(errors="replace"))
        raise


def kill(connection: socket.socket) -> bool:
    """End the server behind `connection`, unless that process is something else by now."""
    # psutil is slow to import.
    from unstuck.process.identity import kill_if_started_with

    pid = shared_socket.peer_pid(connection)
    return any(kill_if_started_with(pid, flag) for flag in (KEEPER_FLAG, LISTENER_FLAG))


def log_path() -> Path:
    return paths.state_folder() / LOG_NAME


def send_output_to_log() -> TextIOWrapper:
    try:
        log = _open_log()
    except OSError:
        # Agents that are running need a server more than a log.
        log = Path(os.devnull).open("w", errors="ignore")  # noqa: SIM115
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    return log


def _open_log() -> TextIOWrapper:
    log_path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = open_regular_or_null(log_path(), os.O_RDWR | os.O_APPEND | os.O_CREAT)
    return os.fdopen(descriptor, "a", encoding="utf-8", errors="backslashreplace")
