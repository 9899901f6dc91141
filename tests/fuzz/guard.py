"""Fuzzes the guard with atheris: `python -m tests.fuzz.guard -max_total_time=300`.

No input may make a check fail, and the guard must find every command that shfmt finds.
"""

import sys

import atheris

with atheris.instrument_imports(include=["unstuck.guard", "unstuck.approve.guard"]):
    from tests.guard.cases import GUARD
    from tests.guard.oracle import missed_by_guard
    from tests.guard.scripts import PIECES


def one_input(data):
    # Most bytes stand for a piece of shell, since random text seldom parses.
    script = "".join(PIECES[byte % len(PIECES)] if byte > 31 else chr(byte + 32) for byte in data)
    reasons = [
        GUARD.check_command(script),
        GUARD.check_rows(script.split("\n"), 20),
        GUARD.check_edit(script),
        GUARD.check_tool("Fetch", script),
        GUARD.check_confirm(script),
    ]
    assert not any("guard failed" in (reason or "") for reason in reasons), repr(script)
    assert not missed_by_guard(script), repr(script)


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=24", *sys.argv[1:]], one_input)
    atheris.Fuzz()
