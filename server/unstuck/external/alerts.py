"""Tells a person who is away from the editor that an agent needs them."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from attrs import Factory, astuple, evolve, frozen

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

    def __init__(self, keep: Callable[[Json], None] = lambda _: None) -> None:
        """`keep` is given what the next server needs for `take_over`, whenever that changes."""
        self._desktop, self._command, self._pushes = _Queue(), _Queue(), _Queue()
        self._pages = WebAddressStore(paths.state_folder())
        self._keep = keep
        self._owed: dict[str, _Push] = {}
        """By agent and URL, the latest alert that has not arrived."""
        self._urls: Sequence[str] = ()
        self._read_urls()

    @property
    def is_sending(self) -> bool:
        return any(each.is_busy for each in (self._desktop, self._command, self._pushes))

    @property
    def needs_server(self) -> bool:
        return self.is_sending or bool(self._owed)

    async def send(
        self, snapshot: Snapshot, reason: str, settings: Settings, env: Mapping[str, str]
    ) -> None:
        """Raise the alerts that are switched on. One that fails is logged and stops no other."""
        self._read_urls()
        if not (settings.desktop_alerts or settings.alert_command or self._urls):
            return
        agent_id, page = snapshot.agent_id, self._pages.running()
        alert = _alert(snapshot, reason, page.link(agent=agent_id) if page else None)
        told = {name: alert[name] for name in ("title", "reason", "link")}
        deliveries: list[Awaitable[object]] = [
            self._push(f"{agent_id} {index}", _Push(index, told))
            for index in range(len(self._urls))
        ]
        if settings.desktop_alerts:
            command = notification_command(alert["title"], alert["reason"])
            deliveries.append(self._desktop.deliver(agent_id, Delivery(command, "", env)))
        if settings.alert_command:
            running = Delivery(settings.alert_command, json.dumps(alert) + "\n", env)
            deliveries.append(self._command.deliver(agent_id, running))
        await asyncio.gather(*deliveries)

    async def take_over(self, kept: Json) -> None:
        """An alert that was on its way is sent again: twice is better than never."""
        await asyncio.gather(*(self._push(key, _Push(*each)) for key, each in kept.items()))

    async def _push(self, key: str, owed: _Push) -> None:
        self._note(key, owed)
        is_settled = owed.index >= len(self._urls) or await self._pushes.deliver(
            key, push(self._urls[owed.index], owed.alert, f"alertUrls[{owed.index}]")
        )
        if not is_settled and owed.failures < len(RETRY_AFTER_S):
            await asyncio.sleep(RETRY_AFTER_S[owed.failures])
            if self._owed.get(key) is owed:
                await self._push(key, evolve(owed, failures=owed.failures + 1))
        elif self._owed.get(key) is owed:
            self._note(key, None)

    def _note(self, key: str, owed: _Push | None) -> None:
        self._owed = {name: each for name, each in (self._owed | {key: owed}).items() if each}
        self._keep({name: astuple(each) for name, each in self._owed.items()})

    def _read_urls(self) -> None:
        """The URLs are secrets, so they are in no agent's settings. A broken file changes none."""
        with suppress(UnstuckError):
            self._urls = load_config().alert_urls


@frozen
class _Push:
    index: int
    """Into `alertUrls`, since the URL itself may be kept nowhere else."""
    alert: Json
    failures: int = 0


@frozen
class Delivery:
    """A program that delivers one alert."""

    command: Sequence[str]
    text: str
    env: Mapping[str, str]
    name: str = Factory(lambda self: self.command[0], takes_self=True)


def push(url: str, alert: Json, name: str) -> Delivery:
    message = {"url": url, "title": alert["title"], "body": alert["reason"], "link": alert["link"]}
    command = (sys.executable, "-P", "-m", "unstuck.external.push")
    return Delivery(command, json.dumps(message), os.environ, name)


class _Queue:
    """Runs a few programs at once. Of the alerts with one key that wait, the latest is kept."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(RUNNING_AT_ONCE)
        self._latest: dict[str, Delivery] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._latest)

    async def deliver(self, key: str, delivery: Delivery) -> bool:
        """Whether it has arrived, or never will."""
        self._latest[key] = delivery
        try:
            async with self._slots:
                return self._latest.get(key) is not delivery or await _is_settled(delivery)
        finally:
            if self._latest.get(key) is delivery:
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
    try:
        await run_command(delivery.command, delivery.text, delivery.env, TIMEOUT_MS)
    except CommandError as error:
        log.warning("the alert through %s failed: %s", delivery.name, error)
        return str(error) == UNKNOWN_URL
    return True
