"""Checks the install, and the programs through which Unstuck alerts and stays awake."""

from __future__ import annotations

import asyncio
import json
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence

from unstuck import __version__
from unstuck.cli.doctor.findings import TIMEOUT_MS, Diagnosis, Status
from unstuck.config import paths
from unstuck.config.file import Config
from unstuck.external.alerts import Delivery, push, sample_alert
from unstuck.process import probes
from unstuck.process.awake import inhibitor_command
from unstuck.process.desktop import advice_if_unseen, notification_command
from unstuck.process.inheritance import expand_home
from unstuck.process.run_command import CommandError, run_command
from unstuck.settings import Settings
from unstuck.store.web_address import WebAddressStore


def check_install() -> Iterator[Diagnosis]:
    python = f"Python {platform.python_version()} ({sys.executable})"
    yield Diagnosis("install", Status.OK, f"Unstuck {__version__}, on {python}")
    for program, need in (("unstuck", "an editor can't find it"), ("git", "nothing can be undone")):
        if not shutil.which(program):
            yield Diagnosis("install", Status.WARNING, f"{program} is not on PATH, so {need}")
    if not probes.ENABLED:
        detail = "without /proc, a prompt that no rule knows is left to you"
        yield Diagnosis("install", Status.OK, detail)
    folder = paths.state_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        yield Diagnosis("state", Status.PROBLEM, f"{folder} can't be written: {error.strerror}")
    else:
        yield Diagnosis("state", Status.OK, str(folder))


def check_awake(settings: Settings) -> Iterator[Diagnosis]:
    command = inhibitor_command()
    if not settings.keep_awake:
        yield Diagnosis("awake", Status.OK, "keepAwake is off")
    elif failure := _failure_of(command):
        detail = f"the machine may sleep while agents work. {command[0]}: {failure}"
        yield Diagnosis("awake", Status.WARNING, detail)
    else:
        yield Diagnosis("awake", Status.OK, f"{command[0]} works")


def check_alerts(config: Config, *, send: bool) -> Iterator[Diagnosis]:
    page = WebAddressStore(paths.state_folder()).running()
    alert = sample_alert(page.url if page else None)
    desktop = notification_command(alert["title"], alert["reason"])
    is_off = not (config.desktop_alerts or config.alert_command or config.alert_urls)
    if is_off:
        advice = "off; alertUrls, desktopAlerts or alertCommand turns them on"
        yield Diagnosis("alerts", Status.WARNING if send else Status.OK, advice)
    # With no alert set up, a test shows whether desktop alerts would work.
    if config.desktop_alerts or (send and is_off):
        notifying = Delivery(desktop, "", os.environ)
        yield _send(notifying, advice_if_unseen()) if send else _find(desktop[0])
    if command := config.alert_command:
        running = Delivery(command, json.dumps(alert) + "\n", os.environ)
        yield _send(running) if send else _find(command[0])
    for index, url in enumerate(config.alert_urls):
        name = f"alertUrls[{index}]"
        yield _send(push(url, alert, name)) if send else _is_set_up(name)


def _is_set_up(name: str) -> Diagnosis:
    return Diagnosis("alerts", Status.OK, f"through {name}; --alert sends a test")


def _find(program: str) -> Diagnosis:
    if shutil.which(expand_home(program, os.environ)):
        return _is_set_up(program)
    return Diagnosis("alerts", Status.PROBLEM, f"{program} is not found, or can't be run")


def _send(delivery: Delivery, advice: str = "") -> Diagnosis:
    if failure := _failure_of(delivery.command, delivery.text):
        return Diagnosis("alerts", Status.PROBLEM, f"{delivery.name}: {failure}")
    return Diagnosis("alerts", Status.OK, f"a test was sent through {delivery.name}{advice}")


def _failure_of(command: Sequence[str], text: str = "") -> str | None:
    try:
        asyncio.run(run_command(command, text, os.environ, TIMEOUT_MS))
    except CommandError as error:
        return str(error)
    return None
