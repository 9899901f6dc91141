"""A turn that is cut off, leaves a shell behind, or follows a reminder."""

import pytest

from tests.session import calls, chrome
from tests.session.rig import Rig
from tests.session.test_takeover import taken_over
from unstuck.core.hooks import HookKind
from unstuck.core.spending import Bookmark, Entry
from unstuck.shapes.usage import Usage

MINUTE = 60_000
INTERRUPTED = chrome.box("● Bash(make)", "  ⎿  Interrupted · What should Claude do instead?")
PICKER = chrome.menu("Select model", "Large", "Small")
STARTED = ("❯ Do it", "", "● Started it.", "")
FAILED = chrome.failed("API Error: 400 Something odd, with key sk-ant-api03-AbCdEf0123456789xyz")


def at_work(mode="manual", **settings):
    return Rig(mode, **settings).show(chrome.thinking(), then=3000)


def standing(rig):
    return rig.now.attention, rig.now.health.status, rig.now.health.reason


@pytest.mark.parametrize("mode", ["manual", "unattended"])
@pytest.mark.parametrize("key", [None, chrome.ESC, "3"])
def test_a_persons_denial_is_no_stall_and_the_agent_is_not_told_to_go_on(mode, key):
    rig = at_work(mode, keep_going=1).show(chrome.command("rm -rf src"), then=1000)
    if key:
        rig.type(key)
    else:
        rig.ask("deny", None)
    keys = rig.keys
    rig.show(INTERRUPTED, then=MINUTE)
    assert standing(rig) == (None, "healthy", None)
    assert rig.keys == keys
    assert [(turn.outcome, turn.on_purpose) for turn in rig.session.turns] == [
        ("interrupted", True)
    ]


def test_a_denial_by_automation_that_nothing_follows_needs_attention():
    rig = at_work("unattended").show(chrome.command("rm -rf src"))
    rig.wait_for_key()
    rig = taken_over(rig.show(INTERRUPTED, then=10)).wait(MINUTE)
    assert standing(rig) == ("stalled", "degraded", "Its turn was cut off by a denial")


def test_a_retry_is_no_failure_until_it_has_lasted():
    rig = at_work().show(chrome.retrying(), then=MINUTE)
    assert (*standing(rig)[:2], rig.now.card.state) == (None, "degraded", "Retrying")
    rig.show(chrome.thinking(), then=5000).show(chrome.retrying(), then=MINUTE)
    assert standing(rig)[:2] == ("error", "unhealthy")


def recorded(rig, ago=0, **parts):
    rig.session.spent([Entry(rig.session.context.clock.epoch - ago, **parts)], Bookmark())
    return rig.wait(3000)


def test_a_retry_that_only_the_clis_records_show_lasts_until_the_model_answers():
    rig = at_work()
    assert recorded(rig, ago=MINUTE, error="Of an earlier turn").now.health.reason is None
    assert recorded(rig, error="429 Slow down").now.health.reason == "Retrying: 429 Slow down"
    assert (rig.now.activity.state, rig.now.attention) == ("error", None)
    assert recorded(rig, usage=Usage(10, 0, 5)).now.activity.state == "thinking"
    recorded(rig, error="429 Slow down").show(chrome.box("● Here it is."), then=5000)
    assert rig.now.attention == "done"


def test_the_model_thinks_once_it_has_its_results_though_a_command_still_shows():
    running = ("● Bash(npm run dev)", "     (ctrl+b to run in background)", "", "✻ Musing… (3s)")
    rig = at_work().show(chrome.box(*running, footer="esc to interrupt"))
    calls.hear(rig, HookKind.CALL, calls.command("npm run dev"), call_id="c1")
    recorded(recorded(rig, call_made="a"), call_made="b")
    assert recorded(rig, call_returned="a").now.activity.state == "tool_executing"
    assert recorded(rig, call_returned="b").now.activity.state == "thinking"
    assert recorded(rig, call_made="c").now.activity.state == "tool_executing"


def test_a_retry_that_is_given_up_is_a_failure_at_once():
    rig = at_work().show(chrome.retrying(), then=5000).show(FAILED, then=100)
    assert rig.now.attention == "error"


def test_a_cards_time_counts_from_the_end_of_a_turn_too_short_to_show_as_work():
    rig = at_work().show(chrome.box("● One"), then=20_000)
    submit(rig, "Again").show(chrome.thinking(), then=300).show(chrome.box("● Two"), then=MINUTE)
    assert (rig.now.card.state, rig.now.card.since) == ("Done", rig.session.turns[1].ended_at)


def test_a_turn_that_goes_on_after_a_denial_is_done():
    rig = at_work().show(chrome.command(), then=1000).type("3")
    rig.show(chrome.thinking(), then=5000).show(chrome.box("● Left it alone."), then=3000)
    assert standing(rig) == ("done", "healthy", None)


def test_leaving_a_picker_cuts_nothing_off():
    rig = Rig("manual").show(chrome.box()).type("/model\r")
    rig.show(PICKER, then=1000).type(chrome.ESC)
    assert standing(rig.show(chrome.box(), then=MINUTE)) == (None, "healthy", None)


def submit(rig, text, screen=chrome.box):
    return rig.type(text).show(screen(draft=text), then=100).type("\r")


def outcomes(rig):
    return [(turn.message, turn.outcome) for turn in rig.session.turns]


