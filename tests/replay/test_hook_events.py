"""A recording carries the hooks' events, so a replay reaches the run's verdicts."""

import pytest

from tests.detect.pictures import PROFILES
from tests.session import chrome
from tests.session.calls import ROOT, command
from unstuck.cli.attached.recording import Recording
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.errors import FileError
from unstuck.replay import load_recording, parse_recording, play
from unstuck.shapes import Action, Mode
from unstuck.store.records import dump_record

TALL = "rm -rf data\n" + "\n".join(f"echo {n}" for n in range(30))


@pytest.fixture
def recording(tmp_path):
    recording = Recording(tmp_path / "run.cast")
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
    assert "`data`" in seen.decision
    assert seen.signals["hook"] == "the prompt is tied to a call of Bash"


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
