"""`unstuck demo`: a scripted run of a stand-in agent, on a real server of its own."""

from __future__ import annotations

import argparse
import io
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.client.connection import Connection
from unstuck.cli.client.daemon import own_command
from unstuck.cli.console.console import Console, is_interactive
from unstuck.cli.demo import stand_in, story
from unstuck.cli.demo.stage import WIDTH, LiveStage, PlainStage
from unstuck.cli.drawing.actions import action_table
from unstuck.cli.drawing.lines import Line, Style, clipped_to_terminal, print_lines
from unstuck.project.git import project_git

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot, SpawnParams

_AGENT_ROWS = 12
_FINAL_PAUSE_SECONDS = 2.5
_NEXT_STEPS = (
    "Next, with a real agent:",
    "  unstuck run --mode auto -- claude",
    "  unstuck top",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It works in a temporary folder, and leaves your own settings and logs alone."


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    with (
        tempfile.TemporaryDirectory(prefix="unstuck-demo-") as folder,
        _own_server(Path(folder, "home")) as connection,
    ):
        _play(connection, _spawn(connection, Path(folder, "shop")))
        logged = connection.call("agent/history")["actions"]
    print_lines([Line("Every key is in the audit log:", Style.BOLD)])
    print_lines(clipped_to_terminal(action_table(logged, "%H:%M:%S")))
    print_lines([Line(), *map(Line, _NEXT_STEPS)])
    return 0


@contextmanager
def _own_server(home: Path) -> Iterator[Connection]:
    ours, theirs = socket.socketpair()
    with theirs:
        server = subprocess.Popen(
            own_command("serve"),
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
            env=os.environ | {"UNSTUCK_HOME": str(home)},
            start_new_session=True,
        )
    # The end of its stdin ends the server, and the stand-in with it.
    with server, ours:
        try:
            yield Connection(ours)
        finally:
            ours.shutdown(socket.SHUT_RDWR)


def _spawn(connection: Connection, project: Path) -> Snapshot:
    project.mkdir()
    for name, text in story.FILES.items():
        (project / name).write_text(text)
    project_git(project, os.environ).run("init", "--quiet")
    params: SpawnParams = {
        "command": [sys.executable, "-I", stand_in.__file__, str(project)],
        "cwd": str(project),
        "name": "Checkout",
        "cliType": "claude",
        "cols": WIDTH - 4,
        "rows": _AGENT_ROWS,
        "config": story.SETTINGS,
    }
    return connection.call("agent/spawn", params)


def _play(connection: Connection, agent: Snapshot) -> None:
    if is_interactive():
        with Console() as console:
            stage = LiveStage(connection, agent, console)
            story.tell(stage)
            stage.linger(_FINAL_PAUSE_SECONDS)
    else:
        print("A stand-in agent is running under a real Unstuck server.")
        story.tell(PlainStage(connection, agent))
        print()
    connection.listener = lambda _: None
