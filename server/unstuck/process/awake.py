"""Keeps the machine from going to sleep while any agent asks for that."""

from __future__ import annotations

import asyncio
import logging
import subprocess
import sys

LINGER_S = 30
"""Bridges the gap between two turns, and lets the last alert go out."""
_REAP_S = 0.5

log = logging.getLogger(__name__)


def inhibitor_command() -> list[str]:
    """The inhibitor runs `cat`, which ends when its input closes, also if the server is killed."""
    if sys.platform == "darwin":
        return ["caffeinate", "-i", "cat"]
    why = "--why=An unattended agent is at work"
    return ["systemd-inhibit", "--what=idle:sleep", "--who=Unstuck", why, "cat"]


class KeepAwake:
    def __init__(self) -> None:
        self._askers: set[str] = set()
        self._inhibitor: subprocess.Popen[bytes] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._failure_logged = False

    def set(self, asker: str, *, wanted: bool) -> None:
        if wanted == (asker in self._askers):
            return
        self._askers ^= {asker}
        if self._timer:
            self._timer.cancel()
        if not self._askers:
            self._timer = asyncio.get_running_loop().call_later(LINGER_S, self._release)
        elif self._inhibitor is None or self._inhibitor.poll() is not None:
            self._release()
            self._start()

    def _start(self) -> None:
        # The inhibitor's complaint, such as a refusal by logind, goes to the server's log.
        try:
            self._inhibitor = subprocess.Popen(
                inhibitor_command(),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if self._failure_logged else None,
                cwd="/",
                start_new_session=True,
            )
        except OSError as error:
            self._log_failure(str(error))

    def _release(self) -> None:
        inhibitor, self._inhibitor = self._inhibitor, None
        if inhibitor and inhibitor.stdin:
            if status := inhibitor.poll():
                self._log_failure(f"{inhibitor_command()[0]} exited with status {status}")
            inhibitor.stdin.close()
            _reap(inhibitor)

    def _log_failure(self, cause: str) -> None:
        if not self._failure_logged:
            log.warning("the machine can't be kept awake: %s", cause)
        self._failure_logged = True


def _reap(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        asyncio.get_running_loop().call_later(_REAP_S, _reap, process)
