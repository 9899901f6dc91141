"""Records scenes again: `python -m tests.recordings.making FOLDER [REGEX]`, as root on Linux.

Each runs in namespaces of its own, with loopback as its only network and an empty /home.
"""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.recordings.making.take import SCENES, Take
from tests.support.live import programs_of

ISOLATED = 'ip link set lo up && mount -t tmpfs none /home && exec "$@"'
UNSHARE = [
    "unshare",
    "--net",
    "--mount",
    "--pid",
    "--fork",
    "--mount-proc",
    "sh",
    "-c",
    ISOLATED,
    "-",
]


def record(folder, name):
    cli, cols, rows, play = SCENES[name]
    take = Take(cli, cols, rows)
    try:
        play(take)
    finally:
        take.save(Path(folder, name), play.__doc__)


def main(folder, wanted=""):
    for module in ("answers", "any_cli", "claude", "codex", "gemini", "more_clis"):
        importlib.import_module(f"{__package__}.{module}")
    if os.getpid() == 1:
        record(folder, wanted)
        return
    for name in filter(re.compile(wanted).search, SCENES):
        tools = programs_of(SCENES[name][0]).resolve()
        env = {"PATH": f"{tools}:{os.environ['PATH']}", "LANG": "C.UTF-8"}
        done = subprocess.run([*UNSHARE, sys.executable, "-m", __package__, folder, name], env=env)
        print(name, "failed" if done.returncode else "recorded", flush=True)


main(*sys.argv[1:])
