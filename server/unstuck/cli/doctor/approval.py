"""Checks that a prompt can be approved, through the commands that a user would run.

The commands get their own state folder, so their keeper and server leave no trace in the user's.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from unstuck.cli.client.daemon import LOG_NAME, own_command
from unstuck.cli.doctor.findings import TIMEOUT_MS, Diagnosis, Status
from unstuck.cli.drawing.wording import summary
from unstuck.keeper.last_words import last_line
from unstuck.process.run_command import CommandError

_SECONDS = TIMEOUT_MS // 1000
# The alarm and the idle time end the agent and the server if `doctor` is killed.
_AGENT = f"import signal; signal.alarm({2 * _SECONDS}); assert input('Continue? [y/N] ') == 'y'"
_CONFIG = f"countdownMs = 0\ncheckpoints = false\nserverIdleMs = {TIMEOUT_MS}\n"


def check_approval() -> Iterator[Diagnosis]:
    try:
        with tempfile.TemporaryDirectory(prefix="unstuck-doctor-") as folder:
            _approve_a_prompt(Path(folder))
    except (OSError, CommandError) as error:
        yield Diagnosis("approval", Status.PROBLEM, f"a test prompt was not approved: {error}")
    else:
        yield Diagnosis("approval", Status.OK, "a test prompt was approved, on a server of its own")


def _approve_a_prompt(folder: Path) -> None:
    home, project = folder / "state", folder / "project"
    home.mkdir()
    project.mkdir()
    (home / "config.toml").write_text(_CONFIG)

    def unstuck(*words: str) -> bytes:
        return _output_of(words, project, os.environ | {"UNSTUCK_HOME": str(home)})

    try:
        unstuck("run", "-d", "--mode=auto", "--name=test", "--", sys.executable, "-ISc", _AGENT)
        ends = ("--until=exited,held,error,stalled", f"--timeout={_SECONDS // 2}s")
        agent = json.loads(unstuck("wait", "test", *ends, "--json"))
        if agent["exitCode"] != 0:
            raise CommandError((agent["prompt"] and agent["prompt"]["hold"]) or summary(agent))
    except CommandError as error:
        raise CommandError(_with_logged_cause(str(error), home / LOG_NAME)) from None
    finally:
        unstuck("stop", "--yes")


def _output_of(words: tuple[str, ...], cwd: Path, env: dict[str, str]) -> bytes:
    try:
        done = subprocess.run(
            own_command(*words),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=cwd,
            env=env,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CommandError(f"`unstuck {words[0]}` did not end in {_SECONDS} s") from None
    if done.returncode:
        raise CommandError(last_line(done.stderr) or f"`unstuck {words[0]}` failed")
    return done.stdout


def _with_logged_cause(failure: str, log: Path) -> str:
    """The log is about to be deleted, so it is quoted and not named."""
    failure = failure.removesuffix(f" ({log})")
    with contextlib.suppress(OSError):
        if (logged := last_line(log.read_bytes())) not in failure:
            return f"{failure}. The log ends: {logged}"
    return failure
