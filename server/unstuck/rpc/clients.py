"""The connected clients: what each is sent, and whose size an agent's terminal has."""

from __future__ import annotations

import time
from collections.abc import Callable

from attrs import define, field

from unstuck.agents.agent import Agent
from unstuck.agents.launch import Caller
from unstuck.parsing.convert import to_wire
from unstuck.process.writer import NonBlockingWriter
from unstuck.shapes import Action, Snapshot, State, Transition
from unstuck.terminal import without_queries
from unstuck.wire.framing import encode
from unstuck.wire.messages import AgentParams, Output, StateChanged

OUTPUT_BACKLOG_BYTES = 2 * 1024 * 1024
NEWS_BACKLOG_BYTES = 6 * 1024 * 1024
SIZE_CLAIM_S = 60
"""For this long after a client has typed, another's resize waits until that one types."""


@define(eq=False)
class Client:
    writer: NonBlockingWriter
    caller: Caller = field(factory=Caller)
    attached: set[str] = field(factory=set)
    sizes: dict[str, tuple[int, int]] = field(factory=dict)
    missed_output: set[str] = field(factory=set)
    missed_news: set[str] = field(factory=set)


class Clients:
    """One that falls behind is skipped, and brought up to date when it reads again."""

    def __init__(self, find: Callable[[str], Agent | None]) -> None:
        self.all: list[Client] = []
        self._find = find
        self._typists: dict[str, tuple[Client, float]] = {}

    def state_changed(self, snapshot: Snapshot, transition: Transition | None) -> None:
        if snapshot.activity.state is State.EXITED and transition:
            # Its last screen comes before the news of its end.
            for client in self.all:
                if snapshot.agent_id in client.missed_output:
                    self._repaint(client, snapshot.agent_id)
        news = StateChanged(snapshot.agent_id, snapshot, transition)
        self.broadcast("agent/stateChanged", news, snapshot.agent_id)

    def acted(self, action: Action) -> None:
        self.broadcast("agent/action", action, action.agent_id)

    def removed(self, agent_id: str) -> None:
        self._typists.pop(agent_id, None)
        for client in self.all:
            self.detach(client, agent_id)
        self.broadcast("agent/removed", AgentParams(agent_id), agent_id)

    def wrote(self, agent_id: str, text: str) -> None:
        frame = None
        for client in self.all:
            if agent_id not in client.attached or agent_id in client.missed_output:
                continue
            if client.writer.backlog > OUTPUT_BACKLOG_BYTES:
                client.missed_output.add(agent_id)
                continue
            if frame is None:
                data = without_queries(text)
                frame = _frame("agent/output", Output(agent_id, data, reset=False)) if data else b""
            client.writer.write(frame)

    def repaint(self, agent_id: str) -> None:
        for client in self.all:
            if agent_id in client.attached and client.writer.backlog > OUTPUT_BACKLOG_BYTES:
                client.missed_output.add(agent_id)
            elif agent_id in client.attached:
                self._repaint(client, agent_id)

    def broadcast(self, method: str, params: object, agent_id: str | None = None) -> None:
        frame = _frame(method, params) if self.all else b""
        for client in self.all:
            if agent_id is None or client.writer.backlog <= NEWS_BACKLOG_BYTES:
                client.writer.write(frame)
            else:
                client.missed_news.add(agent_id)

    def catch_up(self, client: Client) -> None:
        for agent_id in list(client.missed_output):
            self._repaint(client, agent_id)
        while client.missed_news:
            agent_id = client.missed_news.pop()
            if agent := self._find(agent_id):
                news = StateChanged(agent_id, agent.snapshot(), None)
                client.writer.write(_frame("agent/stateChanged", news))
            else:
                client.writer.write(_frame("agent/removed", AgentParams(agent_id)))

    def detach(self, client: Client, agent_id: str) -> None:
        client.attached.discard(agent_id)
        client.missed_output.discard(agent_id)
        client.sizes.pop(agent_id, None)
        if self._typists.get(agent_id, (None,))[0] is client:
            del self._typists[agent_id]
            heir = next((each for each in reversed(self.all) if agent_id in each.sizes), None)
            if heir and (agent := self._find(agent_id)):
                _resize(agent, heir)

    def leave(self, client: Client) -> None:
        self.all.remove(client)
        for agent_id in [*client.attached, *client.sizes]:
            self.detach(client, agent_id)

    def note_size(self, client: Client, agent: Agent, cols: int, rows: int) -> None:
        client.sizes[agent.id] = (cols, rows)
        typist, typed_at = self._typists.get(agent.id, (client, 0))
        if typist is client or time.monotonic() > typed_at + SIZE_CLAIM_S:
            _resize(agent, client)

    def note_typing(self, client: Client, agent: Agent) -> None:
        if agent.id in client.sizes:
            self._typists[agent.id] = (client, time.monotonic())
            _resize(agent, client)

    def _repaint(self, client: Client, agent_id: str) -> None:
        client.missed_output.discard(agent_id)
        if agent := self._find(agent_id):
            whole = Output(agent_id, agent.screen_text(), reset=True)
            client.writer.write(_frame("agent/output", whole))


def _resize(agent: Agent, client: Client) -> None:
    with agent.driver as session:
        session.resize(*client.sizes[agent.id])


def _frame(method: str, params: object) -> bytes:
    return encode({"jsonrpc": "2.0", "method": method, "params": to_wire(params)})
