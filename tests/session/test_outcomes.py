"""Questions, refusals, commands and late hooks: what is a turn, and how it has ended."""

import pytest

from tests.session import calls, chrome
from tests.session.calls import hear
from tests.session.rig import Rig
from tests.session.test_findings import alerts_of
from tests.session.test_queue import DONE, take, texts, working
from tests.session.test_takeover import taken_over
from tests.session.test_turn_log import finish, submit, told
from unstuck.core.hooks import HookEvent, HookKind
from unstuck.detect.turn.postscripts import NO_REPLY, REDONE

ASKS = "Which database should I target? I cannot go on."
FIXED = ("❯ Do it", "", "● Fixed", "")
UNKNOWN = "Unknown command: /checkout. Did you mean /checkup?"


def send(rig, text, screen):
    """Returns what was pasted."""
    rig.ask("send", text, then=0)
    pasted = rig.wait_for_key() if not rig.keys or rig.keys[-1] == "\r" else rig.keys[-1]
    rig.show(chrome.box(*FIXED, draft=text), then=0).wait_for_key()
    rig.show(screen, then=3000)
    return pasted.removeprefix("\x1b[200~").removesuffix("\x1b[201~")


def at_rest():
    return working().show(chrome.box(*FIXED), then=3000)


def test_a_question_needs_you_and_the_next_task_says_that_it_is_no_reply():
    rig = working("Go ahead").show(chrome.box(f"● {ASKS}"), then=2100)
    assert (rig.now.attention, rig.now.card.state) == ("stalled", "Needs you")
    hear(take(rig, f"Go ahead\n\n{NO_REPLY}"), HookKind.TURN_STARTED, text=rig.keys[0])
    hear(rig, HookKind.TURN_ENDED)
    assert rig.show(DONE, then=3000).session.turns[-1].message == "Go ahead"
    assert alerts_of(rig, "blocked") == [f"Task 1: It asks: {ASKS}"] == [rig.now.health.reason]


@pytest.mark.parametrize("reply", [submit, lambda rig, text: send(rig, text, chrome.thinking())])
def test_a_persons_own_message_is_the_reply(reply):
    rig = working().show(chrome.box(f"● {ASKS}"), then=3000)
    reply(rig, "Postgres")
    assert NO_REPLY not in "".join(rig.keys)
    assert (rig.show(DONE, then=3000).now.attention, rig.now.findings) == ("done", ())


def test_no_reminder_to_keep_going_answers_a_question():
    rig = working(mode="unattended", keep_going=1).show(chrome.box(f"● {ASKS}"), then=600_000)
    assert rig.keys == []


def test_an_offer_is_only_shown():
    rig = working().show(chrome.box("● Fixed it. Want me to add tests too?"), then=3000)
    assert (rig.now.attention, [each.kind for each in rig.now.findings]) == ("done", ["offer"])


@pytest.mark.parametrize(
    "rows", [(f"∷ {UNKNOWN}", "", "∷ Args from unknown skill: fix it"), (f"  ⎿  {UNKNOWN}",)]
)
def test_a_refused_message_is_not_done_and_borrows_no_answer(rows):
    rig = at_rest()
    send(rig, "/checkout fix it", chrome.box(*FIXED, *rows))
    assert told(rig)[1:] == [(2, "/checkout fix it", None, "refused")]
    assert rig.now.health.reason == f"Task 2: Its CLI refused the message: {UNKNOWN}"
    rig.session.enqueue("Next")
    assert texts(take(rig, "Next")) == []


def test_a_typo_in_the_terminal_calls_nobody():
    rig = at_rest().show(chrome.box(*FIXED, draft="/checkout")).type("\r")
    rig.show(chrome.box(*FIXED, f"∷ {UNKNOWN}"), then=9000)
    assert (len(rig.session.turns), rig.now.attention) == (1, None)


@pytest.mark.parametrize(
    "screen", [chrome.menu("Select model", "Large", "Small"), chrome.box(*FIXED, f"∷ {UNKNOWN}")]
)
def test_a_local_command_is_no_turn(screen):
    rig = at_rest()
    send(rig, "/model", screen)
    assert len(rig.session.turns) == 1


@pytest.mark.parametrize("spins_ms", [300, 9000])
def test_a_local_commands_spinner_is_no_turn_where_hooks_work(spins_ms):
    rig = hear(working(), HookKind.TURN_STARTED).show(chrome.box(*FIXED), then=3000)
    rig.show(chrome.box(*FIXED, draft="/context")).type("\r")
    rig.show(chrome.thinking(), then=spins_ms)
    assert len(rig.show(chrome.box(*FIXED), then=9000).session.turns) == 1


