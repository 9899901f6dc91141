"""Asks COUNT prompts in a row, and exits with 0 only if each got exactly the right key.

Every seventh is dangerous and wants Esc. Neighbours are often identical, with no gap between.
With a second argument, Yes changes its number each time, so that a second key is a wrong one.
"""

import os
import select
import sys
import tty

from tests.session import chrome

tty.setraw(0)
for number in range(int(sys.argv[1])):
    dangerous = number % 7 == 6
    line = "rm -rf src" if dangerous else f"echo {number // 3}"
    screen = chrome.command(line).replace("Bash command", f"Bash command  {number + 1} of 9999")
    yes = b"1"
    if len(sys.argv) > 2 and number % 2:
        swapped = screen.replace("1. Yes", "1. No").replace("3. No", "3. Yes")
        screen, yes = swapped, b"3"
    os.write(1, screen.encode())
    if os.read(0, 100) != (b"\x1b" if dangerous else yes):
        sys.exit(f"a wrong key at prompt {number}")
os.write(1, chrome.box("● Done").encode())
sys.exit("a key too many" if select.select([0], [], [], 0.5)[0] else 0)
