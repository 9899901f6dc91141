"""Runs the server: on stdio for one client, or on a socket for many."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
from collections.abc import AsyncIterator, Callable

from unstuck.config.file import Config, load_config
from unstuck.errors import UnstuckError
from unstuck.external.metrics import serve_metrics
from unstuck.keeper.channel import Channel
from unstuck.keeper.link import KeeperLink
from unstuck.process.shared_socket import peer_is_this_user
from unstuck.rpc import takeover
from unstuck.rpc.agent_handlers import AgentHandlers
from unstuck.rpc.backlog import Backlog
from unstuck.rpc.change_handlers import ChangeHandlers
from unstuck.rpc.clients import Client
from unstuck.rpc.connection import ServedConnection
from unstuck.rpc.hub import Hub
from unstuck.rpc.server_handlers import ServerHandlers
from unstuck.rpc.server_log import start_logging
from unstuck.rpc.socket_watcher import CHECK_S, SocketWatcher
from unstuck.rpc.worktree_handlers import WorktreeHandlers

FLUSH_S = 2.0
ACCEPT_RETRY_S = 0.2
IDLE_CHECKS = 10
GC_THRESHOLDS = (10_000, 2, 2)
"""Young objects are collected seldom, but old ones as often as by default: removed agents go."""

log = logging.getLogger(__name__)


def serve_stdio() -> int:
    """Serve one client, and end its agents when it goes."""
    # From here a stray print goes to stderr, not into the protocol.
    writing = os.dup(1)
    os.dup2(2, 1)
    was_blocking = {descriptor: os.get_blocking(descriptor) for descriptor in (0, writing)}
    try:
        return asyncio.run(_serve_stdio(writing))
    finally:
        for descriptor, blocking in was_blocking.items():
            os.set_blocking(descriptor, blocking)


def serve_socket(keeper: Channel) -> int:
    """Serve this user's clients until told to stop, or idle for `serverIdleMs`."""
    asyncio.run(_serve_socket(keeper))
    return 0


async def _serve_stdio(writing: int) -> int:
    statuses: list[int] = []
    async with _running(None) as (hub, _):

        def ended(status: int) -> None:
            statuses.append(status)
            hub.stopping.set()

        connection, _ = _connect(hub, 0, writing, ended)
        await hub.stopping.wait()
        # A client that leaves has ended its agents on purpose. A signal may mean a reboot.
        await hub.fleet.close(forget=bool(statuses))
        await connection.close(FLUSH_S)
    return statuses[0] if statuses else 0


async def _serve_socket(channel: Channel) -> None:
    keeper = KeeperLink(channel)
    # Listen again: the kernel gives clients the pid of the last process that called listen().
    keeper.listener.listen(socket.SOMAXCONN)
    client_tasks: set[asyncio.Task[None]] = set()
    closed, watcher = asyncio.Event(), SocketWatcher(keeper)
    async with _running(keeper) as (hub, config):
        # Check first, so that a server which nobody can reach takes its agents over paused.
        _check_socket(hub, watcher)
        if watcher.listener is not keeper.listener:
            keeper.listener.close()
        await takeover.begin(hub, keeper)
        background = [
            asyncio.create_task(_stay_reachable(hub, watcher, client_tasks, closed)),
            asyncio.create_task(_stop_when_idle(hub, client_tasks, config.server_idle_ms / 1000)),
        ]
        await hub.stopping.wait()
        for task in background:
            task.cancel()
        await asyncio.wait(background)
        watcher.listener.close()
        await hub.fleet.close(forget=False)
        closed.set()
        await asyncio.gather(*client_tasks)


@contextlib.asynccontextmanager
async def _running(keeper: KeeperLink | None) -> AsyncIterator[tuple[Hub, Config]]:
    start_logging()
    hub, config, metrics = Hub(keeper), Config(), None
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # The shared server outlives a logout.
        handler = (lambda: None) if keeper and each is signal.SIGHUP else hub.stopping.set
        asyncio.get_running_loop().add_signal_handler(each, handler)
    try:
        config = load_config()
        if config.metrics_port is not None:
            metrics = await serve_metrics(hub.services.metrics, config.metrics_port)
    except UnstuckError as error:
        # A broken file is reported again, to the client, at each spawn.
        log.warning("%s", error)
    # What is loaded by now lives for ever, so collections need not walk it and stall the loop.
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        yield hub, config
    finally:
        # After a fault in the shared server, its agents stay for the next one.
        if not hub.services.closing and (keeper is None or keeper.lost):
            await hub.fleet.close(forget=False)
        if metrics:
            metrics.close()
        # asyncio closes its wake-up socket before it drops its signal handlers, so a child that
        # ended in between would print a traceback.
        signal.set_wakeup_fd(-1)


