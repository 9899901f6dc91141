"""Runs the hook program as a CLI would, against a socket of its own in the state folder."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from unstuck.cli.doctor.findings import Diagnosis, Status
from unstuck.errors import UnstuckError
from unstuck.process import hook_program
from unstuck.process.shared_socket import listen_at, make_socket_folder
from unstuck.settings import Settings


def check_hook(settings: Settings) -> Iterator[Diagnosis]:
    if not settings.hooks:
        yield Diagnosis(
            "hooks", Status.WARNING, "off, so the guard sees only what a CLI asks about"
        )
        return
    try:
        with tempfile.TemporaryDirectory(prefix="doctor-", dir=make_socket_folder()) as folder:
            _call(folder)
    except (OSError, UnstuckError) as error:
        yield Diagnosis("hooks", Status.PROBLEM, f"a test call was not heard: {error}")
    else:
        yield Diagnosis("hooks", Status.OK, "a test call was heard")


def _call(folder: str) -> None:
    command = [sys.executable, "-I", "-S", hook_program.__file__, folder, hook_program.TELL]
    with (
        listen_at(Path(folder, hook_program.SOCKET)) as listener,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL),
    ):
        listener.settimeout(hook_program.PATIENCE_S)
        with listener.accept()[0] as link:
            link.recv(1024)
            link.sendall(b"\n")
