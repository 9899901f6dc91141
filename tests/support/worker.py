"""The puppet, but it does things: `sh LINE` runs a line at once, and `run LINE` once allowed.

`start LINE` runs it, and then thinks until the next line.
"""

import subprocess

from puppet import ANSWERS, Puppet, play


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
    play(Worker())
