"""The programs that benchmarks run as agents. They import nothing of Unstuck, to stay light.

loop FILE SHARE    plays a recording's output for ever, at its own pace, from SHARE of the way in
dialogs LOG        after each key, spins for a moment, draws a dialog and logs when it did
lines LOG          the same with a question on a line, and no spinner
queries LOG        spins, sends its terminal a query, and logs how long the answer took
"""

import gzip
import itertools
import json
import os
import random
import sys
import time
import tty


def write(data):
    while data:
        data = data[os.write(1, data) :]


def loop(path, share):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        header, *events = map(json.loads, lines)
    output = [(at, data.encode()) for at, code, data in events if code == "o"]
    tty.setraw(0)
    os.set_blocking(0, True)
    started = time.monotonic() - float(share) * header["duration"]
    while True:
        for at, data in output:
            time.sleep(max(0, started + at - time.monotonic()))
            write(data)
        started += header["duration"]
        time.sleep(max(0, started - time.monotonic()))
        write(b"\x1b[H\x1b[2J")


def dialogs(log):
    from tests.session import chrome

    tty.setraw(0)
    chance = random.Random(1)
    for number in itertools.count():
        write(chrome.thinking().encode())
        os.read(0, 1)
        spin(chance)
        ask(log, chrome.command(f"echo {number}"))


def lines(log):
    tty.setraw(0)
    for number in itertools.count():
        write(b"\r\nworking\r\n")
        os.read(0, 1)
        ask(log, f"Overwrite file {number}? [y/N] ")


def queries(log):
    from tests.session import chrome

    tty.setraw(0)
    write(chrome.thinking().encode())
    spin(random.Random())
    asked_at = time.monotonic()
    write(b"\x1b[6n")
    os.read(0, 100)
    with open(log, "a") as times:  # noqa: PTH123
        print(time.monotonic() - asked_at, file=times)


def spin(chance):
    for mark in "✢✶✻✽" * 2:
        write(f"\x1b7\x1b[3H{mark}\x1b8".encode())
        time.sleep(chance.uniform(0.04, 0.08))


def ask(log, prompt):
    with open(log, "a") as times:  # noqa: PTH123
        print(time.monotonic(), file=times, flush=True)
    write(prompt.encode())
    os.read(0, 1)


if __name__ == "__main__":
    {"loop": loop, "dialogs": dialogs, "lines": lines, "queries": queries}[sys.argv[1]](
        *sys.argv[2:]
    )
