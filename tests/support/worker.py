"""The puppet, but it does things: `sh LINE` runs a line at once, and `run LINE` once allowed.

`start LINE` runs it, and then thinks until the next line.
"""

import os
import subprocess
import tty

from puppet import ANSWERS, KEY, Puppet


class Worker(Puppet):
    def press(self, key):
        if self.asking and ANSWERS.get(key) == "allowed":
            subprocess.run(["sh", "-c", self.asking], capture_output=True, check=False)
        super().press(key)

    def obey(self, verb, rest):
        super().obey(verb, rest)
        if verb in ("sh", "start"):
            subprocess.run(["sh", "-c", rest], capture_output=True, check=False)
            self.transcript.append(f"● ran {rest}")
            self.is_thinking = verb == "start"


if __name__ == "__main__":
    tty.setraw(0)
    os.write(1, b"\x1b[?1049h\x1b[?2004h\x1b[?25l")
    worker = Worker()
    worker.draw()
    while keys := os.read(0, 4096):
        for key in KEY.findall(keys.decode()):
            worker.press(key)
        worker.draw()
