"""The user's patterns and allowed commands."""

import pytest

from tests.guard.cases import PLACE
from unstuck.approve.guard import Guard
from unstuck.guard import Policy


def check(line, **policy):
    return Guard(PLACE, Policy(**policy)).check_command(line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("git push --force-with-lease", "npm test && git push --force-with-lease origin fix"),
        (r"^rm -rf scratch$", "rm -rf scratch"),
        ("kubectl apply", "timeout 60 kubectl apply -f dev.yaml"),
        (r"sudo apt-get install \w+", "sudo apt-get install jq"),
        (r"cat \.env", "cat .env"),
        (r"echo \w+ >> ~/notes", "echo hi >> ~/notes"),
    ],
)
def test_an_allow_pattern_passes_its_command(pattern, line):
    assert check(line)
    assert check(line, allow=(pattern,)) is None


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("npm test", "npm test && rm -rf ~"),
        ("npm test.*", "npm test; rm -rf ~"),
        ("(?s)npm test.*", "npm test\nrm -rf ~"),
        ("npm test.*", "npm test $(rm -rf ~)"),
        ("npm test", "npm test > ~/.bashrc"),
        ("npm test$", "npm test > ~/.bashrc"),
        ("npm test", "rm -rf 'npm test' data"),
        ("npm", "npm exec rimraf src"),
        ("rm -rf scratch", "rm -rf scratch ~"),
        ("rm -rf scratch", "rm -rf scratch src"),
        ("rm -rf scratch", "rm -rf scratch/../src"),
        ("bash.*", "bash -c 'rm -rf ~'"),
        ("x*", "rm -rf data"),
    ],
)
def test_nothing_rides_along_with_an_allowed_command(pattern, line):
    assert check(line, allow=(pattern,))


@pytest.mark.parametrize("line", ["git push", "sh -c 'git  push'", "g''it push", "X=git; $X push"])
def test_a_hold_pattern_wins_over_everything(line):
    reason = check(line, hold=("git push",), allow=(".*",), allowed_commands=frozenset([line]))
    assert reason == "It matches your hold pattern `git push`."


def test_hold_patterns_cover_every_kind_of_prompt():
    guard = Guard(PLACE, Policy(hold=("migrations",)))
    assert guard.check_edit("migrations/1.sql")
    assert guard.check_tool("Read", "migrations/1.sql")
    assert guard.check_confirm("Run migrations? [y/N]")


def test_an_allowed_command_is_literal():
    allowed = frozenset(["rm -rf data", "$TOOL <<A; b\nA"])
    assert [check(line, allowed_commands=allowed) for line in allowed] == [None, None]
    assert check("rm -rf data src", allowed_commands=allowed)


def test_an_allowed_command_is_found_at_any_width():
    guard = Guard(PLACE, Policy(allowed_commands=frozenset(["rm -rf data/old data/new"])))
    assert guard.check_rows(["rm -rf data/old", "data/new"], 18) is None
    assert guard.check_rows(["rm -rf data/", "old data/new"], 12) is None
    assert guard.check_rows(["rm -rf data/old", "data/new"], 80)


@pytest.mark.parametrize("kind", ["allow", "hold"])
def test_a_pattern_that_times_out_holds(kind):
    assert "timed out" in check("a" * 60 + "!", **{kind: ("(a|aa)+$",)})


def test_hold_unlisted():
    assert check("cd src && ls | wc -l && .venv/bin/pytest", hold_unlisted=True) is None
    assert "`frobnicate` is not a listed" in check("env frobnicate", hold_unlisted=True)
    assert check("./git status", hold_unlisted=True)
    assert check("frobnicate x", hold_unlisted=True, allow=("frobnicate",)) is None
