"""A person's answers and messages, and what is learned from them."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.host import Waiting
from unstuck.shapes import Mode

PASTED = "\x1b[200~Hello\x1b[201~"


def test_a_person_overrides_the_guard_and_is_never_retried():
    rig = Rig().show(chrome.command("rm -rf src"))
    assert rig.ask("approve", "p1", None, then=60_000).code is None
    assert (rig.keys, rig.phase) == (["1"], "held")


def test_a_second_answer_is_not_queued_behind_an_unread_one():
    rig = Rig("manual").show(chrome.command())
    rig.ask("approve", "p1", None, then=5000)
    rig.pty.unread = True
    assert (rig.ask("approve", "p1", None, then=4000).code, rig.keys) == (1005, ["1"])


def test_a_change_of_mode_does_not_overrule_a_denial_that_has_not_taken_yet():
    rig = Rig("manual").show(chrome.command())
    rig.ask("deny", "p1", then=5000)
    rig.session.set_mode(Mode.AUTO, None)
    assert rig.wait(600_000).keys == [chrome.ESC]


def test_a_key_waits_until_a_fresh_dialog_takes_keys():
    rig = Rig("manual").show(chrome.command())
    rig.ask("approve", None, None)
    assert rig.pty.written == [(308, "1")]


def test_a_stale_or_missing_prompt_gets_no_key():
    rig = Rig("manual").show(chrome.box())
    assert rig.ask("approve", None, None).code == 1002
    rig.show(chrome.command()).type("1").show(chrome.command("rm -rf src"))
    assert (rig.ask("approve", "p1", None).code, rig.ask("deny", "p1").code) == (1002, 1002)
    assert rig.keys == []


def test_of_two_answers_one_wins():
    rig = Rig("manual").show(chrome.command())
    first, second = rig.ask("approve", "p1", None, then=0), rig.ask("deny", "p1", then=2000)
    assert (first.code, second.code, rig.keys) == (None, 1002, ["1"])


def test_a_click_just_after_a_key_in_the_terminal_loses():
    rig = Rig("manual").show(chrome.command(), then=1000).type("1")
    click = rig.ask("approve", "p1", None, then=100)
    rig.show(chrome.command(ran=1), then=1000)
    assert (click.code, rig.keys) == (1002, [])


def test_the_countdown_does_not_overtake_a_denial():
    rig = Rig(countdown_ms=0).show(chrome.command())
    rig.ask("deny", "p1")
    assert rig.keys == [chrome.ESC]


@pytest.mark.parametrize(
    ("option", "code", "keys"), [("2", None, ["2"]), ("9", -32602, []), (None, -32602, [])]
)
def test_a_menu_needs_an_option(option, code, keys):
    rig = Rig().show(chrome.question())
    assert (rig.ask("approve", None, option, then=2000).code, rig.keys) == (code, keys)


def test_force_sends_enter_with_no_prompt():
    rig = Rig("manual").show(chrome.box(draft="a draft"))
    rig.ask("force")
    assert (rig.pty.written, rig.action_names) == ([(20, "\r")], ["force"])


def test_force_waits_until_a_new_dialog_takes_keys():
    rig = Rig("manual").show(chrome.command())
    rig.ask("force", then=200)
    assert rig.keys == []
    assert rig.wait(200).keys == ["\r"]


def test_a_command_can_be_allowed_for_the_project_from_now_on():
    rig = Rig().show(chrome.command("rm -rf src"))
    assert rig.now.prompt.can_allow_here
    rig.ask("allow_here", "p1")
    assert rig.show(chrome.command("rm -rf src", ran=1)).wait_for_key(4000) == "1"
    assert rig.show(chrome.command("rm -rf src docs"), then=60_000).keys == ["1", "1"]


def test_a_hold_pattern_wins_over_allowing():
    rig = Rig(hold=("^npm test",)).show(chrome.command())
    assert (rig.now.prompt.can_allow_here, rig.ask("allow_here", "p1").code) == (False, -32602)


@pytest.mark.parametrize(
    ("question", "typed", "after", "learned"),
    [
        ("Shall I carry on? ", "y\r", "Going", "y\r"),
        ("Shall I carry on? ", "\r", "Going", "\r"),
        ("Shall I carry on? ", "no\r", "Stopped", None),
        ("Shall I carry on? ", "hunter2\r", "Going", None),
        ("Shall I carry on? ", "\r", "Shall I carry on? ", None),
        ("Shall I delete it all? ", "y\r", "Gone", None),
        ("Continue? [y/N] ", "y\r", "Going", None),
        ("package name: (shop) ", "\r", "Going", None),
    ],
)
def test_what_is_learned_from_typing(question, typed, after, learned):
    rig = Rig("manual", "other").show(question)
    for key in typed[:-1]:
        rig.type(key).show(key, then=100)
    rig.type("\r").show(f"\n{after}", then=1000)
    assert list(rig.memory.prompts.values()) == ([learned] if learned else [])
    assert rig.action_names == (["learn"] if learned else [])


def test_a_learned_prompt_has_full_score_and_its_key():
    rig = Rig(cli="other")
    rig.pty.waits = Waiting.UNKNOWN
    rig.show("Shall I carry on? ", then=9000).type("yes\r").show("yes\nGoing\n", then=9000)
    assert rig.show("Shall I carry on? ").now.prompt.score == 4
    assert (rig.wait_for_key(2200), rig.actions[-1].actor) == ("yes\r", "countdown")


def test_a_standard_dialog_is_not_learned_after_a_cancel_and_the_guard_still_holds():
    rig = Rig().show(chrome.command(), then=500)
    rig.session.cancel_countdown(None)
    rig.ask("approve", None, None)
    rig.show(chrome.thinking()).show(chrome.command("rm -rf src"), then=60_000)
    assert (rig.action_names, rig.keys) == (["approve"], ["1"])


def test_a_message_is_pasted_then_entered_then_confirmed():
    rig = Rig("manual").show(chrome.box())
    request = rig.ask("send", "Hello", then=1000)
    assert (rig.keys, request.finished) == ([PASTED], False)
    rig.show(chrome.box(draft="Hello"), then=300)
    assert (rig.keys, request.finished) == ([PASTED, "\r"], False)
    rig.show(chrome.thinking())
    assert (request.code, rig.actions) == (None, [])


def test_enter_waits_for_a_list_of_completions_to_settle():
    rig = Rig("manual").show(chrome.box())
    rig.ask("send", "/quit", then=1000)
    rig.show(chrome.box(draft="/quit", footer="clear"), then=800).show(
        chrome.box("● quit", draft="/quit")
    )
    assert rig.wait(900).keys == ["\x1b[200~/quit \x1b[201~"]
    assert rig.wait_for_key(200) == "\r"


@pytest.mark.parametrize(("reaction", "code"), [(chrome.thinking(), None), (None, 1007)])
def test_a_message_that_the_box_never_shows_is_confirmed_only_by_a_reaction(reaction, code):
    rig = Rig("manual").show(chrome.box())
    request = rig.ask("send", "Hello", then=4000)
    if reaction:
        rig.show(reaction)
    assert (rig.wait(20_000).keys, request.code) == ([PASTED, "\r"], code)


def test_a_dialog_that_comes_between_paste_and_enter_gets_no_enter():
    rig = Rig("manual").show(chrome.thinking())
    request = rig.ask("send", "Hello", then=1000)
    rig.show(chrome.thinking(draft="Hello")).show(chrome.command(), then=1000)
    assert (request.code, rig.keys) == (1005, [PASTED])


def test_a_box_that_only_flashes_before_a_dialog_gets_no_message():
    rig = Rig("manual")
    request = rig.ask("send", "Hello")
    rig.show(chrome.box(), then=200).show(chrome.trust(), then=1000)
    assert (request.code, rig.keys) == (1005, [])


@pytest.mark.parametrize(
    ("screen", "text", "code"),
    [
        (chrome.command(), "Hello", 1005),
        (chrome.box(draft="mine"), "Hello", 1005),
        (chrome.box() + "\r\n\x1b[?25huser@host:~$ ", "Hello", 1004),
        (chrome.box(), "Hello\x1b[201~\r", -32602),
        (chrome.box(), "Hello \ud83d", -32602),
        (chrome.drawn("Loading"), "Hello", 1007),
    ],
)
def test_a_message_that_can_not_go_into_an_empty_box_is_refused(screen, text, code):
    rig = Rig("manual").show(chrome.box()).show(screen)
    assert (rig.ask("send", text, then=100_000).code, rig.keys) == (code, [])


def test_a_message_is_not_typed_ahead_of_a_question():
    rig = Rig("manual", "other")
    rig.pty.waits = Waiting.ELSEWHERE
    request = rig.ask("send", "yes", then=2000)
    rig.show("Delete everything? [y/N] ")
    assert (request.code, rig.keys) == (1005, [])


def test_a_line_too_long_for_the_terminal_is_refused_and_not_cut():
    rig = Rig("manual", "other").show("ready\n")
    assert (rig.ask("send", "x" * 5000).code, rig.keys) == (1006, [])


@pytest.mark.parametrize(
    ("reply", "keys", "code"),
    [("> ", ["one\r", "\r", "two\r"], None), ("Delete everything? [Y/n] ", ["one\r"], 1005)],
)
def test_each_line_of_a_message_waits_for_a_read_that_asks_nothing(reply, keys, code):
    rig = Rig("manual", "other").show("> ")
    request = rig.ask("send", "one\n\ntwo", then=0)
    rig.pty.waits = Waiting.ELSEWHERE
    assert rig.show("one\n", then=3000).keys == ["one\r"]
    rig.pty.waits = Waiting.READING
    assert (rig.show(reply, then=1000).keys, request.code) == (keys, code)


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_an_answer_is_not_left_in_the_terminal_for_the_next_question(answer):
    rig = Rig("manual", "other").show("Continue? [y/N] ", then=3000)
    rig.pty.waits = Waiting.ELSEWHERE
    request = rig.ask(answer, *[None] * (2 if answer == "approve" else 1), then=10_000)
    assert (request.code, rig.keys) == (1007, [])


def test_an_answer_waits_for_a_program_that_is_slow_to_read():
    rig = Rig("manual", "other").show("Continue? [y/N] ", then=3000)
    rig.pty.waits = Waiting.ELSEWHERE
    request = rig.ask("approve", None, None, then=1000)
    assert rig.keys == []
    rig.pty.waits = Waiting.READING
    assert ("".join(rig.show("", then=2500).keys), request.code) == ("y\r", None)
