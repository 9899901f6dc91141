"""A program written against the names in docs/compatibility.md keeps working."""

from pathlib import Path

from unstuck.approve.guard import Guard, Place, Policy
from unstuck.replay import Notification, Player, Recording, load_recording, parse_recording, play
from unstuck.settings import Settings
from unstuck.shapes import Mode
from unstuck.store.profiles import load_profiles
from unstuck.terminal import Terminal, without_queries

CAST = Path(__file__).with_name("recordings") / "claude/working-day-160x50.cast.gz"


def test_the_guard():
    guard = Guard(Place("/p", "/p", "/home/me", ("/tmp",)), Policy(hold=("^make deploy",)))
    assert guard.check_command("make test") is None
    assert guard.check_command("make deploy")
    assert guard.check_edit("/p/.claude/settings.json")


def test_a_users_profile_keeps_a_program_that_a_built_in_one_has_come_to_name(tmp_path):
    (tmp_path / "gemini.toml").write_text('version = 1\nprograms = ["gemini", "qwen"]\n')
    assert load_profiles(tmp_path).recognise(["qwen"]).name == "gemini"


def test_the_terminal():
    terminal = Terminal(10, 2)
    terminal.feed(without_queries("a\x1b[6nb"))
    assert (terminal.view().rows[0], terminal.take_replies()) == ("ab", "")


def test_replay(tmp_path):
    recording, profile = load_recording(CAST), load_profiles(tmp_path).named("claude")
    player = play(recording, profile, cwd="/p", mode=Mode.AUTO, settings=Settings(), until=5)
    first = player.notifications[0]
    assert (type(recording), type(player), type(first)) == (Recording, Player, Notification)
    assert first.params.snapshot.approval.mode == "auto"


def test_a_recording_is_parsed_from_text():
    text = '{"version": 2, "width": 50, "height": 9}\n[1.5, "o", "hi"]\n'
    recording = parse_recording(text, "typed.cast")
    events = [(event.at, event.code, event.data) for event in recording.events]
    assert (recording.cols, recording.rows, events) == (50, 9, [(1.5, "o", "hi")])
