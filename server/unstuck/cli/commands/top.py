"""`unstuck top`: live cards of every agent, with keys to answer, recover and attach."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from unstuck.cli.attached.bindings import Bindings
from unstuck.cli.attached.interactive import InteractiveClient
from unstuck.cli.client import shared
from unstuck.cli.client.connection import ServerGone
from unstuck.cli.console.console import PLAIN_MODES, Console, require_terminal, write
from unstuck.cli.drawing.wording import doing
from unstuck.cli.top.screen import TopScreen
from unstuck.config.file import load_config

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The last rows list the keys that apply to the selected card, and ? lists all."


def run(args: argparse.Namespace) -> int:
    require_terminal("top", "`unstuck ls` prints the list once")
    bindings = Bindings(load_config().keys)
    selected_id = None
    with Console() as console:
        while agent := _browse(console, selected_id):
            selected_id = agent["agentId"]
            _attach(console, agent, bindings)
    return 0


def _browse(console: Console, selected_id: str | None) -> Snapshot | None:
    with shared.join_or_start() as connection:
        screen = TopScreen(connection, console)
        while True:
            try:
                return screen.browse(selected_id)
            except ServerGone:
                selected_id = screen.selected_id
                shared.rejoin(connection)
                if not screen.is_typing:
                    # The waiting keys were pressed at cards that may be outdated.
                    console.drop_keys()


def _attach(console: Console, agent: Snapshot, bindings: Bindings) -> None:
    write(PLAIN_MODES)
    with shared.join_or_start() as connection:
        interactive = InteractiveClient(connection, console, agent, None, bindings)
        interactive.follow(from_the_start=False)
        if interactive.ended:
            # Wait for a key, since the agent's last screen may say why it ended.
            write(
                f"\r\nThe agent has {doing(interactive.agent)}. A key goes back to the cards.\r\n"
            )
            while not [key for key in console.wait(connection, None) if key.pressed]:
                pass
