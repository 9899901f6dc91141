"""Waits for an agent to end its turn."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from unstuck.cli.client.connection import Connection
from unstuck.cli.drawing.wording import summary
from unstuck.cli.printing import warn
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Turn

POLL_SECONDS = 0.2
NO_TURN_SECONDS = 5
"""A plain program may answer too quickly for a turn to be seen."""


def last_turn(connection: Connection, agent_id: str) -> Turn | None:
    turns = connection.call("agent/turns", {"agentId": agent_id, "limit": 1})["turns"]
    return turns[0] if turns else None


def await_turn(
    connection: Connection, agent_id: str, before: Turn | None, timeout_ms: int | None
) -> Turn:
    """The last turn, once no more is due. `before` was the last before the message was sent."""
    started, told = time.monotonic(), None
    while True:
        latest = connection.call("agent/turns", {"agentId": agent_id, "limit": 1})
        turn, waited = next(iter(latest["turns"]), None), time.monotonic() - started
        goes_on = latest["followingUp"] or (turn and turn["outcome"] == "running")
        if turn and turn != before and not goes_on:
            return turn
        agent = connection.call("agent/snapshot", {"agentId": agent_id})
        at_rest = (
            agent["activity"]["state"] in ("waiting", "idle", "exited") and not agent["prompt"]
        )
        if at_rest and waited > NO_TURN_SECONDS and not goes_on:
            raise UnstuckError(
                Code.TIMED_OUT, f"{agent['name']} took the message, but began no turn"
            )
        if timeout_ms is not None and waited * 1000 > timeout_ms:
            raise UnstuckError(Code.TIMED_OUT, f"Timed out; {summary(agent)}")
        need = (agent["attention"], agent["prompt"] and agent["prompt"]["id"])
        if agent["attention"] in ("prompt", "stalled") and need != told:
            warn(f"still waiting: {summary(agent)}")
        told = need
        time.sleep(POLL_SECONDS)
