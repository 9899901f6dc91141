"""A stand-in for Claude Code on the fake clock: it redraws for its size and reacts to keys."""

from tests.session import chrome
from tests.session.rig import FakePty, Rig

HIDE = "\x0f"


class StagePty(FakePty):
    def write(self, keys):
        super().write(keys)
        self.rig.check_key(keys)
        self.rig.queued.append(keys)

    def set_size(self, cols, rows):
        self.rig.rows, self.rig.drawn = rows, None
        return super().set_size(cols, rows)

    def has_unread_input(self):
        return bool(self.rig.queued) if self.rig.can_probe else None


class Stage(Rig):
    def __init__(self, mode="auto", *, can_probe=True, **settings):
        super().__init__(mode, **settings)
        self.pty = StagePty(self, self.pty.line, self.pty.waits)
        self.can_probe, self.rows, self.reads_from = can_probe, 24, 0
        self.command, self.hidden, self.drawn = None, False, None
        self.queued, self.answers = [], []

    def asks(self, command):
        self.command = command
        return self.wait(0)

    def resize(self, rows):
        self.session.resize(chrome.COLS, rows)
        return self

    def wait(self, ms):
        end = self.ms + ms
        self._react()
        while self.ms < end:
            moments = (end, self.session.clock.deadline, self.reads_from)
            self.run_until(min(each for each in moments if each and each > self.ms))
            self._react()
        return self

    def check_key(self, key):
        """For a subclass, which sees each key as it is written."""

    def _react(self):
        while self.queued and self.ms >= self.reads_from:
            key = self.queued.pop(0)
            if key == HIDE:
                self.hidden = not self.hidden
            elif self.command and not self.hidden and key in ("1", "3", chrome.ESC):
                self.answers.append((self.command, key == "1"))
                self.command = None
        if (screen := self._screen()) != self.drawn:
            self.drawn = screen
            self.session.output(screen)

    def _screen(self):
        if self.hidden:
            return chrome.drawn("Transcript view")
        if self.command is None:
            return chrome.box()
        rows = chrome.command(self.command).removeprefix(chrome.drawn()).split("\r\n")
        return chrome.drawn(*rows[-self.rows :])
