"""What every attached client does: follow one agent's output and state, and record them."""

from __future__ import annotations

from abc import ABC, abstractmethod

from unstuck.cli.attached.recording import Recording
from unstuck.cli.client.connection import Connection, Json
from unstuck.cli.client.lookup import has_exited
from unstuck.errors import Code


class Follower(ABC):
    def __init__(self, connection: Connection, agent: Json, recording: Recording | None) -> None:
        self.agent = agent
        self._connection = connection
        self._recording = recording
        self._removed = False
        connection.listener = self._hear
        if recording:
            recording.begin(agent)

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
    def complain(self, message: str) -> None: ...

    def _record_keys(self, keys: str) -> None:
        if self._recording and keys:
            self._recording.keys(keys, self.agent)

    def _hear(self, message: Json) -> None:
        if "error" in message and message["error"]["code"] != Code.AGENT_EXITED:
            self.complain(message["error"]["message"])
        params = message.get("params") or {}
        if params.get("agentId") != self.agent["agentId"]:
            return
        match message["method"]:
            case "agent/output":
                self.show(params["data"], reset=params["reset"])
                if self._recording:
                    self._recording.output(params["data"])
            case "agent/stateChanged":
                self._update(params["snapshot"])
            case "agent/action":
                self._record_keys(params["keys"])
            case "agent/removed":
                self._removed = True

    def _update(self, agent: Json) -> None:
        if self._recording and size_of(agent) != size_of(self.agent):
            self._recording.resize(*size_of(agent))
        self.agent = agent


def size_of(agent: Json) -> tuple[int, int]:
    return agent["cols"], agent["rows"]
