"""How long the fleet is without a server after a kill, and after a reload."""

import os
import signal
import time
from unittest.mock import patch

from unstuck.cli.client import daemon, shared
from unstuck.keeper import control


def measure(server):
    """Seconds until a client has every agent's snapshot again, for a kill and for a reload."""
    with (
        patch.dict(os.environ, UNSTUCK_HOME=str(server.sandbox.home)),
        shared.join_or_start() as connection,
    ):

        def running():
            agents = connection.call("agent/list")["agents"]
            return {agent["pid"] for agent in agents if agent["exitCode"] is None}

        def timed(replace):
            started = time.monotonic()
            replace()
            assert shared.across_servers(connection, running) == pids
            return time.monotonic() - started

        pids = running()
        return (
            timed(lambda: os.kill(server.pid, signal.SIGKILL)),
            timed(lambda: control.reload(*daemon.server_program())),
        )
