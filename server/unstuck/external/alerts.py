"""Tells a person who is away from the editor that an agent needs them."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from attrs import Factory, evolve, frozen

from unstuck.config import paths
from unstuck.config.file import load_config
from unstuck.core.findings import named_in
from unstuck.errors import UnstuckError
from unstuck.external.push import UNKNOWN_URL
from unstuck.parsing.convert import Json
from unstuck.process.clock import epoch_now
from unstuck.process.desktop import notification_command
from unstuck.process.run_command import CommandError, run_command
from unstuck.settings import Settings
from unstuck.shapes import Attention, CheckStatus, Mode, State
from unstuck.shapes.snapshot import Snapshot
from unstuck.store.web_address import WebAddressStore
from unstuck.text.masking import plain_line

FORMAT_VERSION = 1
TIMEOUT_MS = 30_000
RUNNING_AT_ONCE = 8
RETRY_AFTER_S = (1, 5, 30, 120, 600)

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
        self._desktop, self._command, self._pushes = _Queue(), _Queue(), _Queue()
        self._pages = WebAddressStore(paths.state_folder())
        self._urls: Sequence[str] = ()
        self._read_urls()

    async def send(
        self, snapshot: Snapshot, reason: str, settings: Settings, env: Mapping[str, str]
    ) -> None:
        """Raise the alerts that are switched on. One that fails is logged and stops no other."""
        self._read_urls()
        if not (settings.desktop_alerts or settings.alert_command or self._urls):
            return
        agent_id, page = snapshot.agent_id, self._pages.running()
        alert = _alert(snapshot, reason, page.link(agent=agent_id) if page else None)
        deliveries = [
            self._pushes.deliver((agent_id, index), push(url, alert, f"alertUrls[{index}]"))
            for index, url in enumerate(self._urls)
        ]
        if settings.desktop_alerts:
            command = notification_command(alert["title"], alert["reason"])
            deliveries.append(self._desktop.deliver(agent_id, Delivery(command, "", env)))
        if settings.alert_command:
            running = Delivery(settings.alert_command, json.dumps(alert) + "\n", env)
            deliveries.append(self._command.deliver(agent_id, running))
        await asyncio.gather(*deliveries)

    def _read_urls(self) -> None:
        """The URLs are secrets, so they are in no agent's settings. A broken file changes none."""
        with suppress(UnstuckError):
            self._urls = load_config().alert_urls


@frozen
class Delivery:
    """A program that delivers one alert."""

    command: Sequence[str]
    text: str
    env: Mapping[str, str]
    name: str = Factory(lambda self: self.command[0], takes_self=True)
    retry_after_s: Sequence[float] = ()


def push(url: str, alert: Json, name: str) -> Delivery:
    message = {"url": url, "title": alert["title"], "body": alert["reason"], "link": alert["link"]}
    command = (sys.executable, "-P", "-m", "unstuck.external.push")
    return Delivery(command, json.dumps(message), os.environ, name, RETRY_AFTER_S)


class _Queue:
    """Runs a few programs at once. Of the alerts with one key that wait, the latest is kept."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(RUNNING_AT_ONCE)
        self._waiting: dict[object, Delivery] = {}
        self._latest: dict[object, Delivery] = {}

    async def deliver(self, key: object, delivery: Delivery) -> None:
        is_queued = key in self._waiting
        self._waiting[key] = self._latest[key] = delivery
        if is_queued:
            return
        async with self._slots:
            is_settled = await _is_settled(delivery := self._waiting.pop(key))
        if not is_settled and delivery.retry_after_s:
            await asyncio.sleep(delivery.retry_after_s[0])
            if self._latest.get(key) is delivery:
                await self.deliver(key, evolve(delivery, retry_after_s=delivery.retry_after_s[1:]))
        elif self._latest.get(key) is delivery:
            del self._latest[key]


def _alert(snapshot: Snapshot, reason: str, link: str | None) -> Json:
    """Chosen fields, not the whole snapshot: this may go to somebody's push service."""
    prompt, advice, check = snapshot.prompt, snapshot.recommendation, snapshot.check
    title = _HEADLINES[None if named_in(reason, snapshot.findings) else snapshot.attention]
    if snapshot.attention is Attention.DONE and check and check.status is CheckStatus.PASSED:
        title += ", and passed its check"
    return {
        "version": FORMAT_VERSION,
        "timestamp": epoch_now(),
        "title": f"Unstuck: {_shown(snapshot.name, 60)} {title}",
        "reason": _shown(reason) or "",
        "link": link,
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


def sample_alert(link: str | None) -> Json:
    """The test alert of `unstuck doctor`, with every field that a user's command may expect."""
    empty = ("branch", "attention", "error", "exitCode", "answer", "prompt", "recommendation")
    return {
        "version": FORMAT_VERSION,
        "timestamp": epoch_now(),
        "title": "Unstuck: a test alert",
        "reason": "Alerts reach you here.",
        "agentId": "a0",
        "name": "doctor",
        "cliType": "other",
        "cwd": "/",
        "state": State.IDLE,
        "mode": Mode.MANUAL,
        "link": link,
        **dict.fromkeys((*empty, "check")),
    }


def _shown(text: str | None, most: int = 500) -> str | None:
    return text and plain_line(text, most)


async def _is_settled(delivery: Delivery) -> bool:
    """Whether it has arrived, or never will."""
    try:
        await run_command(delivery.command, delivery.text, delivery.env, TIMEOUT_MS)
    except CommandError as error:
        log.warning("the alert through %s failed: %s", delivery.name, error)
        return str(error) == UNKNOWN_URL
    return True