def _connect(
    hub: Hub, reading: int, writing: int, ended: Callable[[int], None]
) -> tuple[ServedConnection, Client]:
    connection = ServedConnection(
        reading, writing, caught_up=lambda: hub.clients.catch_up(client), ended=ended
    )
    client: Client = Client(connection.writer)
    hub.clients.all.append(client)
    hub.services.inbox.sources.add(connection)
    connection.serve(
        AgentHandlers(hub, client).table()
        | ChangeHandlers(hub, client).table()
        | WorktreeHandlers(hub, client).table()
        | ServerHandlers(hub, client).table()
    )
    return connection, client


async def _stay_reachable(
    hub: Hub, watcher: SocketWatcher, client_tasks: set[asyncio.Task[None]], closed: asyncio.Event
) -> None:
    while True:
        with watcher.listener as listener:
            backlog = Backlog(listener)
            hub.services.inbox.sources.add(backlog)
            accepting = asyncio.create_task(_accept(hub, backlog, client_tasks, closed))
            try:
                await _until_replaced(hub, watcher)
            finally:
                hub.services.inbox.sources.remove(backlog)
                accepting.cancel()
                await asyncio.wait([accepting])


async def _until_replaced(hub: Hub, watcher: SocketWatcher) -> None:
    """The checks are all that a server at rest does, and a task's sleep would double their cost."""
    loop, listener, replaced = asyncio.get_running_loop(), watcher.listener, asyncio.Event()
    timer: asyncio.TimerHandle

    def check() -> None:
        nonlocal timer
        timer = loop.call_later(CHECK_S, check)
        _check_socket(hub, watcher)
        if watcher.listener is not listener:
            replaced.set()

    timer = loop.call_later(CHECK_S, check)
    try:
        await replaced.wait()
    finally:
        timer.cancel()


def _check_socket(hub: Hub, watcher: SocketWatcher) -> None:
    """A server that nobody can tell to stop must not go on approving."""
    try:
        watcher.check()
    except (OSError, UnstuckError) as error:
        if not hub.services.paused:
            log.warning("no client can reach this server, so automation is paused: %s", error)
            hub.fleet.set_paused(paused=True)
            hub.clients.broadcast("server/changed", hub.info())


async def _accept(
    hub: Hub, backlog: Backlog, client_tasks: set[asyncio.Task[None]], closed: asyncio.Event
) -> None:
    while True:
        try:
            peer = await backlog.accept()
        except OSError as error:
            log.warning("a client has to wait: %s", error)
            await asyncio.sleep(ACCEPT_RETRY_S)
            continue
        if peer_is_this_user(peer):
            task = asyncio.create_task(_serve_client(hub, peer, closed))
            client_tasks.add(task)
            task.add_done_callback(client_tasks.discard)
        else:
            peer.close()


async def _serve_client(hub: Hub, peer: socket.socket, closed: asyncio.Event) -> None:
    left = asyncio.Event()
    with peer:
        connection, client = _connect(hub, peer.fileno(), peer.fileno(), lambda _: left.set())
        endings = [asyncio.create_task(event.wait()) for event in (left, closed)]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        for ending in endings:
            ending.cancel()
        hub.clients.leave(client)
        hub.services.inbox.sources.remove(connection)
        await connection.close(FLUSH_S)


async def _stop_when_idle(hub: Hub, client_tasks: set[asyncio.Task[None]], seconds: float) -> None:
    idle_checks = 0
    while idle_checks <= IDLE_CHECKS:
        await asyncio.sleep(max(seconds / IDLE_CHECKS, 0.02))
        needed = client_tasks or any(agent.needs_server for agent in hub.fleet)
        idle_checks = 0 if needed or hub.services.alerts.needs_server else idle_checks + 1
    hub.stopping.set()
