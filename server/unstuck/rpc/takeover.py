"""The shared server's dealings with the keeper: taking over, making way, and losing it."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import signal

from unstuck.agents.stored.takeover import kept_agents, prepare_for_takeovers
from unstuck.keeper.link import KeeperLink
from unstuck.rpc.hub import Hub

FINISH_S = 3
"""How long a reload waits for an answer, a message or an alert that is on its way."""
CHECK_S = 0.02

log = logging.getLogger(__name__)


def prepare() -> None:
    prepare_for_takeovers()


async def begin(hub: Hub, keeper: KeeperLink) -> None:
    def make_way() -> None:
        hub.services.in_background(_make_way(hub))

    keeper.on_loss = lambda: _go_on_alone(hub)
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, make_way)
    hub.services.in_background(hub.services.alerts.take_over(keeper.notes["alerts"] or {}))
    hub.fleet.take_over(await kept_agents(keeper))
    keeper.tell("ready")


async def _make_way(hub: Hub) -> None:
    """All state is saved as it changes, so this only picks a good moment to go."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(FINISH_S):
            await asyncio.sleep(CHECK_S)
            while (
                hub.services.inbox.is_behind or hub.fleet.is_busy or hub.services.alerts.is_sending
            ):
                await asyncio.sleep(CHECK_S)
            # A request that has just finished still has to be answered.
            await asyncio.sleep(CHECK_S)
    if hub.info().keeper_pid and not hub.stopping.is_set():
        os._exit(0)


def _go_on_alone(hub: Hub) -> None:
    if not hub.services.closing:
        log.warning("the keeper has gone: agents run on, but would end with this server")
        hub.services.in_background(hub.fleet.go_on_without_keeper())
        hub.clients.broadcast("server/changed", hub.info())
