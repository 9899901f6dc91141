"""Each real CLI in tmux, bare and under `unstuck run`: the same keys give the same picture."""

import re
import subprocess
import tempfile
from contextlib import contextmanager
from operator import ne
from pathlib import Path

import pytest

from tests.agentlab.model import Say, Shell
from tests.cli.sandbox import Sandbox
from tests.support.client import UNSTUCK, until
from tests.support.live import LABS, real_cli
from unstuck.terminal import Terminal

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

# A light theme, which a CLI learns of only by asking its terminal.
TMUX_SETTINGS = "set -g status off\nset -g window-style 'fg=#222222,bg=#fdf6e3'\n"
READY = {"claude": "for shortcuts", "codex": "default · /", "gemini": "Type your message"}

# What differs between two bare runs: a random verb, the time, a title's colour, the scratch
# folder's name, a blinking bullet and a turning logo.
VARYING_ROW = re.compile(r" for \d+s [·•] |Work on the shop")
VARYING_NAME = re.compile(r"unstuck-\w+")
ANIMATED = re.compile("[●⠀-⣿]")


class Pane:
    """`reserved` rows lie under the agent's, so that it has the same size either way."""

    def __init__(self, tmux, lab, name, reserved):
        self._tmux, self.lab, self._name, self._reserved = tmux, lab, name, reserved
        self._cols, self._rows = 100, 32

    def start(self, env, command):
        size = ["-x", self._cols, "-y", self._rows + self._reserved]
        clean = ["env", "-i", *(f"{name}={value}" for name, value in env.items())]
        self._tmux("new", "-d", "-s", self._name, *size, "-c", self.lab.project, *clean, *command)

    def resize(self, cols, rows):
        self._cols, self._rows = cols, rows
        self._tmux("resize-window", "-t", self._name, "-x", cols, "-y", rows + self._reserved)

    def press(self, *keys):
        self._tmux("send-keys", "-t", self._name, *keys)

    @property
    def text(self):
        return self._tmux("capture-pane", "-p", "-t", self._name).replace("\xa0", " ")

    def until_shown(self, pattern):
        try:
            until(lambda: re.search(pattern, self.text), pattern)
        except AssertionError as error:
            error.add_note(self.text)
            raise

    def picture(self):
        """The agent's rows with their colours, its cursor, and the modes that change its keys."""
        terminal = Terminal(self._cols + 1, self._rows + 2)
        drawn = self._tmux("capture-pane", "-p", "-e", "-N", "-t", self._name)
        terminal.feed(drawn.replace("\n", "\r\n"))
        view = terminal.view()
        rows = [_comparable(view.spans(y)) for y in range(self._rows)]
        facts = "cursor_x cursor_y cursor_flag alternate_on mouse_any_flag keypad_cursor_flag"
        layout = " ".join(f"{fact}=#{{{fact}}}" for fact in facts.split())
        return [*rows, self._tmux("display", "-p", "-t", self._name, layout)]


def _comparable(spans):
    """Each cell with its style. A space shows only its background."""
    if VARYING_ROW.search("".join(span.text for span in spans)):
        return "a row that differs from run to run"
    cells = [
        (cell, span.bg, span.inverse, None if cell == " " else (span.fg, span.bold, span.dim))
        for span in spans
        for cell in ANIMATED.sub(" ", VARYING_NAME.sub("…", span.text))
    ]
    while cells[-1:] == [(" ", "default", False, None)]:
        cells.pop()
    return cells


@contextmanager
def own_tmux():
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "tmux.conf")
        settings.write_text(TMUX_SETTINGS)

        def tmux(*words):
            command = ["tmux", "-u", "-f", settings, "-S", f"{folder}/socket", *map(str, words)]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        try:
            yield tmux
        finally:
            tmux("kill-server")


def until_alike(bare, under):
    try:
        until(lambda: under.picture() == bare.picture(), "the same picture")
    except AssertionError as error:
        rows = [pair for pair in zip(bare.picture(), under.picture(), strict=True) if ne(*pair)]
        error.add_note(f"bare:\n{bare.text}\nunder run:\n{under.text}\nfirst to differ: {rows[:1]}")
        raise
    under.until_shown(r"\[PID \d+\].*\n\Z")


@pytest.mark.parametrize("cli", LABS)
def test_it_looks_and_types_as_it_does_bare(cli):
    with (
        real_cli(cli) as bare_lab,
        real_cli(cli) as lab,
        Sandbox(lab.root, lab.env, home="unstuck") as sandbox,
        own_tmux() as tmux,
    ):
        bare, under = Pane(tmux, bare_lab, "bare", 0), Pane(tmux, lab, "under", 1)
        bare.start(bare_lab.env, bare_lab.command)
        under.start(sandbox.env, ["sh"])
        under.press(f"clear; {' '.join([*UNSTUCK, 'run', '--', *lab.command])}", "Enter")

        def in_both(act, shown):
            for pane in (bare, under):
                act(pane)
            for pane in (bare, under):
                pane.until_shown(shown)
            until_alike(bare, under)

        in_both(lambda pane: None, READY[cli])
        in_both(lambda pane: pane.press("-l", "ake a fïle 中"), "ake a fïle 中")
        in_both(lambda pane: pane.press("C-a", "M", "C-e", "!"), "Make a fïle 中!")
        in_both(lambda pane: pane.resize(84, 28), "Make a fïle 中!")

        for pane in (bare, under):
            pane.lab.model.reply(Shell("touch proof"))
            pane.lab.model.reply(Say("The file is made."))
        in_both(lambda pane: pane.press("Enter"), r"1\. (Yes|Allow once)")
        pid = sandbox.json("ls")["agents"][0]["pid"]

        under.press("C-]", "d")
        under.until_shown("keeps running")
        under.press(f"{' '.join(UNSTUCK)} attach", "Enter")
        under.until_shown(rf"\[PID {pid}\]")
        until_alike(bare, under)

        in_both(lambda pane: pane.press("C-e" if pane is under else "Enter"), "The file is made")
        assert (lab.project / "proof").exists()
        in_both(lambda pane: pane.resize(110, 36), "The file is made")
