"""Small recordings of screens that are easy to misread, each with its right outcome."""

from pathlib import Path

import pytest

from tests.detect.pictures import PROFILES
from unstuck.replay import load_recording, play
from unstuck.shapes import Mode

FOLDER = Path(__file__).parents[1] / "cases"


def replay(name, mode):
    """The times of the keys that were typed, and the last snapshot."""
    recording = load_recording(FOLDER / f"{name}.cast.gz")
    events = play(
        recording, PROFILES.named("claude"), cwd="/home/dev/shop", mode=Mode(mode)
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


def test_a_limit_is_remembered_after_a_local_command():
    keys, _ = replay("limit-then-usage", "unattended")
    assert 1497 <= keys[0] <= 1510
