"""Tells a person who is away from the editor that an agent needs them."""

from __future__ import annotations

import asyncio
import json
import logging
import time
from collections.abc import Mapping, Sequence

from unstuck.core.findings import named_in
from unstuck.parsing.convert import Json
from unstuck.process.desktop import notification_command
from unstuck.process.run_command import CommandError, run_command
from unstuck.settings import Settings
from unstuck.shapes import Attention, CheckStatus, Mode, Snapshot, State
from unstuck.text.masking import plain_line

FORMAT_VERSION = 1
TIMEOUT_MS = 30_000
RUNNING_AT_ONCE = 8

_HEADLINES = {
    Attention.PROMPT: "needs an answer",
    Attention.ERROR: "has an error",
    Attention.STALLED: "has stalled",
    Attention.DONE: "is done",
    None: "needs you",
}

log = logging.getLogger(__name__)


class Alerts:
    """A server's alerts. Each kind has its own queue, so a hung command delays no desktop alert."""

    def __init__(self) -> None:
        self._desktop, self._command = _Queue(), _Queue()

    async def send(
        self, snapshot: Snapshot, reason: str, settings: Settings, env: Mapping[str, str]
    ) -> None:
        """Raise the alerts that are switched on. One that fails is logged and stops no other."""
        agent_id, alert = snapshot.agent_id, _alert(snapshot, reason)
        deliveries = []
        if settings.desktop_alerts:
            command = notification_command(alert["title"], alert["reason"])
            deliveries.append(self._desktop.deliver(agent_id, command, "", env))
        if settings.alert_command:
            line = json.dumps(alert) + "\n"
            deliveries.append(self._command.deliver(agent_id, settings.alert_command, line, env))
        await asyncio.gather(*deliveries)


class _Queue:
    """Runs a few programs at once. Of one agent's alerts that wait, only the latest is kept."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(RUNNING_AT_ONCE)
        self._waiting: dict[str, tuple[Sequence[str], str, Mapping[str, str]]] = {}

    async def deliver(
        self, agent_id: str, command: Sequence[str], text: str, env: Mapping[str, str]
    ) -> None:
        is_queued = agent_id in self._waiting
        self._waiting[agent_id] = (command, text, env)
        if not is_queued:
            async with self._slots:
                await _deliver(*self._waiting.pop(agent_id))


def _alert(snapshot: Snapshot, reason: str) -> Json:
    """Chosen fields, not the whole snapshot: this may go to somebody's push service."""
    prompt, advice, check = snapshot.prompt, snapshot.recommendation, snapshot.check
    title = _HEADLINES[None if named_in(reason, snapshot.findings) else snapshot.attention]
    if snapshot.attention is Attention.DONE and check and check.status is CheckStatus.PASSED:
        title += ", and passed its check"
    return {
        "version": FORMAT_VERSION,
        "timestamp": round(time.time() * 1000),
        "title": f"Unstuck: {_shown(snapshot.name, 60)} {title}",
        "reason": _shown(reason) or "",
        "agentId": snapshot.agent_id,
        "name": _shown(snapshot.name),
        "cliType": snapshot.cli_type,
        "cwd": snapshot.cwd,
        "branch": _shown(snapshot.project.branch),
        "state": snapshot.activity.state,
        "attention": snapshot.attention,
        "mode": snapshot.approval.mode,
        "error": _shown(snapshot.activity.error),
        "exitCode": snapshot.exit_code,
        "answer": _shown(snapshot.answer),
        "check": check and {"status": check.status, "text": _shown(check.text)},
        "prompt": prompt
        and {
            "id": prompt.id,
            "kind": prompt.kind,
            "subject": _shown(prompt.subject),
            "summary": _shown(prompt.summary),
            "hold": _shown(prompt.hold),
        },
        "recommendation": advice
        and {"action": advice.action, "reason": _shown(advice.reason), "resetAt": advice.reset_at},
    }


def sample_alert() -> Json:
    """The test alert of `unstuck doctor`, with every field that a user's command may expect."""
    empty = ("branch", "attention", "error", "exitCode", "answer", "prompt", "recommendation")
    return {
        "version": FORMAT_VERSION,
        "timestamp": round(time.time() * 1000),
        "title": "Unstuck: a test alert",
        "reason": "Alerts reach you here.",
        "agentId": "a0",
        "name": "doctor",
        "cliType": "other",
        "cwd": "/",
        "state": State.IDLE,
        "mode": Mode.MANUAL,
        **dict.fromkeys((*empty, "check")),
    }


def _shown(text: str | None, most: int = 500) -> str | None:
    return text and plain_line(text, most)


async def _deliver(command: Sequence[str], text: str, env: Mapping[str, str]) -> None:
    try:
        await run_command(command, text, env, TIMEOUT_MS)
    except CommandError as error:
        log.warning("the alert through %s failed: %s", command[0], error)
