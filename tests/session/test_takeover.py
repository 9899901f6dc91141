"""A second session goes on from the saved state and screen of the first, on a fake clock."""

import json

import pytest

from tests.session import calls, chrome
from tests.session.rig import Rig
from unstuck.agents.carried_state import CarriedState
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.shapes import Mode


def state_of(rig):
    return CarriedState(rig.session.context, rig.session.parts)


def taken_over(old, *, missed_output=False, extra=None, cli="claude"):
    values = {name: json.loads(text) for name, text in state_of(old).changes().items()}
    new = Rig("manual", cli)
    new.ms = old.ms
    new.session.clock.now = 0
    new.session.clock.set(old.ms, old.session.clock.epoch)
    new.session.restore_screen(old.session.save_screen(), "")
    whole = state_of(new).restore(values | (extra or {}))
    new.session.take_over(state_is_whole=whole, missed_output=missed_output)
    new.session.catch_up()
    return new


def test_a_countdown_starts_again_and_sends_one_key():
    old = Rig().show(chrome.command(), then=1900)
    new = taken_over(old)
    assert new.now.prompt.id == old.now.prompt.id
    assert new.wait(1900).keys == []
    assert new.wait(500).keys == ["1"]


def test_a_key_is_never_repeated_but_the_next_identical_prompt_gets_its_own():
    old = Rig().show(chrome.command())
    old.wait_for_key()
    new = taken_over(old).wait(60_000)
    assert (new.keys, new.now.attention) == ([], "prompt")
    assert new.show(chrome.command(ran=1), then=3000).keys == ["1"]


def test_an_answer_that_was_waiting_for_the_screen_leaves_the_prompt_held():
    old = Rig().show(chrome.command(), then=500).show("\x1b[H\x1b[J")
    assert not old.ask("approve", None, "2", then=10).finished
    new = taken_over(old).show(chrome.command(), then=60_000)
    assert new.keys == []
    assert "being answered" in new.now.prompt.hold


def test_after_missed_output_nothing_is_answered_until_a_repaint():
    new = taken_over(Rig().show(chrome.thinking()), missed_output=True)
    assert new.pty.sizes[-1] != new.session.size
    new.show(chrome.command().replace("\x1b[H\x1b[J", ""), then=60_000)
    assert new.keys == []
    assert "Output was missed" in new.now.prompt.hold
    assert new.show(chrome.command(), then=3000).keys == ["1"]


def test_a_keyed_prompt_that_is_drawn_again_after_missed_output_is_held():
    old = Rig().show(chrome.command())
    old.wait_for_key()
    new = taken_over(old, missed_output=True).wait(2000).show(chrome.command(), then=60_000)
    assert (new.keys, new.now.attention) == ([], "prompt")


@pytest.mark.parametrize("extra", [{"Turns.renamed": 1}, {"Approver.attempt": {"prompt": 3}}])
def test_state_that_cannot_be_read_means_manual(extra):
    new = taken_over(Rig().show(chrome.command()), extra=extra).wait(60_000)
    assert (new.keys, new.now.approval.mode, new.action_names) == ([], Mode.MANUAL, ["mode"])


def test_a_message_that_was_cut_short_needs_attention():
    old = Rig().show(chrome.box(), then=5000)
    assert not old.ask("send", "Go on", then=10).finished
    now = taken_over(old).now
    assert now.attention == "stalled"
    assert "while a message was being sent" in now.health.reason


def hook(rig, *names):
    replies = []
    for name in names:
        call = calls.command(f"rm -rf {name}")
        event = HookEvent(HookKind.CALL, rig.ms, call_id=name, call=call, hold_by=HoldBy.WAIT)
        rig.session.heard(event, replies.append)
    return replies


def holding(*names):
    old = Rig().show(chrome.thinking(), then=3000)
    hook(old, *names)
    return old.wait(5000)


def test_held_calls_stay_held_when_their_hooks_come_back():
    old = holding("data", "docs")
    new = taken_over(old)
    replies = hook(new, "docs", "data")
    assert new.wait(20_000).now.prompt.id == old.now.prompt.id
    assert replies == []
    new.ask("approve", old.now.prompt.id, None)
    assert (replies, new.now.prompt.subject) == ([None], "rm -rf docs")


def test_a_denial_reaches_a_hook_that_comes_back_after_it():
    new = taken_over(holding("data"))
    new.ask("deny", None)
    assert [reply.decision for reply in hook(new, "data")] == ["deny"]
    assert new.now.prompt is None


def test_a_held_call_whose_hook_stays_away_is_reported():
    now = taken_over(holding("data")).wait(6000).now
    assert (now.prompt, now.attention) == (None, "stalled")
    assert "did not find the new server" in now.health.reason
