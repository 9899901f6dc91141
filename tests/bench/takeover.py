"""How long the fleet is without a server after a kill, and after a reload."""

import os
import signal
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from tests.bench import hosts
from tests.cli.sandbox import Sandbox
from unstuck.cli.client import daemon, shared
from unstuck.keeper import control


def measure(size, warm_up_s):
    """Seconds until a client has every agent's snapshot again, for a kill and for a reload."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Sandbox(Path(folder), afresh=True) as sandbox,
        patch.dict(os.environ, UNSTUCK_HOME=str(sandbox.home)),
        shared.join_or_start() as connection,
    ):
        for cli, command in hosts.fleet(size):
            spawn = {"command": command, "cliType": cli, "cwd": str(hosts.REPOSITORY)}
            connection.call("agent/spawn", spawn)
        time.sleep(warm_up_s)

        def running():
            agents = connection.call("agent/list")["agents"]
            return {agent["pid"] for agent in agents if agent["exitCode"] is None}

        def timed(replace):
            started = time.monotonic()
            replace()
            assert shared.across_servers(connection, running) == pids
            return time.monotonic() - started

        pids, server = running(), connection.call("server/info")["pid"]
        return (
            timed(lambda: os.kill(server, signal.SIGKILL)),
            timed(lambda: control.reload(*daemon.server_program())),
        )
