"""What every attached client does: follow one agent's output and state, and record them."""

from __future__ import annotations

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from unstuck.cli.attached.recording import CastWriter
from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection, ServerGone
from unstuck.cli.client.lookup import has_exited, id_of
from unstuck.cli.printing import warn
from unstuck.errors import Code

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, Reply, Snapshot


class Follower(ABC):
    def __init__(
        self, connection: Connection, agent: Snapshot, recording: CastWriter | None
    ) -> None:
        self.agent = agent
        self._connection = connection
        self._recording = recording
        self._removed = False
        connection.listener = self._on_message
        if recording:
            recording.begin(agent)
        with contextlib.suppress(ServerGone):
            self._hear_of_no_other_agent()

    @property
    def ended(self) -> bool:
        """An agent that `unattended` is about to restart has not ended."""
        approval, recommendation = self.agent["approval"], self.agent["recommendation"]
        restart_due = recommendation and recommendation["action"] == "restart"
        will_restart = restart_due and approval["mode"] == "unattended" and not approval["paused"]
        return self._removed or (has_exited(self.agent) and not will_restart)

    @abstractmethod
    def show(self, data: str, *, reset: bool) -> None: ...

    @abstractmethod
    def show_error(self, message: str) -> None: ...

    def _hear_of_no_other_agent(self) -> None:
        self._connection.notify("agent/follow", id_of(self.agent))

    def _rejoin(self, catch_up: Callable[[], None]) -> None:
        def go_on() -> None:
            self._hear_of_no_other_agent()
            catch_up()

        shared.rejoin(self._connection)
        shared.across_servers(self._connection, go_on)

    def _record_keys(self, keys: str) -> None:
        if self._recording and keys:
            self._recording.keys(keys, self.agent)

    def _on_message(self, message: Notification | Reply) -> None:
        if "method" in message:
            if message["params"].get("agentId") == self.agent["agentId"]:
                self._follow(message)
        elif "error" in message and message["error"]["code"] != Code.AGENT_EXITED:
            self.show_error(message["error"]["message"])

    def _follow(self, message: Notification) -> None:
        if message["method"] == "agent/output":
            self.show(message["params"]["data"], reset=message["params"]["reset"])
            if self._recording:
                self._recording.output(message["params"]["data"])
        elif message["method"] == "agent/stateChanged":
            self._update(message["params"]["snapshot"])
        elif message["method"] == "agent/action":
            self._record_keys(message["params"]["keys"])
            if self._recording:
                self._recording.answer(message["params"])
        elif message["method"] == "agent/hook" and self._recording:
            self._recording.hook(message["params"]["event"])
        elif message["method"] == "agent/removed":
            self._removed = True

    def _update(self, agent: Snapshot) -> None:
        if self._recording and size_of(agent) != size_of(self.agent):
            self._recording.resize(*size_of(agent))
        self.agent = agent


def size_of(agent: Snapshot) -> tuple[int, int]:
    return agent["cols"], agent["rows"]


def exit_code_after(follower: Follower) -> int:
    agent = follower.agent
    if follower.ended:
        return 1 if agent["exitCode"] is None else agent["exitCode"]
    warn_still_running(agent)
    return 0


def warn_still_running(agent: Snapshot) -> None:
    warn(f"{agent['name']} keeps running. Come back with: unstuck attach {agent['agentId']}")
