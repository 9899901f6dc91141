"""Serves the page on a socket until a signal ends the process, or an upgrade renews it."""

from __future__ import annotations

import asyncio
import logging
import signal
import socket
from contextlib import suppress
from functools import partial

from aiohttp import web

from unstuck import limits
from unstuck.cli.web.access import Access
from unstuck.cli.web.feed import Feed
from unstuck.cli.web.process import become_installed_build
from unstuck.cli.web.routes import Routes
from unstuck.store.devices import DeviceStore
from unstuck.store.web_address import WebAddress

_LAST_REPLIES_S = 0.2


async def serve(listener: socket.socket, address: WebAddress, devices: DeviceStore) -> None:
    loop, feed = asyncio.get_running_loop(), Feed()
    routes = Routes(Access(address, devices), feed)
    # aiohttp would log each malformed request with its bytes, which may hold a token.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
    runner = web.AppRunner(
        routes.application(address.url),
        access_log=None,
        auto_decompress=False,
        shutdown_timeout=_LAST_REPLIES_S,
    )
    await runner.setup()
    assert runner.server
    admit = partial(_admit, runner.server, routes.streams)
    server = await loop.create_server(admit, sock=listener.dup())
    following = loop.create_task(feed.run())
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, following.cancel)
    with suppress(asyncio.CancelledError):
        await following
    server.close()
    await runner.cleanup()
    if not following.cancelled():
        become_installed_build(listener)


def _admit(server: web.Server, streams: set[object]) -> asyncio.Protocol:
    """The oldest connections make room, so that idle ones can't lock the owner out."""
    others = [each for each in server.connections if each.transport and each not in streams]
    for oldest in others[: -limits.WEB_CONNECTIONS]:
        oldest.force_close()
    return server()
