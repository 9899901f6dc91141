"""Starts an agent, and shows it in this terminal until it ends or is detached."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.attached.bindings import Bindings
from unstuck.cli.attached.canvas import room_for_agent
from unstuck.cli.attached.follower import Follower, exit_code_after, warn_still_running
from unstuck.cli.attached.interactive import InteractiveClient
from unstuck.cli.attached.piped import Piped
from unstuck.cli.attached.recording import CastWriter, recording_to
from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection
from unstuck.cli.client.plans import show_progress
from unstuck.cli.client.removing import remove_agent
from unstuck.cli.client.spawning import spawn_agent
from unstuck.cli.client.waiting import wait_for
from unstuck.cli.console.console import Console, is_interactive, terminal_size
from unstuck.cli.drawing import wording
from unstuck.cli.printing import warn
from unstuck.config.file import load_config
from unstuck.errors import UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot, SpawnParams


def run_attached(spawn: SpawnParams, record: Path | None) -> int:
    bindings = Bindings(load_config().keys)
    with recording_to(record) as recording, shared.join_or_start() as connection:
        connection.listener = show_progress
        follower = _follow(connection, {**spawn, "attach": True}, recording, bindings)
        if follower.ended and not _passes_its_check(connection, follower.agent):
            return exit_code_after(follower) or 1
        # A failure stays listed, so that it can be looked into and restarted.
        if queue := follower.agent["queue"]:
            warn(f"{follower.agent['name']} stays listed, with {wording.queue_summary(queue)}")
        elif follower.agent["exitCode"] == 0:
            with contextlib.suppress(UnstuckError):
                remove_agent(connection, follower.agent)
        return exit_code_after(follower)


def _passes_its_check(connection: Connection, agent: Snapshot) -> bool:
    """The check of a program that does its task and exits runs after that exit."""
    if agent["check"] and agent["check"]["status"] == "running":
        warn(agent["check"]["text"])
        agent = wait_for(connection, {"agentId": agent["agentId"], "until": ["exited"]}, None)
    check = agent["check"]
    if check and check["status"]:
        warn(check["text"])
    return not (check and check["status"] == "failed")


def _follow(
    connection: Connection, spawn: SpawnParams, recording: CastWriter | None, bindings: Bindings
) -> Follower:
    if not is_interactive():
        piped = Piped(connection, spawn_agent(connection, spawn), recording)
        try:
            piped.follow()
        except KeyboardInterrupt:
            warn_still_running(piped.agent)
            raise
        return piped
    with contextlib.ExitStack() as raw_mode:
        console = raw_mode.enter_context(Console())
        cols, rows = room_for_agent(*terminal_size())
        colours, kitty_keyboard = console.capabilities()
        if "worktree" in spawn:
            # A worktree's setup may take minutes, so Ctrl+C has to work meanwhile.
            raw_mode.close()
        agent = connection.call(
            "agent/spawn",
            {
                **spawn,
                "cols": cols,
                "rows": rows,
                "foreground": colours.get("foreground"),
                "background": colours.get("background"),
                "kittyKeyboard": kitty_keyboard,
            },
        )
        if "worktree" in spawn:
            console = raw_mode.enter_context(Console())
        interactive = InteractiveClient(connection, console, agent, recording, bindings)
        interactive.follow(from_the_start=True)
    return interactive
