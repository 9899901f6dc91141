"""What tests ask about the processes that they have started."""

import sys
from contextlib import suppress

import psutil


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def children_named(name, pid=None):
    """Those that run. A server's forked jobs come and go meanwhile."""
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.NoSuchProcess):
            if child.name() == name and is_running(child.pid):
                found.append(child)
    return found


def python(source):
    return (sys.executable, "-c", source)


def shell(script):
    return ("bash", "--norc", "-c", script)


def lasting_descriptors(client):
    """How many its server keeps open. One look may catch a probe or a write; a leak is in all."""
    server, counts = psutil.Process(client.process.pid), []
    for _ in range(5):
        client.call("server/info")
        counts.append(server.num_fds())
    return min(counts)
