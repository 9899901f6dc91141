"""Decides when one agent raises an alert, and of which kind."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable

from unstuck.agents.stored.records import attention_reason
from unstuck.agents.stored.state import SavedAlert
from unstuck.core.findings import calls_a_person, named_in, sentence
from unstuck.settings import AlertKind, Settings
from unstuck.shapes import Attention, HealthStatus, Mode, Phase, Step
from unstuck.shapes.snapshot import Snapshot
from unstuck.shapes.turns import Finding

REPEATED_ERROR_S = 60
BLOCKED_S = 3.0
"""Between two steps of automation, an agent can look blocked for a moment."""

_Need = tuple[Attention | None, str | None]


class Alerting:
    def __init__(self, send: Callable[[Snapshot, str, Settings], None]) -> None:
        self._send = send
        self._last_need: _Need = (None, None)
        self._told = False
        """An alert has gone out for the present need."""
        self._told_findings: frozenset[str] = frozenset()
        self._error_alerted_at = -math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._latest: tuple[Snapshot, Settings] | None = None

    def notice(self, snapshot: Snapshot, settings: Settings) -> None:
        attention, prompt = _attention_apart_from_findings(snapshot), snapshot.prompt
        need = (attention, prompt.id if prompt and attention else None)
        changed, self._last_need = need != self._last_need, need
        self._latest, chosen = (snapshot, settings), settings.alert_on
        if changed:
            self._told = False
            self.cancel()
        if self._tell_findings(snapshot, settings):
            self._told |= attention is not None
        elif changed and attention and attention.value in chosen and not self._repeats(snapshot):
            self._tell()
        if self._told:
            return
        if AlertKind.FINISHED in chosen and attention is Attention.DONE and _is_last(snapshot):
            self._tell()
        elif AlertKind.BLOCKED in chosen and _is_blocked(snapshot, attention):
            self._timer = self._timer or asyncio.get_running_loop().call_later(
                BLOCKED_S, self._tell
            )
        else:
            self.cancel()

    def escalate(self, snapshot: Snapshot, reason: str, settings: Settings) -> None:
        if AlertKind.ESCALATION in settings.alert_on:
            self._send(snapshot, reason, settings)

    def save(self) -> SavedAlert:
        return SavedAlert(self._last_need, self._told, self._told_findings)

    def restore(self, saved: SavedAlert) -> None:
        self._last_need, self._told, self._told_findings = saved.need, saved.told, saved.findings

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _tell(self) -> None:
        assert self._latest
        snapshot, settings = self._latest
        self._told = True
        self.cancel()
        self._send(snapshot, attention_reason(snapshot) or snapshot.attention or "", settings)

    def _tell_findings(self, snapshot: Snapshot, settings: Settings) -> bool:
        """Each is told once and at once, since the queue may go on to the next task."""
        chosen = settings.alert_on
        due = {
            _key(each): each
            for each in snapshot.findings
            if calls_a_person(each)
            and (AlertKind.STALLED in chosen or (AlertKind.BLOCKED in chosen and not each.planned))
        }
        news = [each for key, each in due.items() if key not in self._told_findings]
        self._told_findings = frozenset(due)
        if news:
            self._send(snapshot, ". ".join(map(sentence, news)), settings)
        return bool(news)

    def _repeats(self, snapshot: Snapshot) -> bool:
        """A CLI that retries goes in and out of error."""
        if snapshot.attention is not Attention.ERROR or snapshot.exit_code is not None:
            return False
        if time.monotonic() < self._error_alerted_at + REPEATED_ERROR_S:
            return True
        self._error_alerted_at = time.monotonic()
        return False


def _key(finding: Finding) -> str:
    return f"{finding.task} {finding.kind}"


def _attention_apart_from_findings(snapshot: Snapshot) -> Attention | None:
    named = named_in(snapshot.health.reason, snapshot.findings)
    if snapshot.attention is Attention.STALLED and named:
        return None if snapshot.answer is None else Attention.DONE
    return snapshot.attention


def _is_last(snapshot: Snapshot) -> bool:
    reminder_comes = snapshot.recommendation is not None and _recovers(snapshot)
    return not (snapshot.queue or reminder_comes)


def _is_blocked(snapshot: Snapshot, attention: Attention | None) -> bool:
    """Nothing that Unstuck or the CLI has planned will get it going."""
    if attention in (None, Attention.DONE) or _will_be_denied(snapshot):
        return False
    if snapshot.health.status is HealthStatus.SELF_HEALING:
        return False
    advice = snapshot.recommendation
    if advice is None:
        return True
    return not (advice.action is Step.NONE or (_recovers(snapshot) and advice.due_at is not None))


def _will_be_denied(snapshot: Snapshot) -> bool:
    return snapshot.approval.phase is Phase.HELD and snapshot.approval.deadline is not None


def _recovers(snapshot: Snapshot) -> bool:
    return snapshot.approval.mode is Mode.UNATTENDED and not snapshot.approval.paused