def test_a_slash_command_that_works_is_a_turn():
    rig = at_rest()
    send(rig, "/review", chrome.thinking())
    assert told(finish(rig, "● Fine"))[1:] == [(2, "/review", "Fine", "done")]


def test_an_answer_that_stood_there_before_is_not_the_turns():
    rig = at_rest()
    send(
        rig,
        "Again",
        chrome.box(*FIXED, "∷ A notice that no rule knows", "", "✻ Mused for 0s · done"),
    )
    assert told(rig.wait(10_000))[1][2] == ""


def test_a_turn_goes_on_while_hooks_report_calls_that_the_screen_does_not_show():
    rig = hear(working(hysteresis_ms=500), HookKind.TURN_STARTED, text="Do it")
    rig.show(chrome.box(*FIXED))
    for _ in range(4):
        assert rig.wait(2000).session.turns[-1].outcome == "running"
        hear(rig, HookKind.CALL, calls.command("true"))
    hear(rig, HookKind.TURN_ENDED, text="Fixed")
    assert told(rig.wait(600)) == [(1, "Do it", "Fixed", "done")]


def test_a_refusal_waits_for_no_end_hook():
    rig = Rig(hysteresis_ms=500).show(chrome.box(draft="/checkout")).type("\r")
    hear(rig, HookKind.TURN_STARTED, text="/checkout")
    rig.show(chrome.box("❯ /checkout", f"  ⎿  {UNKNOWN}"), then=1500)
    assert [turn.outcome for turn in rig.session.turns] == ["refused"]


def test_a_cli_that_is_slow_to_show_work_on_a_message_is_not_done():
    rig = at_rest()
    send(rig, "Again", chrome.box(*FIXED, "❯ Again", ""))
    assert (rig.wait(5000).now.attention, rig.now.card.state) == (None, "Working")
    rig.show(chrome.thinking(), then=3000).show(chrome.box("❯ Again", "", "● Twice"), then=3000)
    assert told(rig)[1:] == [(2, "Again", "Twice", "done")]


@pytest.mark.parametrize("after_ms", [100, 9000])
def test_a_start_hook_that_comes_after_the_end_begins_no_turn(after_ms):
    rig = hear(submit(Rig(), "Do it"), HookKind.TURN_ENDED, text="Fixed")
    hear(rig.show(chrome.box(*FIXED), then=after_ms), HookKind.TURN_STARTED, text="Do it")
    assert told(rig.wait(9000)) == [(1, "Do it", "Fixed", "done")]


def test_an_undo_is_told_through_the_hook_of_a_message_typed_in_the_terminal():
    rig, replies = at_rest(), []
    rig.session.note_undo("task 1", redo=False)
    for number in (1, 2):
        submit(rig, "Again").session.heard(HookEvent(HookKind.TURN_STARTED, number), replies.append)
    assert ("undone" in replies[0].reason, replies[1]) == (True, None)


def test_hooks_say_whether_a_tool_runs_where_the_screen_cannot():
    quick = chrome.box("● Running a command", "  ⎿  $ make", "", "✻ Musing… (1s)")
    call = {"call": calls.command("make"), "call_id": "c1"}
    rig = hear(working(), HookKind.CALL, **call).show(quick, then=9000)
    assert rig.now.activity.state == "tool_executing"
    rig.show(chrome.box("✻ Musing… (9s · thinking)"), then=3000)
    assert rig.now.activity.state == "tool_executing"
    hear(rig, HookKind.CALL_ENDED, **call).show(quick, then=2100)
    assert rig.now.activity.state == "thinking"


def test_an_undo_is_told_once_with_the_next_message_that_the_model_gets():
    rig = at_rest()
    rig.session.note_undo("task 1", redo=False)
    rig = taken_over(rig)
    assert send(rig, "/usage today", chrome.box(*FIXED)) == "/usage today"
    assert "undone (task 1)" in send(rig, "Again", chrome.thinking())
    assert send(finish(rig, "● Ok"), "More", chrome.thinking()) == "More"
    finish(rig, "● Ok").session.note_undo("task 1", redo=True)
    assert send(rig, "Last", chrome.thinking()) == f"Last\n\n{REDONE}"
