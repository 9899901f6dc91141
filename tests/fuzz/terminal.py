"""Fuzz the terminal. Needs atheris. Run: python -m tests.fuzz.terminal -max_total_time=300"""

import sys

import atheris

with atheris.instrument_imports(include=["unstuck", "pyte"]):
    from tests.terminal.invariants import check_invariants
    from tests.terminal.pieces import ALL

VOCABULARY = sorted({piece for kind in ALL for piece in kind})


def check(data):
    """Three bytes give the size. Then a low byte is itself, and a high one picks a piece."""
    if len(data) < 3:
        return
    cols, rows, scrollback, *rest = data
    pieces, codes = [], iter(rest)
    for code in codes:
        if code < 0x80:
            pieces.append(chr(code))
        else:
            pieces.append(VOCABULARY[(code << 8 | next(codes, 0)) % len(VOCABULARY)])
    check_invariants(cols % 12 + 1, rows % 6 + 1, scrollback % 4, pieces)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
