"""Waits on the server for an agent, also through a reload."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Snapshot, WaitParams

_GRACE_SECONDS = 10


def wait_for(connection: Connection, params: WaitParams, timeout_ms: int | None) -> Snapshot:
    began = time.monotonic()

    def wait() -> Snapshot:
        spent_ms = int(time.monotonic() - began) * 1000
        left_ms = None if timeout_ms is None else max(0, timeout_ms - spent_ms)
        reply_seconds = None if left_ms is None else left_ms / 1000 + _GRACE_SECONDS
        return connection.call("agent/wait", {**params, "timeoutMs": left_ms}, reply_seconds)

    return shared.across_servers(connection, wait)
