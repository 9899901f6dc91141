"""Tells a process from a later one with the same pid."""

import psutil

CLOCK_DRIFT_S = 30
"""A start time is worked out from the clock, which drifts."""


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
