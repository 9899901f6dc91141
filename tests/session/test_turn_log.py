"""The list of turns, with hooks and without."""

import pytest

from tests.session import chrome
from tests.session.calls import hear
from tests.session.rig import Rig
from unstuck import limits
from unstuck.core.hooks import HookKind


def submit(rig, message):
    return rig.show(chrome.box(draft=message)).type("\r").show(chrome.thinking(), then=3000)


def finish(rig, *rows):
    return rig.show(chrome.box("❯ Do it", "", *rows), then=3000)


def told(rig):
    return [(turn.number, turn.message, turn.answer, turn.outcome) for turn in rig.session.turns]


def test_the_screen_alone_gives_the_message_and_the_reply():
    rig = submit(Rig(), "Do it")
    assert told(rig) == [(1, "Do it", None, "running")]
    finish(rig, "● Bash(ls)", "  ⎿  a.txt", "", "● One file:", "", "  - a.txt", "    is new")
    assert told(rig) == [(1, "Do it", "One file:\n\n- a.txt\n  is new", "done")]
    assert rig.now.answer == "One file:\n- a.txt\n  is new"
    assert rig.session.turns[0].ended_at - rig.session.turns[0].started_at >= 3000


def test_a_turn_with_no_reply_does_not_borrow_an_earlier_one():
    rig = submit(Rig(), "Do it").show(chrome.box("● Earlier", "", "❯ Do it"), then=3000)
    assert (rig.now.attention, rig.now.answer) == ("done", "")


def test_hooks_give_the_whole_of_both():
    rig, answer = submit(Rig(), "[Pasted text]"), "\n".join(f"line {n}" for n in range(60))
    hear(rig, HookKind.TURN_STARTED, text="A long\nmessage")
    hear(rig, HookKind.TURN_ENDED, text=answer)
    hear(rig, HookKind.TURN_ENDED, text="A subagent's", subagent="s1")
    hear(rig, HookKind.TURN_ENDED, text="A nested CLI's", conversation="other")
    assert told(rig) == [(1, "A long\nmessage", None, "running")]
    finish(rig, "  line 59")
    assert told(rig) == [(1, "A long\nmessage", answer, "done")]
    assert rig.now.answer.split("\n") == answer.split("\n")[-8:]
    assert finish(submit(rig, "Again"), "● Unheard").now.answer == "Unheard"


def test_a_turn_that_a_hook_calls_failed_is_not_done_whatever_the_screen_shows():
    rig = submit(Rig(), "Do it")
    hear(rig, HookKind.TURN_FAILED)
    finish(rig, "● Words that no rule knows")
    assert told(rig) == [(1, "Do it", None, "error")]
    assert rig.now.attention == "stalled"
    assert rig.now.health.reason == "Its turn was cut off by an error"
    assert finish(submit(rig, "Again"), "● Did it").now.attention == "done"


@pytest.mark.parametrize("whose", [{"subagent": "s1"}, {"conversation": "other"}])
def test_anothers_failure_does_not_fail_the_turn(whose):
    rig = submit(Rig(), "Do it")
    hear(rig, HookKind.TURN_STARTED, text="Do it")
    hear(rig, HookKind.TURN_FAILED, **whose)
    assert finish(rig, "● Did it").wait(1000).now.attention == "done"


def test_a_turn_that_goes_on_after_a_failure_is_done():
    rig = submit(Rig(), "Do it")
    hear(rig, HookKind.TURN_FAILED)
    hear(rig, HookKind.TURN_ENDED, text="Did it")
    assert finish(rig, "● Did it").now.attention == "done"


def test_a_queued_message_is_a_turn_of_its_own():
    rig = submit(Rig(), "One")
    for message in ("One", "Two"):
        hear(rig, HookKind.TURN_STARTED, text=message)
        hear(rig, HookKind.TURN_ENDED, text=f"Did {message}")
    finish(rig, "● Did Two")
    assert told(rig) == [(1, "One", "Did One", "done"), (2, "Two", "Did Two", "done")]


@pytest.mark.parametrize(
    ("end", "outcome"),
    [
        (lambda rig: finish(rig.type(chrome.ESC), "  ⎿  Interrupted"), "interrupted"),
        (lambda rig: rig.show(chrome.failed("API Error: 500"), then=3000), "error"),
        (lambda rig: rig.session.exited(1), "error"),
        (lambda rig: rig.session.exited(143, on_request=True), "interrupted"),
        (lambda rig: rig.show(chrome.retrying(), then=9000), "running"),
    ],
)
def test_outcomes(end, outcome):
    rig = submit(Rig("manual"), "Do it")
    end(rig)
    assert told(rig) == [(1, "Do it", None, outcome)]


