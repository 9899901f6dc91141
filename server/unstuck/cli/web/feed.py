"""Follows the shared server's agents, through reloads and outages, for the open pages."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from attrs import define, field

from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection, NoAnswer, ServerGone
from unstuck.cli.web.permissions import for_a_browser
from unstuck.cli.web.process import installed_build
from unstuck.errors import UnstuckError
from unstuck.process.clock import epoch_now

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, Reply, Snapshot

_RETRY_S = 0.5
_QUIET_S = 5
"""A server that has said nothing for so long is pinged, and has as long again to answer."""


@define(eq=False)
class OpenPage:
    """What one open page has yet to be sent. A slow page gets each agent's latest state only."""

    changed: set[str] | None = None
    """None stands for all."""
    due: asyncio.Event = field(factory=asyncio.Event)


class Feed:
    def __init__(self) -> None:
        self.followers: set[OpenPage] = set()
        self._build = installed_build()
        self._agents: dict[str, Snapshot] = {}
        self._generation: int | None = None
        self._paused = False
        self._outage: str | None = "Connecting to the server"

    @contextmanager
    def following(self) -> Iterator[OpenPage]:
        self.followers.add(follower := OpenPage())
        try:
            yield follower
        finally:
            self.followers.remove(follower)

    def news_for(self, follower: OpenPage) -> dict[str, Any]:
        changed, follower.changed = follower.changed, set()
        follower.due.clear()
        ids = self._agents.keys() if changed is None else changed
        return {
            "now": epoch_now(),
            "build": self._build,
            "generation": self._generation,
            "paused": self._paused,
            "outage": self._outage,
            "whole": changed is None,
            "agents": [self._agents[each] for each in ids if each in self._agents],
            "removed": [each for each in ids if each not in self._agents],
        }

    async def run(self) -> None:
        """Returns when a server has started and this process's code is no longer installed."""
        while True:
            try:
                connection = await asyncio.to_thread(shared.join, quietly=True)
                if connection is None:
                    raise ServerGone("no server is running")
                with connection.socket:
                    if await asyncio.to_thread(installed_build) != self._build:
                        return
                    with suppress(ServerGone):
                        await self._follow(connection)
                # After a reload or a crash the agents run on, so this is no cause for `resume`.
                raise ServerGone("reconnecting to the server")
            except (UnstuckError, OSError) as error:
                if self._outage != (outage := str(error)[:1].upper() + str(error)[1:]):
                    self._outage = outage
                    self._tell(None)
            await asyncio.sleep(_RETRY_S)

    async def _follow(self, connection: Connection) -> None:
        self._paused = (await asyncio.to_thread(connection.call, "server/info"))["paused"]
        listed = await asyncio.to_thread(connection.call, "agent/list")
        self._agents = {each["agentId"]: for_a_browser(each) for each in listed["agents"]}
        self._generation, self._outage = connection.keeper_pid, None
        self._tell(None)
        connection.listener, pinged = self._hear, False
        while True:
            connection.dispatch()
            if await _is_readable_within(connection, _QUIET_S):
                connection.receive_within(0)
                pinged = False
            elif pinged:
                raise NoAnswer("server/info", _QUIET_S)
            elif self.followers:
                connection.request("server/info")
                pinged = True

    def _hear(self, message: Notification | Reply) -> None:
        if "method" not in message:
            return
        if message["method"] == "agent/stateChanged":
            self._agents[message["params"]["agentId"]] = for_a_browser(
                message["params"]["snapshot"]
            )
            self._tell({message["params"]["agentId"]})
        elif message["method"] == "agent/removed":
            self._agents.pop(message["params"]["agentId"], None)
            self._tell({message["params"]["agentId"]})
        elif message["method"] == "server/changed":
            self._paused = message["params"]["paused"]
            self._tell(set())

    def _tell(self, changed: set[str] | None) -> None:
        for each in self.followers:
            each.changed = (
                None if changed is None or each.changed is None else each.changed | changed
            )
            each.due.set()


async def _is_readable_within(connection: Connection, seconds: float) -> bool:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, readable.set)
    try:
        return await asyncio.wait_for(readable.wait(), seconds)
    except TimeoutError:
        return False
    finally:
        loop.remove_reader(connection)
