"""Drives a session on a clock of its own, with a host that has no process behind it."""

from __future__ import annotations

import os
from typing import Any

from attrs import frozen

from unstuck.core.advice import AdviceRequest
from unstuck.core.clock import Clock
from unstuck.core.context import Context, Identity
from unstuck.core.handover import Contender
from unstuck.core.host import LineSettings, Memory, Pty, Waiting
from unstuck.detect.sampler import SAMPLE_MS
from unstuck.errors import Code, UnstuckError
from unstuck.profiles.schema import Profile
from unstuck.project.worktree import find_worktree, place_of
from unstuck.replay.asciicast import Event, Recording, hook_event_of, size_of
from unstuck.session.parts import SharedState
from unstuck.session.session import Session
from unstuck.settings import Settings
from unstuck.shapes import Mode, PromptKind
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot, Transition
from unstuck.shapes.turns import Turn
from unstuck.wire.notifications import StateChanged


@frozen
class Notification:
    t: float
    """Seconds from the start."""
    method: str
    params: Any


class NoPty:
    """Keys go nowhere, and nothing is known of the process, so no blind key is ever chosen."""

    def write(self, keys: str) -> None:
        pass

    def reply(self, text: str) -> None:
        pass

    def drain(self) -> None:
        pass

    def set_size(self, cols: int, rows: int) -> bool:
        return False

    def line_settings(self) -> LineSettings | None:
        return None

    def waiting(self) -> Waiting:
        return Waiting.UNKNOWN

    def reads_alone(self) -> bool:
        return False

    def has_unread_input(self) -> bool:
        return False

    def at_shell(self) -> bool:
        return False

    def work_seconds(self) -> float | None:
        return None


class TemporaryMemory:
    """Learned answers for one replay, which must neither depend on the stored ones nor add any."""

    def __init__(self) -> None:
        self.prompts: dict[tuple[str, str], str] = {}
        self._allowed: set[tuple[str, str, str]] = set()

    def keys_for(self, program: str, question: str) -> str | None:
        return self.prompts.get((program, question))

    def learn(self, program: str, question: str, keys: str) -> None:
        self.prompts[program, question] = keys

    def is_allowed(self, project: str, text: str, kind: str = "command") -> bool:
        return (project, text, kind) in self._allowed

    def allow(self, project: str, text: str, kind: str = "command") -> None:
        self._allowed.add((project, text, kind))


class Player:
    def __init__(
        self,
        recording: Recording,
        profile: Profile,
        *,
        cwd: str,
        mode: Mode = Mode.MANUAL,
        settings: Settings | None = None,
    ) -> None:
        self.notifications: list[Notification] = []
        self.pty: Pty = NoPty()
        self.memory: Memory = TemporaryMemory()
        self.ms = 0
        self._epoch = int(recording.started * 1000)
        worktree, command = find_worktree(cwd, os.environ), recording.command or (profile.name,)
        context = Context(
            identity=Identity("a1", "replay", profile.name, 0, command, cwd, worktree.describe()),
            profile=profile,
            place=place_of(cwd, worktree, os.environ),
            settings=settings or Settings(),
            clock=Clock(0, self._epoch),
            host=self,
            chosen_mode=mode,
        )
        self.session = Session(context, recording.cols, recording.rows, SharedState())
        self.session.advance()

    def run_until(self, ms: int) -> None:
        clock = self.session.clock
        while (deadline := clock.deadline) is not None and deadline <= ms:
            self._set_clock(max(deadline, self.ms))
            self.session.advance()
        self._set_clock(max(ms, self.ms))

    def apply(self, event: Event) -> None:
        self.run_until(round(event.at * 1000))
        session = self.session
        if session.has_exited:
            return
        if event.code == "o":
            session.output(event.data)
        elif event.code == "i":
            session.typed(event.data)
        elif event.code == "r":
            session.resize(*size_of(event.data))
        elif event.code == "h":
            session.heard(hook_event_of(event.data), lambda _: None)
        elif event.code == "a" and (prompt := session.snapshot().prompt) and prompt.off_screen:
            session.approve(
                prompt.id, "allow" if event.data == "approve" else "deny", lambda _: None
            )
        elif event.code == "x":
            session.exited(int(event.data))

    def _set_clock(self, ms: int) -> None:
        self.ms = ms
        self.session.clock.set(ms, self._epoch + ms)

    # The rest is what `Host` asks for.

    def announce(self, action: Action) -> None:
        self.notifications.append(Notification(self.ms / 1000, "agent/action", action))

    def publish(self, snapshot: Snapshot, transition: Transition | None) -> None:
        params = StateChanged(snapshot.agent_id, snapshot, transition)
        self.notifications.append(Notification(self.ms / 1000, "agent/stateChanged", params))

    def publish_velocity(self, snapshot: Snapshot) -> None:
        self.publish(snapshot, None)

    def fault(self, error: Exception) -> None:
        raise error

    def consult(self, question: AdviceRequest) -> bool:
        return False

    def record(self, action: Action, answer: str | None) -> None:
        pass

    def repaint_clients(self) -> None:
        pass

    def turn_changed(self, turn: Turn) -> None:
        pass

    def prompt_began(self, lag_ms: float) -> None:
        pass

    def prompt_ended(self, kind: PromptKind, outcome: str) -> None:
        pass

    def guard_calls_changed(self, *, on: bool) -> None:
        pass

    def conversation_heard(self, conversation: str) -> None:
        pass

    def alert(self, reason: str) -> None:
        pass

    def restart(self) -> None:
        pass

    def find_cli(self, wanted: str | tuple[str, ...]) -> Contender:
        raise UnstuckError(Code.COULD_NOT_START, "A replay starts nothing")


def play(
    recording: Recording,
    profile: Profile,
    *,
    cwd: str,
    mode: Mode = Mode.MANUAL,
    settings: Settings | None = None,
    until: float | None = None,
) -> Player:
    """Replay up to `until` seconds, else the header's duration, else just past the last event."""
    player = Player(recording, profile, cwd=cwd, mode=mode, settings=settings)
    end = recording.duration if until is None else until
    for event in recording.events:
        if end is not None and event.at > end:
            break
        player.apply(event)
    player.run_until(player.ms + SAMPLE_MS if end is None else round(end * 1000))
    return player
