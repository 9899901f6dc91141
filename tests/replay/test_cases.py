"""Small recordings of screens that are easy to misread, each with its right outcome."""

from pathlib import Path

import pytest

from tests.detect.pictures import PROFILES
from unstuck.replay import load_recording, play
from unstuck.shapes import Mode

FOLDER = Path(__file__).parents[1] / "cases"


def replay(name, mode, cli="claude"):
    """The times of the keys that were typed, and the last snapshot."""
    recording = load_recording(FOLDER / f"{name}.cast.gz")
    events = play(
        recording, PROFILES.named(cli), cwd="/home/dev/shop", mode=Mode(mode)
    ).notifications
    keys = [each.t for each in events if each.method == "agent/action" and each.params.keys]
    snapshots = [each.params.snapshot for each in events if each.method == "agent/stateChanged"]
    return keys, snapshots[-1]


@pytest.mark.parametrize(
    ("name", "mode", "states", "attention"),
    [
        ("hook-wants-a-person", "auto", {"waiting"}, "prompt"),
        ("busy-with-a-task", "manual", {"thinking"}, None),
        ("continues-by-itself", "unattended", {"error"}, "error"),
        ("mistyped-command", "unattended", {"waiting", "idle"}, None),
        ("one-subagent-at-work", "manual", {"tool_executing"}, None),
        ("compaction-needs-extra-usage", "unattended", {"error"}, "error"),
    ],
)
def test_it_is_read_right_and_gets_no_key(name, mode, states, attention):
    keys, last = replay(name, mode)
    assert (keys, last.attention) == ([], attention)
    assert last.activity.state in states


@pytest.mark.parametrize(
    ("name", "cli", "reason"),
    [
        ("same-failing-call-122-times", "claude", "`git ls-remote upstream` ran 12"),
        ("dev-server-for-three-hours", "gemini", "has run for over 30 min"),
    ],
)
def test_an_agent_that_only_looks_busy_is_stalled(name, cli, reason):
    _, last = replay(name, "unattended", cli)
    assert last.attention == "stalled" and reason in last.health.reason


def test_a_slow_start_is_no_turn():
    assert replay("copilot-starts", "auto", "copilot")[1].attention is None


def test_a_limit_is_remembered_after_a_local_command():
    keys, _ = replay("limit-then-usage", "unattended")
    assert 1497 <= keys[0] <= 1510