@pytest.mark.parametrize("key", ["\r", chrome.ESC])
def test_a_picker_is_no_turn(key):
    rig = submit(Rig("manual").show(chrome.box()), "/model")
    rig.show(PICKER, then=1000).type(key).show(chrome.box(), then=MINUTE)
    assert (rig.now.attention, outcomes(rig)) == (None, [])


def test_work_that_follows_a_picker_is_a_turn():
    rig = submit(Rig("manual").show(chrome.box()), "/review").show(PICKER, then=1000).type("\r")
    rig.show(chrome.thinking(), then=200).show(chrome.box("● Fine."), then=MINUTE)
    assert (rig.now.attention, outcomes(rig)) == ("done", [("/review", "done")])


def test_leaving_a_picker_during_a_turn_does_not_interrupt_it():
    rig = submit(at_work(), "/model", chrome.thinking).show(PICKER, then=1000).type(chrome.ESC)
    rig.show(chrome.thinking(), then=3000).show(chrome.box("● Ok"), then=MINUTE)
    assert (rig.now.attention, outcomes(rig)) == ("done", [(None, "done")])


def test_esc_at_an_unknown_dialog_of_a_turn_interrupts_it():
    rig = at_work().show(PICKER, then=1000).type(chrome.ESC).show(INTERRUPTED, then=MINUTE)
    assert (rig.now.attention, outcomes(rig)) == (None, [(None, "interrupted")])


def test_esc_before_the_first_sign_of_a_turn_interrupts_it():
    rig = submit(Rig("manual").show(chrome.box()), "Do it").type(chrome.ESC)
    calls.hear(rig, HookKind.TURN_STARTED, text="Do it").show(INTERRUPTED, then=MINUTE)
    assert (rig.now.attention, outcomes(rig)) == (None, [("Do it", "interrupted")])


@pytest.mark.parametrize("goes_on", [True, False])
def test_a_queued_message_has_a_turn_of_its_own_if_it_runs_after_an_esc(goes_on):
    rig = calls.hear(at_work(), HookKind.TURN_STARTED, text="First")
    submit(rig, "Second", chrome.thinking).show(chrome.thinking(), then=500)
    calls.hear(rig, HookKind.TURN_STARTED, text="Second").type(chrome.ESC)
    rig.show(chrome.thinking(2), then=3000 if goes_on else 100)
    calls.hear(rig, HookKind.TURN_ENDED, text="Ok").show(chrome.box("● Ok"), then=MINUTE)
    assert outcomes(rig) == [("First", "interrupted"), *[("Second", "done")] * goes_on]
    assert rig.now.attention == ("done" if goes_on else None)


@pytest.mark.parametrize("mode", ["manual", "auto"])
def test_a_turn_that_the_servers_end_cut_off_needs_attention(mode):
    rig = Rig(mode)
    rig.session.carry_on()
    rig.show(chrome.box("❯ Do it"), then=MINUTE)
    assert standing(rig) == ("stalled", "degraded", "Its turn was cut off when the server stopped")
    assert rig.keys == []


def test_a_turn_that_a_crash_cut_off_needs_attention_after_a_restart():
    rig = at_work()
    rig.session.exited(137)
    rig.ask("restart")
    rig.session.restarted(2, resumed=True)
    rig.show(chrome.box("❯ Do it"), then=MINUTE)
    assert standing(rig) == ("stalled", "degraded", "Its turn was cut off by a restart")


def test_a_turn_that_leaves_a_shell_is_done_and_stays_so_when_the_shell_ends():
    left = chrome.box(*STARTED, "✻ Mused for 3s · 1 shell still running", footer="1 shell")
    rig = at_work().show(left, then=MINUTE)
    assert rig.now.attention == "done"
    assert rig.now.answer.endswith("Started it. (1 background shell still running)")
    assert "1 background shell still running" in rig.now.status_line

    ended = (*STARTED, '● Background command "Wait" completed (exit code 0)', "")
    rig.show(chrome.box(*ended, "✻ Musing… (0s)", footer="esc to interrupt"), then=500)
    assert rig.now.attention == "done"
    rig.show(chrome.box(*ended, "● It has ended.", "", "✻ Mused for 0s"), then=MINUTE)
    assert (rig.now.attention, rig.now.answer.splitlines()[-1]) == ("done", "It has ended.")


def remind_and_keep_the_error_on_screen(ms):
    rig = Rig("unattended").show(FAILED)
    rig.wait_for_key()
    rig.show(chrome.failed("API Error: 400 Something odd", draft="the message"))
    assert rig.wait_for_key(1000) == "\r"
    return rig.show(FAILED, then=ms)


def test_an_error_that_shows_briefly_after_a_reminder_is_not_held_against_it():
    rig = remind_and_keep_the_error_on_screen(1000)
    rig.show(chrome.thinking(), then=8000).show(FAILED, then=100)
    rig.show(chrome.box("● Fixed"), then=MINUTE)
    assert (rig.action_names, rig.alerts) == (["remind"], [])


def test_an_error_that_stays_is_escalated_and_logged_with_its_text():
    rig = remind_and_keep_the_error_on_screen(10_000)
    assert rig.action_names == ["remind", "escalate"]
    for action in rig.actions:
        assert action.reason.endswith(": API Error: 400 Something odd, with key [masked]")


def test_an_agent_at_a_prompt_is_in_a_turn_though_no_work_was_seen():
    rig = Rig("manual").show(chrome.command(), then=1000)
    assert rig.session.mid_turn
    assert not rig.type(chrome.ESC).show(chrome.box(), then=MINUTE).session.mid_turn
    assert not Rig("manual").show(chrome.trust(), then=1000).session.mid_turn
