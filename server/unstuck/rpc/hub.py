"""What all connections of one server share."""

from __future__ import annotations

import asyncio
import os

from unstuck import __version__
from unstuck.agents.fleet import Fleet
from unstuck.agents.services import Services
from unstuck.config import paths
from unstuck.rpc.clients import Clients
from unstuck.wire.messages import PROTOCOL_VERSION, ServerInfo


class Hub:
    def __init__(self, *, shared: bool) -> None:
        self.clients: Clients = Clients(lambda agent_id: self.fleet.find(agent_id))
        self.services = Services(paths.state_folder(), self.clients)
        self.fleet = Fleet(self.services)
        self.stopping = asyncio.Event()
        self._shared = shared

    def info(self) -> ServerInfo:
        paused = self.services.paused
        return ServerInfo(__version__, PROTOCOL_VERSION, os.getpid(), self._shared, paused)
