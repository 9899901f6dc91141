"""A browser's requests to the shared server. Each blocks, so each runs in a thread."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection, ServerGone
from unstuck.cli.web.permissions import Tap, request_for
from unstuck.errors import Code, UnstuckError
from unstuck.store.devices import Device

_ACTIONS_SHOWN = 10


@frozen
class Pausing:
    paused: bool


@frozen
class Viewing:
    """Which agent to read more of than its card shows."""

    generation: int
    agent_id: str


def tap(device: Device, asked: Tap) -> Any:
    with _connected(device, asked.generation) as connection:
        agent = connection.call("agent/snapshot", {"agentId": asked.agent_id})
        method, params = request_for(asked, agent)
        result = connection.call_any(method, params)
    # A snapshot in a reply could overtake a newer one among the events.
    return result if method == "agent/diff" else None


def pause(device: Device, asked: Pausing) -> None:
    with _connected(device) as connection:
        connection.call("server/pause", {"paused": asked.paused})


def view(device: Device, asked: Viewing) -> Any:
    agent_id = asked.agent_id
    with _connected(device, asked.generation) as connection:
        call = connection.call
        agent = call("agent/snapshot", {"agentId": agent_id, "screen": True})
        return {
            "screen": agent["screen"],
            "transitions": agent["transitions"],
            "turns": call("agent/turns", {"agentId": agent_id, "limit": 1})["turns"],
            "tasks": call("agent/queue", {"agentId": agent_id})["tasks"],
            **call("agent/history", {"agentId": agent_id, "limit": _ACTIONS_SHOWN}),
        }


@contextmanager
def _connected(device: Device, generation: int | None = None) -> Iterator[Connection]:
    """A connection for one request, so that the audit log names the right device."""
    connection = shared.join(quietly=True, device=device.label)
    if connection is None:
        raise ServerGone
    with connection:
        if generation not in (None, connection.keeper_pid):
            raise UnstuckError(Code.UNKNOWN_AGENT, "That agent has gone. Nothing was done")
        yield connection
