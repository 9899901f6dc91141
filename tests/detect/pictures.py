"""Draws text on a real terminal emulator and reads it, for the tests of the profiles."""

from pathlib import Path

from unstuck.detect.readers.screen import read_screen
from unstuck.store.profiles import load_profiles
from unstuck.terminal import Terminal

PROFILES = load_profiles(Path(__file__).with_name("no-such-folder"))
HIDE_CURSOR = "\x1b[?25l"
ALTERNATE_SCREEN = "\x1b[?1049h"


def view_of(text, cols=80, rows=40):
    terminal = Terminal(cols, rows)
    terminal.feed(text.replace("\n", "\r\n"))
    return terminal.view()


def read(text, cli="other", cols=80, rows=40):
    return read_screen(view_of(text, cols, rows), PROFILES.named(cli))
