"""A person's no belongs to what was asked, and no key is sent on a guess."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from tests.session.stage import HIDE, Stage
from unstuck.core.host import Waiting
from unstuck.errors import UnstuckError
from unstuck.shapes import Mode

HOUR = 3_600_000
DOWN = "\x1b[B"
TALL = "\n".join(f"echo {number}" for number in range(30))


def cancelled(command="git push"):
    stage = Stage().asks(command).wait(1900)
    stage.session.cancel_countdown("p1")
    return stage


def test_a_key_in_the_countdown_outlasts_hiding_for_its_minute():
    stage = Stage().asks("git push").wait(500).type(DOWN).type(HIDE).wait(2000).type(HIDE)
    assert (stage.wait(59_000).keys, stage.now.prompt.hold) == ([], "A person has typed at it")
    assert stage.wait(5000).keys == ["1"]


@pytest.mark.parametrize("command", ["git push", TALL], ids=["short", "tall"])
@pytest.mark.parametrize("rows", [13, 24, 60])
def test_a_cancel_outlasts_hiding_and_resizing(command, rows):
    stage = cancelled(command).type(HIDE).wait(5000).resize(rows).wait(5000).type(HIDE)
    assert (stage.wait(HOUR).keys, stage.now.attention) == ([], "prompt")


def test_a_cancel_outlasts_other_prompts_and_does_not_hold_them():
    stage = cancelled().asks("npm test").wait(5000).asks("git push").wait(HOUR)
    assert (stage.answers, stage.now.prompt.id) == ([("npm test", True)], "p3")


def test_a_cancel_that_names_a_hidden_prompt_counts():
    stage = Stage().asks("git push").wait(50).type(HIDE).wait(2000)
    with pytest.raises(UnstuckError):
        stage.session.cancel_countdown("p1")
    assert stage.type(HIDE).wait(HOUR).keys == []


def test_a_denial_counts_for_the_dialog_that_a_transcript_view_covers():
    footer = " dialog waiting · Showing detailed transcript · ctrl+o to toggle · ↑/↓ to scroll"
    rig = Rig().show(chrome.command()).show(chrome.drawn(chrome.RULE, footer), then=2000)
    assert (rig.now.prompt.kind, rig.ask("deny", "p2").code) == ("other", 1005)
    assert rig.show(chrome.command(), then=HOUR).keys == []


@pytest.mark.parametrize("key", [chrome.ESC, "3"])
def test_what_was_refused_is_not_approved_until_the_persons_next_message(key):
    stage = Stage().asks("git push").wait(500).type(key).wait(500).asks("git push").wait(HOUR)
    assert (stage.keys, stage.now.prompt.hold) == ([], "A person has refused it")
    stage.type(key).wait(500).type("push now\r").asks("git push").wait(5000)
    assert stage.keys == ["1"]


@pytest.mark.parametrize(
    "relent",
    [
        lambda stage: stage.type("1"),
        lambda stage: stage.ask("approve", None, None),
        lambda stage: stage.session.set_mode(Mode.UNATTENDED, None),
    ],
    ids=["a key", "a request", "a mode"],
)
def test_a_person_can_change_their_mind(relent):
    stage = cancelled()
    relent(stage)
    assert stage.wait(5000).asks("git push").wait(5000).answers == [("git push", True)] * 2


def test_a_denial_that_times_out_still_cancels():
    rig = Rig(cli="other")
    rig.pty.waits = Waiting.ELSEWHERE
    assert rig.show("Run the tests now? [y/N] ").ask("deny", None, then=12_000).code == 1007
    rig.pty.waits = Waiting.READING
    assert (rig.wait(HOUR).keys, rig.now.attention) == ([], "prompt")


@pytest.mark.parametrize("request_", [("deny", "p1"), ("approve", "p1", "3")])
def test_a_refusal_that_comes_after_an_ignored_key_stops_the_retries(request_):
    rig = Rig().show(chrome.command())
    rig.wait_for_key()
    assert (rig.ask(*request_, then=HOUR).code, rig.keys) == (1002, ["1"])


def test_there_is_no_retry_where_unread_input_can_not_be_probed():
    stage = Stage(can_probe=False)
    stage.reads_from = 20_000
    assert (stage.asks("npm test").wait(19_000).keys, stage.now.attention) == (["1"], "prompt")


def test_a_resize_is_no_sign_that_a_key_was_read():
    stage = Stage(can_probe=False)
    stage.reads_from = HOUR
    assert stage.asks(TALL).wait(20_000).resize(60).wait(20_000).keys == ["1"]


@pytest.mark.parametrize(("pause", "each"), [(0, 25), (61_000, 30)])
def test_questions_that_keep_coming_back_in_turn_are_held(pause, each):
    rig = Rig(cli="other")
    for question in ["Continue?", "Go on?"] * 30:
        rig.show(f"y\nCopied.\n{question} [y/N] ", then=2200).show("y\nWorking\n", then=pause)
    assert len(rig.keys) == 2 * each


def test_a_long_run_of_one_routine_dialog_is_answered():
    stage = Stage()
    for _ in range(1000):
        stage.asks("npm test").wait(2500)
    assert (len(stage.keys), stage.now.attention) == (1000, None)


def test_the_time_blocked_does_not_restart_with_the_id():
    stage = Stage()
    for number in range(40):
        stage.asks(f"echo {number}").wait(1500)
    assert (stage.keys, stage.now.health.reason, stage.now.attention) == ([], "Needs you", "prompt")
    assert stage.wait(2000).asks("npm test").wait(500).now.health.status == "healthy"


def denied():
    rig = Rig().show(chrome.command("npm test"), then=500).type(chrome.ESC)
    return rig.show(chrome.box(), then=5000)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [("half a thou", "Go on", "half a thou"), ("", "\x07", ""), ("", "Go on", "Go on")],
    ids=["a draft", "bad text", "Enter is ignored"],
)
def test_a_message_that_fails_withdraws_no_denial(before, text, after):
    rig = denied().show(chrome.box(draft=before))
    request = rig.ask("send", text, then=2000)
    rig.show(chrome.box(draft=after), then=60_000)
    assert request.code
    typed = rig.keys
    rig.show(chrome.command("npm test"), then=HOUR)
    assert (rig.keys, rig.now.prompt.hold) == (typed, "A person has refused it")


def test_a_message_that_is_taken_withdraws_a_denial_even_if_the_prompt_comes_at_once():
    rig = denied()
    request = rig.ask("send", "Run it", then=2000)
    assert rig.show(chrome.box(draft="Run it"), then=0).wait_for_key(5000) == "\r"
    assert rig.show(chrome.command("npm test")).wait_for_key(10_000) == "1"
    assert request.code is None
