"""A CLI with Claude Code's box, which notes its starts and its messages in `~/diary`.

Usage: diarist.py NAME [--session-id ID | --resume ID] [PROMPT]. `first` never ends a turn.
"""

import fcntl
import json
import os
import re
import sys
import tty
from pathlib import Path

name, how, conversation, *prompt = sys.argv[1:]
home = Path(os.environ["HOME"])


def note(kind, text):
    with (home / "diary").open("a") as diary:
        print(json.dumps([name, kind, text]), file=diary)


def draw(above, draft=""):
    footer = "  esc to interrupt" if "Musing" in above else "  ? for shortcuts"
    rows = [above, "", "─" * 120, f"❯\xa0{draft[:20].splitlines()[0] if draft else ''}", "─" * 120]
    os.write(1, ("\x1b[H\x1b[J" + "\r\n".join([*rows, footer])).encode())


def take(message):
    note("message", message)
    (home / f"{conversation}.talk").touch()
    return "✻ Musing… (1s · thinking)" if name == "first" else "● Done."


# It fails if another of them runs.
fcntl.flock(os.open(home / "lock", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
note(how, conversation)
tty.setraw(0)
os.write(1, b"\x1b[?2004h\x1b[?25l")
above, typed = take(*prompt) if prompt else "", ""
draw(above)
while keys := os.read(0, 65536).decode():
    typed += re.sub(r"\x1b\[20[01]~", "", keys)
    if keys == "\r":
        above, typed = take(typed[:-1]), ""
    draw(above, typed)
