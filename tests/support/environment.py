"""What every server under test has in its environment."""

import os
import sys
from pathlib import Path

import pytest

from unstuck.process import probes

STAND_INS = str(Path(__file__).parent / "bin")

needs_probes = pytest.mark.skipif(not probes.ENABLED, reason="tests a probe of /proc")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="limits or meters another process")


def for_a_server(env):
    path = env.get("PATH", os.defpath)
    if STAND_INS not in path.split(os.pathsep):
        path = os.pathsep.join([STAND_INS, path])
    return {**env, "PATH": path} | ({} if probes.ENABLED else {"UNSTUCK_PROBES": "off"})
