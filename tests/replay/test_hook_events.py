"""A recording carries the hooks' events, so a replay reaches the run's verdicts."""

import json

import pytest

from tests.detect.pictures import PROFILES
from tests.session import chrome
from tests.session.calls import ROOT, command
from unstuck.cli.attached.recording import CastWriter
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.errors import FileError
from unstuck.replay import load_recording, parse_recording, play
from unstuck.shapes import Mode
from unstuck.shapes.actions import Action
from unstuck.store.records import dump_record

TALL = "rm -rf data\n" + "\n".join(f"echo {n}" for n in range(30))


@pytest.fixture
def recording(tmp_path):
    recording = CastWriter(tmp_path / "run.cast")
    recording.begin({"cols": chrome.COLS, "rows": 13, "command": ["claude"], "name": "shop"})
    return recording


def tell(recording, kind, **fields):
    recording.hook(dump_record(HookEvent(kind, 1, "main", call=command(TALL), **fields)).decode())


def replayed(tmp_path, mode):
    cast = load_recording(tmp_path / "run.cast")
    return play(cast, PROFILES.named("claude"), cwd=ROOT, mode=mode, until=60)


def test_a_cut_command_is_exact_again(recording, tmp_path):
    tell(recording, HookKind.CALL)
    tell(recording, HookKind.ASKED)
    recording.output(chrome.cut_command(TALL))
    recording.close()
    seen = replayed(tmp_path, Mode.MANUAL).session.explain()
    assert (seen.snapshot.prompt.subject, seen.snapshot.prompt.truncated) == (TALL, False)
    assert seen.decision == "No key: `rm` deletes `data` and everything in it."
    assert seen.signals["hook"] == "the prompt is tied to a call of Bash"


@pytest.mark.parametrize(
    ("sender", "attention"),
    [({}, "done"), ({"subagent": "s1"}, None), ({"conversation": "nested"}, None)],
)
def test_a_message_from_another_client_begins_a_turn(sender, attention):
    def hook(kind, conversation="main", **fields):
        return dump_record(HookEvent(kind, 1, conversation, **fields)).decode()

    events = [
        [0, "h", hook(HookKind.SESSION)],
        [1, "o", chrome.thinking()],
        [5, "o", chrome.command("rm -rf data")],
        [8, "i", chrome.ESC],
        [8.1, "o", chrome.box("  ⎿  Interrupted · What should Claude do instead?")],
        [20, "h", hook(HookKind.TURN_STARTED, text="Keep it", **sender)],
        [20.5, "o", chrome.box("❯ Keep it", "", "● Kept.")],
    ]
    header = {"version": 2, "width": chrome.COLS, "height": 30}
    cast = parse_recording("\n".join(map(json.dumps, [header, *events])), "f")
    player = play(cast, PROFILES.named("claude"), cwd=ROOT, until=40)
    assert player.session.snapshot().attention == attention


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_a_person_s_answer_to_a_held_call_is_replayed(recording, tmp_path, answer):
    recording.output(chrome.thinking())
    tell(recording, HookKind.CALL, hold_by=HoldBy.WAIT)
    recording.answer({"actor": "person", "action": answer, "keys": ""})
    recording.close()
    told = [each.params for each in replayed(tmp_path, Mode.AUTO).notifications]
    actions = [(each.actor, each.action, each.subject) for each in told if isinstance(each, Action)]
    assert actions == [("person", answer, TALL)]


@pytest.mark.parametrize("event", ["", "[]", r"{\"version\": 2}", r"{\"version\": 1, \"kind\": 7}"])
def test_a_damaged_event_is_named(event):
    with pytest.raises(FileError, match="line 2: a hook's event can't be read"):
        parse_recording(f'{{"version": 2, "width": 80, "height": 24}}\n[1, "h", "{event}"]', "f")
