"""Fuzz replay. Needs atheris. Run: python -m tests.fuzz.recordings -max_total_time=300"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["unstuck"]):
    from tests.detect.pictures import PROFILES
    from tests.session import chrome
    from unstuck.errors import FileError
    from unstuck.replay import parse_recording, play
    from unstuck.shapes import Mode

SCREENS = [
    *(chrome.command(), chrome.command(ran=1), chrome.box("● Hi"), chrome.thinking()),
    *(chrome.trust(), chrome.failed("API Error: 429"), chrome.limit("Wait", "Upgrade")),
    *(chrome.cut_command("a\n" * 30), "Continue? [y/N] ", "Shall I carry on? ", "\r\n", "$ "),
]
WORDS = [
    '{"version": 2, "width": 80, "height": 24}\n',
    '{"version": 3, "term": {"cols": 9, "rows": 3}, "duration": 900, "command": "claude"}\n',
    *(json.dumps([gap, "o", screen]) + "\n" for screen in SCREENS for gap in (0.1, 7, 400)),
    *('[0.1, "i", "\\r"]\n', '[0.1, "i", "1"]\n', '[1, "r", "1x1"]\n', '[1, "r", "47x9"]\n'),
    *('[2, "x", "1"]\n', '[0, "o", "', '"]\n', "1e999", "null", "\\u001b[", "\\ud800"),
]


def check(data):
    """A recording is either refused with its line, or plays without a fault."""
    if not data:
        return
    text = "".join(WORDS[code % len(WORDS)] if code > 0x7F else chr(code) for code in data[1:])
    try:
        recording = parse_recording(text, "fuzz.cast")
    except FileError:
        return
    profiles, modes = list(PROFILES), list(Mode)
    profile, mode = profiles[data[0] % len(profiles)], modes[data[0] % len(modes)]
    play(recording, profile, cwd="/srv/shop", mode=mode).session.explain()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
