"""Suspends, kills and reloads the shared server, with a client that follows it to the next."""

import os
import shutil
import signal
from contextlib import contextmanager, suppress

import psutil

from tests.support.client import AgentHandle, until
from tests.support.processes import is_running


@contextmanager
def suspended(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        until(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED, "the suspension")
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def delete_folder(folder, server_pid):
    """A running server would make its files again while the folder is being emptied."""
    with suspended(server_pid):
        shutil.rmtree(folder)


def stored_text(folder):
    """The names and contents of all its files, though a server may be renaming drafts."""
    for _ in range(100):
        with suppress(FileNotFoundError):
            files = [path for path in folder.rglob("*") if path.is_file()]
            return "\n".join(f"{path}\n{path.read_text(errors='replace')}" for path in files)
    raise AssertionError(f"{folder} never stood still")


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    until(lambda: not is_running(pid), "the end of the process")


def kill_server(client):
    kill(client.call("server/info")["pid"])


def kill_with_keeper(client):
    """As a power cut would, so that no server takes over."""
    info = client.call("server/info")
    os.kill(info["pid"], signal.SIGSTOP)
    kill(info["keeperPid"])
    kill(info["pid"])


def follow(agent, client):
    """A handle on the same agent through another client, which has heard how it stands."""
    snapshot = client.call("agent/snapshot", agentId=agent.id)
    if not client.heard("agent/stateChanged", agent.id):
        news = {"agentId": agent.id, "snapshot": snapshot}
        client.notifications.insert(0, ("agent/stateChanged", news))
    return AgentHandle(client, snapshot)
