"""Forks each server from a process that has loaded the code, so a killed one is soon replaced.

Loading takes about a second, in which no agent's output or hook would be answered.
"""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
import time

from unstuck.errors import UnstuckError
from unstuck.keeper.channel import Channel
from unstuck.keeper.last_words import status_of

LEAST_GAP_S = 0.2


def fork_servers(descriptor: int) -> Channel:
    """Returns in each forked server, with its channel. The parent exits as its last server did.

    Only a server that was killed is replaced from here. After a crash the keeper loads the code
    afresh, with a backoff.
    """
    keeper = Channel(socket.socket(fileno=descriptor))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    # The collector would otherwise write to every shared page, and so copy it.
    gc.freeze()
    while True:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                keeper.call("server", [theirs.fileno()])
        except (OSError, UnstuckError) as error:
            sys.exit(f"the keeper takes no further server: {error}")
        forked_at, pid = time.monotonic(), os.fork()
        if pid == 0:
            keeper.close()
            return Channel(ours)
        ours.close()
        returncode = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if returncode != -signal.SIGKILL:
            sys.exit(status_of(returncode))
        time.sleep(max(0, forked_at + LEAST_GAP_S - time.monotonic()))
