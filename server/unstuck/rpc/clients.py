"""The connected clients: what each is sent, and whose size an agent's terminal has."""

from __future__ import annotations

import time
from collections.abc import Callable

from attrs import define, field

from unstuck.agents.agent import Agent
from unstuck.agents.starting.launch import Caller
from unstuck.core.hooks import HookEvent
from unstuck.parsing.convert import to_wire
from unstuck.process.writer import NonBlockingWriter
from unstuck.shapes import State
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot, Transition
from unstuck.store.records import dump_record
from unstuck.terminal import without_queries
from unstuck.wire.framing import encode
from unstuck.wire.landing import Progress
from unstuck.wire.messages import AgentParams
from unstuck.wire.notifications import HookHeard, Output, StateChanged

OUTPUT_BACKLOG_BYTES = 2 * 1024 * 1024
EVENT_BACKLOG_BYTES = 6 * 1024 * 1024
HOOK_TEXT_BYTES = 2 * 1024 * 1024
KEEP_SIZE_S = 60
"""For this long after a client has typed, another client's resize waits until it types."""


def notification(method: str, params: object) -> bytes:
    return encode({"jsonrpc": "2.0", "method": method, "params": to_wire(params)})


@define(eq=False)
class Client:
    writer: NonBlockingWriter
    caller: Caller = field(factory=Caller)
    device: str | None = None
    followed: str | None = None
    """The only agent that it wants to hear of."""
    attached: set[str] = field(factory=set)
    sizes: dict[str, tuple[int, int]] = field(factory=dict)
    missed_output: set[str] = field(factory=set)
    missed_events: set[str] = field(factory=set)

    def notify(self, method: str, params: object) -> None:
        self.writer.write(notification(method, params))

    def progress(self, text: str) -> None:
        if self.writer.backlog <= OUTPUT_BACKLOG_BYTES:
            self.notify("worktree/progress", Progress(text))


class Clients:
    """A client that falls behind is skipped, and brought up to date when it reads again."""

    def __init__(self, find: Callable[[str], Agent | None]) -> None:
        self.all: list[Client] = []
        self._find = find
        self._last_typed: dict[str, tuple[Client, float]] = {}

    def state_changed(self, snapshot: Snapshot, transition: Transition | None) -> None:
        if snapshot.activity.state is State.EXITED and transition:
            # An agent's last screen comes before the notification of its exit.
            for client in self.all:
                if snapshot.agent_id in client.missed_output:
                    self._repaint(client, snapshot.agent_id)
        change = StateChanged(snapshot.agent_id, snapshot, transition)
        self.broadcast("agent/stateChanged", change, snapshot.agent_id)

    def acted(self, action: Action) -> None:
        self.broadcast("agent/action", action, action.agent_id)

    def removed(self, agent_id: str) -> None:
        self._last_typed.pop(agent_id, None)
        for client in self.all:
            self.detach(client, agent_id)
        self.broadcast("agent/removed", AgentParams(agent_id), agent_id)

    def wrote(self, agent_id: str, text: str) -> None:
        for client in self.all:
            if agent_id not in client.attached or agent_id in client.missed_output:
                continue
            if client.writer.backlog > OUTPUT_BACKLOG_BYTES:
                client.missed_output.add(agent_id)
            elif data := without_queries(text):
                client.notify("agent/output", Output(agent_id, data, reset=False))

    def is_watched(self, agent_id: str) -> bool:
        return any(agent_id in client.attached for client in self.all)

    def hook_heard(self, agent_id: str, event: HookEvent) -> None:
        attached = (each for each in self.all if agent_id in each.attached)
        readers = [each for each in attached if each.writer.backlog <= OUTPUT_BACKLOG_BYTES]
        if readers and len(text := dump_record(event).decode().rstrip()) <= HOOK_TEXT_BYTES:
            for client in readers:
                client.notify("agent/hook", HookHeard(agent_id, text))

    def repaint(self, agent_id: str) -> None:
        for client in self.all:
            if agent_id in client.attached and client.writer.backlog > OUTPUT_BACKLOG_BYTES:
                client.missed_output.add(agent_id)
            elif agent_id in client.attached:
                self._repaint(client, agent_id)

    def broadcast(self, method: str, params: object, agent_id: str | None = None) -> None:
        frame = b""
        for client in self.all:
            if agent_id and client.followed not in (None, agent_id):
                continue
            if agent_id is None or client.writer.backlog <= EVENT_BACKLOG_BYTES:
                frame = frame or notification(method, params)
                client.writer.write(frame)
            else:
                client.missed_events.add(agent_id)

    def catch_up(self, client: Client) -> None:
        for agent_id in list(client.missed_output):
            self._repaint(client, agent_id)
        while client.missed_events:
            agent_id = client.missed_events.pop()
            if agent := self._find(agent_id):
                change = StateChanged(agent_id, agent.snapshot(), None)
                client.notify("agent/stateChanged", change)
            else:
                client.notify("agent/removed", AgentParams(agent_id))

    def detach(self, client: Client, agent_id: str) -> None:
        client.attached.discard(agent_id)
        client.missed_output.discard(agent_id)
        client.sizes.pop(agent_id, None)
        if self._last_typed.get(agent_id, (None,))[0] is client:
            del self._last_typed[agent_id]
            newest = next((each for each in reversed(self.all) if agent_id in each.sizes), None)
            if newest and (agent := self._find(agent_id)):
                _resize(agent, newest)

    def leave(self, client: Client) -> None:
        self.all.remove(client)
        for agent_id in [*client.attached, *client.sizes]:
            self.detach(client, agent_id)

    def note_size(self, client: Client, agent: Agent, cols: int, rows: int) -> None:
        client.sizes[agent.id] = (cols, rows)
        last_client, typed_at = self._last_typed.get(agent.id, (client, 0))
        if last_client is client or time.monotonic() > typed_at + KEEP_SIZE_S:
            _resize(agent, client)

    def note_typing(self, client: Client, agent: Agent) -> None:
        if agent.id in client.sizes:
            self._last_typed[agent.id] = (client, time.monotonic())
            _resize(agent, client)

    def _repaint(self, client: Client, agent_id: str) -> None:
        client.missed_output.discard(agent_id)
        if agent := self._find(agent_id):
            whole = Output(agent_id, agent.screen_text(), reset=True)
            client.notify("agent/output", whole)


def _resize(agent: Agent, client: Client) -> None:
    with agent.driver as session:
        session.resize(*client.sizes[agent.id])
