"""Draws Claude Code's input box and permission dialog, and does what is typed into the box.

`run COMMAND` asks for permission and runs nothing. `think` spins until the next line, and `work`
also stops at Esc. `say TEXT` ends a turn, `mouse` asks for clicks, and `exit STATUS` exits. The
transcript records each answer with its key, so a test can see exactly what reached the agent.
"""

import os
import re
import select
import signal
import sys
import tty

KEY = re.compile(r"\x1b\[[^@-~]*[@-~]|.", re.DOTALL)
ANSWERS = {"1": "allowed", "\r": "allowed", "2": "always allowed", "3": "denied", "\x1b": "denied"}


class Puppet:
    def __init__(self):
        self.transcript = []
        self.draft = ""
        self.asking = None
        self.is_thinking = False
        self.heeds_esc = False

    def press(self, key):
        if key.startswith("\x1b[<") and key.endswith("M"):
            self.transcript.append("● clicked")
        elif key == "\x1b[200~":
            self.transcript.append("● pasted")
        elif self.asking and key in ANSWERS:
            self.transcript.append(f"● {ANSWERS[key]} by {key!r}: {self.asking}")
            self.asking = None
        elif key == "\x1b" and self.heeds_esc:
            self.obey("say", "interrupted")
        elif key == "\r":
            self.obey(*self.draft.partition(" ")[::2])
        elif key.isprintable():
            self.draft += key

    def obey(self, verb, rest):
        self.draft, self.heeds_esc = "", verb == "work"
        self.is_thinking = verb in ("think", "work")
        match verb:
            case "run":
                self.asking = rest
            case "say":
                self.transcript.append(f"● {rest}")
            case "mouse":
                os.write(1, b"\x1b[?1000;1006h")
            case "exit":
                sys.exit(int(rest))
            case "":
                self.transcript.append("● got a bare Enter")

    def draw(self):
        cols, rows = os.get_terminal_size()
        head = [f"\x1b[32mPuppet\x1b[0m {os.getpid()} at {cols}x{rows}", "", *self.transcript, ""]
        live = self.dialog(cols) if self.asking else self.box(cols)
        os.write(1, ("\x1b[H\x1b[J" + "\r\n".join((head + live)[-rows:])).encode())

    def dialog(self, cols):
        return [
            *("─" * cols, " Bash command", "╌" * cols, f" {self.asking}", "╌" * cols),
            *(" Do you want to proceed?", " ❯ 1. Yes", "   2. Yes, and don't ask again"),
            *("   3. No", " tab to amend · esc to cancel"),
        ]

    def box(self, cols):
        spinner = ["✻ Musing… (1s · thinking)", ""] if self.is_thinking else []
        footer = "  esc to interrupt" if self.is_thinking else "  ? for shortcuts"
        return [*spinner, "─" * cols, f"❯\xa0{self.draft}", "─" * cols, footer]


def play(puppet):
    tty.setraw(0)
    os.write(1, b"\x1b[?1049h\x1b[?2004h\x1b[?25l")
    # Python would put off a handler for a signal that comes just before a blocking read.
    resized, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGWINCH, lambda *_: None)
    while True:
        puppet.draw()
        if resized in select.select([0, resized], [], [])[0]:
            os.read(resized, 4096)
        else:
            for key in KEY.findall(os.read(0, 4096).decode() or sys.exit()):
                puppet.press(key)


if __name__ == "__main__":
    play(Puppet())
