"""Tells a process from a later one with the same pid."""

import time
from contextlib import suppress

import psutil

CLOCK_DRIFT_S = 30
"""A start time is worked out from the clock, which drifts."""
_CHECK_S = 0.02


def identity_of(pid: int) -> str:
    """Empty if there is no such process."""
    try:
        return f"{pid}@{psutil.Process(pid).create_time():.0f}"
    except psutil.Error:
        return ""


def is_running(identity: str) -> bool:
    pid, _, started = identity.partition("@")
    try:
        process = psutil.Process(int(pid))
        same = abs(process.create_time() - int(started)) < CLOCK_DRIFT_S
        return same and process.status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, ValueError):
        return False


def is_older_than_this_process(pid: int) -> bool:
    try:
        return psutil.Process(pid).create_time() < psutil.Process().create_time()
    except psutil.Error:
        return False


def kill_if_started_with(pid: int, argument: str) -> bool:
    try:
        process = psutil.Process(pid)
        if argument not in process.cmdline():
            return False
        process.kill()
    except psutil.Error:
        return False
    return True


def end(identity: str, patience_s: float) -> None:
    """Ask the process to end, wait for that, and kill it if it takes too long."""
    deadline = time.monotonic() + patience_s
    with suppress(psutil.Error):
        process = psutil.Process(int(identity.partition("@")[0]))
        process.terminate()
        # psutil's own wait would last for as long as the parent leaves a zombie.
        while is_running(identity) and time.monotonic() < deadline:
            time.sleep(_CHECK_S)
        process.kill()
