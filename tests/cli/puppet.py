"""An agent that draws what it is told to, and writes every key that it gets into `FILE.keys`.

Usage: puppet.py FILE. It shows FILE's content whenever that changes.
"""

import os
import select
import sys
import tty
from pathlib import Path

scene = Path(sys.argv[1])
tty.setraw(0)
shown = b""
with scene.with_suffix(".keys").open("ab", buffering=0) as keys:
    while True:
        wanted = scene.read_bytes()
        if wanted != shown:
            shown = wanted
            os.write(1, wanted)
        if select.select([0], [], [], 0.03)[0]:
            keys.write(os.read(0, 1 << 16) or sys.exit())
