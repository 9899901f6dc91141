"""The programs that benchmarks run as agents. They import nothing of Unstuck, to stay light.

loop FILE OFFSET   plays a recording's output for ever, at its own pace, from OFFSET seconds
ask LOG            on each line of input draws a prompt, and logs when its last byte was written
"""

import gzip
import json
import os
import sys
import time
import tty


def write(data):
    while data:
        data = data[os.write(1, data) :]


def loop(path, offset):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        header, *events = map(json.loads, lines)
    output = [(at, data.encode()) for at, code, data in events if code == "o"]
    tty.setraw(0)
    os.set_blocking(0, True)
    started = time.monotonic() - float(offset)
    while True:
        for at, data in output:
            time.sleep(max(0, started + at - time.monotonic()))
            write(data)
        started += header["duration"]
        time.sleep(max(0, started - time.monotonic()))
        write(b"\x1b[H\x1b[2J")


def ask(log):
    from tests.session import chrome

    tty.setraw(0)
    with open(log, "a", buffering=1) as times:  # noqa: PTH123
        for number in range(sys.maxsize):
            write(chrome.thinking().encode())
            os.read(0, 1)
            write(chrome.command(f"echo {number}").encode())
            print(time.monotonic(), file=times)
            os.read(0, 1)


if __name__ == "__main__":
    {"loop": loop, "ask": ask}[sys.argv[1]](*sys.argv[2:])
