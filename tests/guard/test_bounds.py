"""No input makes a check raise or run on."""

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.guard.cases import GUARD, PLACE, labelled
from unstuck.approve.guard import Guard
from unstuck.guard import Policy

TOO_MUCH = {
    "length": "echo " + "a" * 1_000_000,
    "nesting": "echo " + "$(" * 3_000 + ")" * 3_000,
    "chain": "a && " * 5_000 + "a",
    "braces": "echo " + "{a,b}" * 40,
    "doubling": "a=xx;" + "a=$a$a;" * 60,
    "loops": "for a in 1 2 3 4 5 6 7 8; do " * 12 + "ls" + "; done" * 12,
    "recursion": "f() { f; f; }; f",
    "wrappers": "env " * 2_000 + "ls",
    "control": "echo \x1b[2J",
    "surrogate": "echo \ud800",
}
WORDS = sorted({word for line in labelled("hold") for word in line.split()})
PROGRAMS = sorted({line.split()[0] for line in labelled("hold") + labelled("pass")})


@pytest.mark.parametrize("line", TOO_MUCH.values(), ids=TOO_MUCH)
def test_too_much_is_refused(line):
    assert GUARD.check_command(line).startswith("The guard can't read it")


@settings(max_examples=200)
@given(st.text(), st.none() | st.integers(-1, 50))
def test_any_text_gets_a_verdict(text, width):
    reasons = [
        GUARD.check_command(text),
        GUARD.check_rows(text.split("0"), width),
        GUARD.check_edit(text),
        GUARD.check_tool("Fetch", text),
        GUARD.check_confirm(text),
    ]
    assert not any("guard failed" in (reason or "") for reason in reasons)


@settings(max_examples=1_000)
@given(st.sampled_from(PROGRAMS), st.lists(st.sampled_from([*WORDS, "''"]), max_size=4))
def test_any_arguments_get_a_verdict(program, args):
    assert "guard failed" not in (GUARD.check_command(" ".join([program, *args])) or "")


def test_a_fault_holds():
    def resolve(path):
        raise OSError(path)

    guard = Guard(evolve(PLACE, resolve=resolve), Policy())
    assert guard.check_edit("cart.py") == "The guard failed on it (OSError)."
