"""A second session goes on from the saved state and screen of the first, on a fake clock."""

import json

from tests.session import calls, chrome
from tests.session.rig import Rig
from tests.session.stage import Stage
from unstuck.agents.stored.state import dump, load
from unstuck.core.hooks import HoldBy, HookEvent, HookKind
from unstuck.core.saved import SavedSession
from unstuck.shapes import Mode


def taken_over(old, *, missed_output=False, with_state=True):
    """The saved state goes through JSON, as it does in a journal."""
    context = old.session.context
    new = Rig("manual", context.profile.name)
    new.ms, new.session.context.profile = old.ms, context.profile
    new.session.clock.now = 0
    new.session.clock.forget_wake_ups()
    new.session.clock.set(old.ms, old.session.clock.epoch)
    new.session.saving.restore_screen(old.session.saving.save_screen(), "")
    new.session.saving.restore_controls(
        context.chosen_mode,
        context.until,
        context.settings,
        old.session.queue,
        was_automatic=old.session.was_automatic,
        restart_repeats=False,
        had_cli=False,
    )
    new.session.saving.restore_check(old.session.check)
    new.session.saving.restore_handover(old.session.handover)
    if with_state:
        new.session.saving.restore(load(json.loads(dump(old.session.saving.save())), SavedSession))
    else:
        new.session.saving.start_afresh(old.session.turns)
    if missed_output:
        new.session.saving.note_missed_output()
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
    assert "under way when the server was replaced" in new.now.prompt.hold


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


def test_without_saved_state_a_pending_prompt_is_left_to_a_person_and_the_next_is_not():
    old = Rig().show(chrome.box(), then=100).type("Do it\r").show(chrome.command())
    new = taken_over(old, with_state=False).wait(60_000)
    assert (new.keys, new.now.attention, new.now.approval.mode) == ([], "prompt", Mode.AUTO)
    new.ask("approve", None, None)
    assert new.show(chrome.command(ran=1), then=3000).keys == ["1", "1"]
    assert [turn.number for turn in new.session.turns] == [1]


def test_a_half_drawn_screen_does_not_make_an_answered_prompt_new():
    old = Rig().show(chrome.command())
    old.wait_for_key()
    new = taken_over(old)
    assert taken_over(new.show("\x1b[?2026h", then=0)).wait(60_000).keys == []


def test_a_command_that_is_taller_than_the_screen_stays_the_same_prompt():
    line = "\n".join(["rm -rf src", *(f"echo {number}" for number in range(40))])
    old = Stage().asks(line).wait(9000)
    assert old.now.prompt.subject == line
    assert taken_over(old).now.prompt == old.now.prompt


def test_a_denial_still_bars_the_same_command():
    old = Rig().show(chrome.command(), then=500)
    old.ask("deny", None)
    new = taken_over(old.show(chrome.thinking(), then=3000)).show(chrome.command(ran=1), then=9000)
    assert (new.keys, new.now.prompt.hold) == ([], "A person has refused it")


def test_a_turn_goes_on_and_keeps_what_was_heard():
    old = Rig().show(chrome.box(), then=100).type("Do it\r").show(chrome.thinking(), then=3000)
    new = taken_over(calls.hear(old, HookKind.TURN_FAILED)).show(chrome.box("● Oh"), then=5000)
    assert [(turn.number, turn.outcome) for turn in new.session.turns] == [(1, "error")]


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
