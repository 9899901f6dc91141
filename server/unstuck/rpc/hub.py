"""What all connections of one server share."""

from __future__ import annotations

import asyncio
import os

from unstuck import __version__
from unstuck.agents.fleet import Fleet
from unstuck.agents.services import Services
from unstuck.config import paths
from unstuck.keeper.link import KeeperLink
from unstuck.project.linked.planning import Mending
from unstuck.rpc.clients import Clients
from unstuck.wire.server import PROTOCOL_VERSION, ServerInfo


class Hub:
    def __init__(self, keeper: KeeperLink | None) -> None:
        self.clients: Clients = Clients(lambda agent_id: self.fleet.find(agent_id))
        self.services = Services(paths.state_folder(), self.clients, keeper)
        self.fleet = Fleet(self.services)
        self.mendings: dict[str, tuple[int, Mending]] = {}
        """By run, what stopped the agent's last landing, and the turn after which that was."""
        self.stopping = asyncio.Event()

    def info(self) -> ServerInfo:
        keeper = self.services.keeper
        return ServerInfo(
            __version__,
            PROTOCOL_VERSION,
            os.getpid(),
            shared=keeper is not None,
            paused=self.services.paused,
            keeper_pid=keeper.pid if keeper and not keeper.lost else None,
            stopping=self.stopping.is_set(),
        )
