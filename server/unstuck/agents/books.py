"""Keeps one agent's entries in the timeline and the roster up to date."""

from __future__ import annotations

import logging
from collections.abc import Callable

from unstuck.agents.launch import Launch, epoch_now
from unstuck.agents.services import Services
from unstuck.convert import Json
from unstuck.errors import FileError
from unstuck.shapes import Attention, Snapshot, State
from unstuck.store.roster import Enrolment, without_secrets
from unstuck.store.timeline import Moment

log = logging.getLogger(__name__)


def attention_reason(snapshot: Snapshot) -> str | None:
    if prompt := snapshot.prompt:
        # After `Password:`, masking would take the reason for the secret.
        asked = prompt.subject or prompt.text.rstrip(": ")
        return f"{asked} ({prompt.hold})" if prompt.hold else asked
    return snapshot.answer if snapshot.attention is Attention.DONE else snapshot.health.reason


class Books:
    """A file that can't be written is logged once, and stops no agent."""

    def __init__(self, run: str, launch: Launch, services: Services) -> None:
        self.config: Json = dict(launch.request.config or {})
        self._run, self._launch, self._services = run, launch, services
        self._moment: tuple[State, bool, str | None] | None = None
        self._enrolment: Enrolment | None = None
        self._complained = False

    def add_config(self, changes: Json) -> None:
        """As in `Settings.overlaid`, patterns add up."""
        for name, value in changes.items():
            patterns = name in ("allow", "hold")
            self.config[name] = [*self.config.get(name, ()), *value] if patterns else value

    def note(self, snapshot: Snapshot) -> None:
        state = snapshot.activity.state
        blocked = snapshot.attention not in (None, Attention.DONE) and state is not State.EXITED
        held = snapshot.prompt.id if blocked and snapshot.prompt and snapshot.prompt.hold else None
        if (state, blocked, held) == self._moment:
            return
        self._moment = (state, blocked, held)
        reason = attention_reason(snapshot) if blocked or state is State.EXITED else None
        moment = Moment(
            run=self._run,
            agent_id=snapshot.agent_id,
            name=snapshot.name,
            cwd=snapshot.cwd,
            timestamp=epoch_now(),
            state=state,
            blocked=blocked,
            reason=reason and reason[:500],
            held=held,
        )
        self._try(lambda: self._services.timeline.append(moment))

    def enrol(self, snapshot: Snapshot, conversation: str | None, *, mid_turn: bool) -> None:
        request = self._launch.request
        enrolment = Enrolment(
            name=snapshot.name,
            command=request.command,
            cwd=snapshot.cwd,
            env=without_secrets(request.env or {}),
            cli_type=snapshot.cli_type,
            mode=snapshot.approval.mode,
            until=snapshot.approval.until,
            config=dict(self.config),
            origin=snapshot.origin,
            cols=self._launch.cols,
            rows=self._launch.rows,
            conversation=conversation,
            mid_turn=mid_turn,
            paused=snapshot.approval.paused,
            server=self._services.identity,
        )
        if enrolment != self._enrolment:
            self._enrolment = enrolment
            self._try(lambda: self._services.roster.put(self._run, enrolment))

    def strike_off(self) -> None:
        self._enrolment = None
        self._try(lambda: self._services.roster.remove(self._run))

    def _try(self, write: Callable[[], None]) -> None:
        try:
            write()
        except FileError as error:
            if not self._complained:
                log.warning("%s", error)
            self._complained = True
