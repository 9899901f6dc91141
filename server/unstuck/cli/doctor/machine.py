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
from unstuck.external.alerts import sample_alert
from unstuck.process import probes
from unstuck.process.awake import inhibitor_command
from unstuck.process.desktop import advice_if_unseen, notification_command
from unstuck.process.inheritance import expand_home
from unstuck.process.run_command import CommandError, run_command
from unstuck.settings import Settings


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


def check_alerts(settings: Settings, *, send: bool) -> Iterator[Diagnosis]:
    alert = sample_alert()
    desktop = notification_command(alert["title"], alert["reason"])
    if not (settings.desktop_alerts or settings.alert_command):
        status = Status.WARNING if send else Status.OK
        yield Diagnosis("alerts", status, "off; desktopAlerts or alertCommand turns them on")
    # With no alert set up, a test shows whether desktop alerts would work.
    if settings.desktop_alerts or (send and not settings.alert_command):
        yield _send(desktop, "", advice_if_unseen()) if send else _find(desktop[0])
    if command := settings.alert_command:
        yield _send(command, json.dumps(alert) + "\n") if send else _find(command[0])


def _find(program: str) -> Diagnosis:
    if shutil.which(expand_home(program, os.environ)):
        return Diagnosis("alerts", Status.OK, f"through {program}; --alert sends a test")
    return Diagnosis("alerts", Status.PROBLEM, f"{program} is not found, or can't be run")


def _send(command: Sequence[str], text: str, advice: str = "") -> Diagnosis:
    if failure := _failure_of(command, text):
        return Diagnosis("alerts", Status.PROBLEM, f"{command[0]}: {failure}")
    return Diagnosis("alerts", Status.OK, f"a test was sent through {command[0]}{advice}")


def _failure_of(command: Sequence[str], text: str = "") -> str | None:
    try:
        asyncio.run(run_command(command, text, os.environ, TIMEOUT_MS))
    except CommandError as error:
        return str(error)
    return None
