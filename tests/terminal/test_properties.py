"""Random and recorded output: however it is split, the result is one, and xterm agrees."""

import random
from itertools import groupby

import pytest

from tests.terminal.casts import RECORDINGS, read_steps
from tests.terminal.invariants import check_invariants
from tests.terminal.pieces import ALL, LOG, SHARED_WITH_XTERM, choose
from tests.terminal.xterm import check_against_xterm

MOMENTS = 60
# The resize that wraps lines below the cursor. See docs/development/terminal.md.
ONE_ROW_OFF = {
    "gemini/working-day-160x50.cast.gz": (152, 47),
    "gemini/working-day-56x26.cast.gz": (48, 23),
}
each_recording = pytest.mark.parametrize(
    "path", RECORDINGS, ids=lambda path: f"{path.parent.name}/{path.name}"
)


def random_size(chance):
    return chance.choice([1, 2, 3, 8, 20]), chance.randint(1, 5), chance.choice([0, 3])


@pytest.mark.parametrize("seed", range(5))
def test_random_output(seed):
    chance = random.Random(seed)
    for _ in range(150):
        check_invariants(*random_size(chance), list("".join(choose(chance, ALL, 30))))


@pytest.mark.parametrize("seed", range(5))
def test_a_flood_ends_as_if_every_line_were_drawn(seed):
    chance = random.Random(seed)
    for _ in range(30):
        check_invariants(*random_size(chance), choose(chance, ALL, 3) + choose(chance, LOG, 150))


def test_binary_output():
    text = random.Random(0).randbytes(30_000).decode(errors="replace")
    check_invariants(80, 24, 50, [text[at : at + 7] for at in range(0, len(text), 7)])


@each_recording
def test_recorded_output(path):
    cols, rows, steps = read_steps(path)
    check_invariants(cols, rows, 50, [step for step in steps if isinstance(step, str)])


@pytest.mark.live
@each_recording
def test_xterm_agrees_on_a_recording(xterm, path):
    cols, rows, steps = read_steps(path)
    moments = list(joined(steps, len(steps) // MOMENTS + 1))
    known = ONE_ROW_OFF.get(f"{path.parent.name}/{path.name}")
    check_against_xterm(xterm, cols, rows, moments, one_row_off_at=known)


@pytest.mark.live
@pytest.mark.parametrize("seed", range(5))
def test_xterm_agrees_on_random_output(xterm, seed):
    chance = random.Random(seed)
    for _ in range(100):
        kinds = chance.choice(SHARED_WITH_XTERM)
        check_against_xterm(xterm, 8, 4, ["".join(choose(chance, kinds, 30))])


def joined(steps, count):
    """Join output `count` pieces at a time, and keep the resizes between."""
    for is_output, group in groupby(steps, lambda step: isinstance(step, str)):
        run = list(group)
        if is_output:
            yield from ("".join(run[at : at + count]) for at in range(0, len(run), count))
        else:
            yield from run
