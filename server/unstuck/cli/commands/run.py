"""`unstuck run`: start an agent in the shared server, and show it in this terminal."""

from __future__ import annotations

import argparse
import contextlib
import os
from typing import TYPE_CHECKING

from unstuck.cli.attached.bindings import Bindings
from unstuck.cli.attached.canvas import room_for_agent
from unstuck.cli.attached.follower import Follower, exit_code_after, warn_still_running
from unstuck.cli.attached.interactive import InteractiveClient
from unstuck.cli.attached.piped import Piped
from unstuck.cli.attached.recording import CastWriter, add_record, recording_to
from unstuck.cli.client import shared
from unstuck.cli.client.arguments import MODES, add_until
from unstuck.cli.client.caps import add_caps, caps_in
from unstuck.cli.client.connection import Connection
from unstuck.cli.client.plans import show_progress
from unstuck.cli.client.removing import remove_agent
from unstuck.cli.client.waiting import wait_for
from unstuck.cli.console.console import Console, is_interactive, terminal_size
from unstuck.cli.drawing import wording
from unstuck.cli.printing import warn
from unstuck.config.file import load_config
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot, SpawnParams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "unstuck run [options] -- COMMAND [ARGUMENT ...]"
    parser.add_argument("--mode", choices=MODES, help="(default: the config file's, else manual)")
    add_until(parser)
    parser.add_argument("--name", help="a name for `ls`, `attach` and the rest")
    parser.add_argument("--cli", metavar="PROFILE", help="the profile, if it is not recognised")
    parser.add_argument(
        "--worktree", metavar="NAME", help="work in a git worktree and on a branch of this name"
    )
    parser.add_argument("--verify", metavar="LINE", help="a shell line that checks each task")
    add_caps(parser)
    showing = parser.add_mutually_exclusive_group()
    add_record(showing)
    showing.add_argument("-d", "--detach", action="store_true", help="print its id and return")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    spawn = _spawn_params(args)
    bindings = Bindings(load_config().keys)
    with recording_to(args.record) as recording, shared.join_or_start() as connection:
        connection.listener = show_progress
        if args.detach:
            print(_spawn(connection, spawn)["agentId"])
            return 0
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


def _spawn_params(args: argparse.Namespace) -> SpawnParams:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise UnstuckError(Code.INVALID_PARAMS, f"name a command, as in {wording.EXAMPLE_RUN}")
    params: SpawnParams = {
        "command": command,
        "name": args.name,
        "cliType": args.cli,
        "mode": args.mode,
        "until": args.until,
    }
    config = caps_in(args)
    if args.verify is not None:
        config["verify"] = args.verify
    if config:
        params["config"] = config
    if args.worktree is not None:
        params["worktree"], params["name"] = args.worktree, args.name or args.worktree
    return params


def _spawn(connection: Connection, params: SpawnParams) -> Snapshot:
    agent = connection.call("agent/spawn", params)
    if notice := agent["hooksNotice"]:
        warn(f"{notice}.")
    if notice := agent["folderNotice"]:
        warn(f"{notice}: `--worktree NAME`.")
    if (notice := agent["checkpointNotice"]) and _project_is_too_wide(agent["cwd"]):
        warn(f"{notice}.")
    return agent


def _project_is_too_wide(cwd: str) -> bool:
    """Whether `cwd` or its repository is as wide as the home. Merely lacking git doesn't count."""
    from unstuck.project.worktree import find_worktree

    worktree = find_worktree(cwd, os.environ)
    return not worktree.is_project or worktree.passed_over is not None


def _follow(
    connection: Connection, spawn: SpawnParams, recording: CastWriter | None, bindings: Bindings
) -> Follower:
    if not is_interactive():
        piped = Piped(connection, _spawn(connection, spawn), recording)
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
            # Its setup may take minutes, so Ctrl+C has to work meanwhile.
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