def test_numbers_go_on_after_an_error_and_a_restart():
    rig = submit(Rig("manual"), "One").show(chrome.failed("API Error: 500"), then=3000)
    submit(rig, "Two").session.restarted(7, resumed=True)
    finish(submit(rig, "Three"), "● Done")
    assert told(rig) == [
        (1, "One", None, "error"),
        (2, "Two", None, "interrupted"),
        (3, "Three", "Done", "done"),
    ]


def test_the_list_and_its_texts_are_bounded(monkeypatch):
    monkeypatch.setattr(limits, "TURNS", 2)
    rig = Rig()
    for _ in range(3):
        hear(submit(rig, "Do it"), HookKind.TURN_ENDED, text="x" * 300_000)
        finish(rig, "● x")
    assert [turn.number for turn in rig.session.turns] == [2, 3]
    answer = rig.session.turns[-1].answer
    assert (len(answer), answer[-18:]) == (limits.TURN_TEXT_CHARACTERS, "[cut at the limit]")


def test_a_plain_program_s_answer_leaves_out_the_echo_and_borders():
    rig = Rig(cli="other").show(">>> ", then=100)
    rig.ask("send", "report()", then=0)
    rig.show("report()\n", then=500)
    for number in range(30):
        rig.show(f"{'─' * 20}\n" if number < 29 else "Nothing is left to report\n", then=100)
    assert rig.show(">>> ", then=6000).now.answer == "Nothing is left to report"


@pytest.mark.parametrize("screen", [chrome.box("● Words that no rule knows"), chrome.thinking()])
@pytest.mark.parametrize("pause", [100, 1000, 5000])
def test_a_heard_failure_stands_however_soon_the_next_message_comes(screen, pause):
    rig = submit(Rig(), "One")
    hear(hear(rig, HookKind.TURN_STARTED, text="One"), HookKind.TURN_FAILED)
    rig.show(screen, then=pause).type("Two\r")
    hear(rig, HookKind.TURN_STARTED, text="Two")
    finish(hear(rig.show(chrome.thinking(), then=3000), HookKind.TURN_ENDED), "● Did it")
    assert told(rig) == [(1, "One", None, "error"), (2, "Two", "Did it", "done")]


def test_a_cli_that_quits_at_work_has_not_done_its_turn():
    rig = submit(Rig(), "Do it")
    rig.session.exited(0)
    assert told(rig) == [(1, "Do it", None, "interrupted")]


def test_a_cli_that_quits_after_its_answer_has_done_its_turn():
    rig = submit(Rig(), "Do it").show(chrome.box("❯ Do it", "", "● Did it"), then=500)
    rig.session.exited(0)
    assert told(rig) == [(1, "Do it", "Did it", "done")]


def test_an_error_that_leaves_the_screen_is_no_answer():
    rig = submit(Rig("manual"), "Do it").show(chrome.failed("API Error: 500"), then=3000)
    now = rig.show(chrome.box("● An old reply"), then=9000).now
    assert (now.attention, now.health.reason) == ("stalled", "Its turn was cut off by an error")


def take_the_message(rig):
    while "\x1b[200~" not in rig.wait_for_key() and len(rig.keys[-1]) < 10:
        rig.show(chrome.box("  ⎿  Interrupted"))
    rig.show(chrome.box(draft="the message"))
    assert rig.wait_for_key() == "\r"
    return finish(rig.show(chrome.thinking(), then=3000), "● Went on")


def deny_with_a_reason(rig):
    rig.show(chrome.command("rm -rf src"), then=1000)
    rig.session.deny(None, lambda _: None, "Keep it")
    rig.show(chrome.box("  ⎿  Interrupted"), then=0)


@pytest.mark.parametrize(
    "trouble",
    [
        lambda rig: rig.show(chrome.command("rm -rf src")),
        lambda rig: rig.show(chrome.failed("API Error: 500")),
        deny_with_a_reason,
    ],
)
def test_a_follow_up_belongs_to_the_task_that_it_follows(trouble):
    rig = submit(Rig("unattended"), "One")
    trouble(rig)
    finish(submit(take_the_message(rig), "Two"), "● Did it")
    assert [(turn.number, turn.task) for turn in rig.session.turns] == [(1, 1), (2, 1), (3, 2)]


def test_a_message_that_the_cli_queued_is_a_task_and_its_own_notice_is_not():
    rig = hear(submit(Rig(), "One"), HookKind.TURN_STARTED, text="One").type("Two\r")
    for message in ("Two", "<task-notification>"):
        hear(hear(rig, HookKind.TURN_ENDED, text="Done"), HookKind.TURN_STARTED, text=message)
    assert [turn.task for turn in rig.session.turns] == [1, 2, 2]


def test_a_message_that_waits_to_be_typed_does_not_name_a_persons_own():
    rig = Rig().show(chrome.box())
    assert not rig.ask("send", "Later", then=10).finished
    assert told(submit(rig, "Mine"))[0] == (1, "Mine", None, "running")
