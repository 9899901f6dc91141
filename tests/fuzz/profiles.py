"""Fuzzes profiles and screens with atheris: `python -m tests.fuzz.profiles -max_total_time=300`.

A profile file is loaded or refused with a FileError. Any screen can be read with any profile that
loads, and what an answer says above a live input box is never a dialog.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["unstuck.detect", "unstuck.store.profiles"]):
    from tests.detect.jumbles import PROFILE_LINES, ROWS, check_profile, check_screen

FOLDER = tempfile.TemporaryDirectory()


def one_input(data):
    if data[:1] < b"\x10":
        check_profile(
            [PROFILE_LINES[byte % len(PROFILE_LINES)] for byte in data[1:]], Path(FOLDER.name)
        )
    else:
        check_screen([ROWS[byte % len(ROWS)] for byte in data[1:]], cols=data[0] - 15)


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=24", *sys.argv[1:]], one_input)
    atheris.Fuzz()
