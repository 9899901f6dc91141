"""The approval machine, by mode."""

import pytest

from tests.session import chrome
from tests.session.rig import RAW_MODE, Rig
from unstuck.core.host import Waiting
from unstuck.shapes import Mode

HOUR = 3_600_000
DANGEROUS = chrome.command("rm -rf src")


@pytest.mark.parametrize(
    ("screen", "manual", "auto", "unattended"),
    [
        (chrome.command(), None, "1", "1"),
        (chrome.edit("src/app.py"), None, "1", "1"),
        (chrome.edit("../../etc/hosts"), None, None, None),
        (DANGEROUS, None, None, None),
        (chrome.plan(), None, None, "2"),
        (chrome.trust(), None, None, None),
        (chrome.question(), None, None, None),
        (chrome.limit("Upgrade your plan", "Stop and wait"), None, None, None),
        (chrome.menu("Update available!", "Update now", "Skip"), None, None, None),
        (chrome.box("● Shall I? 1. Yes, migrate now"), None, None, None),
        (chrome.box(draft="half a thought"), None, None, None),
        (chrome.thinking(), None, None, None),
    ],
)
def test_what_each_mode_types_in_the_first_minute(screen, manual, auto, unattended):
    for mode, key in (("manual", manual), ("auto", auto), ("unattended", unattended)):
        assert Rig(mode).show(screen, then=60_000).keys[:1] == ([key] if key else [])


def test_the_phases_of_a_routine_prompt():
    rig = Rig().show(chrome.command())
    assert rig.phase == "prompt_detected"
    assert rig.wait(100).phase == "countdown"
    deadline = rig.now.approval.deadline
    assert rig.now.attention is None
    assert rig.wait_for_key() == "1"
    assert (rig.phase, rig.actions[0].timestamp, rig.ms) == ("approving", deadline, 2108)
    assert rig.show(chrome.thinking()).phase == "idle"
    [action] = rig.actions
    assert (action.actor, action.prompt_id, action.subject) == ("countdown", "p1", "npm test")
    assert rig.outcomes == ["approved_automatically"]


@pytest.mark.parametrize(
    ("folder", "held"), [("~/shop", False), ("/srv/shop/src", False), ("/etc/\n nginx", True)]
)
def test_a_command_is_judged_in_the_folder_that_its_dialog_names(folder, held):
    screen = chrome.command("touch notes").replace(" Do you", f" Runs in {folder}\n\n Do you")
    assert bool(Rig().show(screen).now.prompt.hold) == held


def test_a_hold_is_given_in_every_mode():
    assert "src" in Rig("manual").show(DANGEROUS).now.prompt.hold
    assert Rig("manual").show(chrome.command()).now.prompt.hold is None


def test_a_prompt_that_ignores_its_key_gets_three_tries_and_is_held():
    rig = Rig().show(chrome.command(), then=HOUR)
    assert rig.pty.written == [(2108, "1"), (5108, "1"), (8108, "1")]
    assert (rig.phase, rig.now.attention) == ("held", "prompt")


def test_no_key_is_added_behind_one_that_has_not_been_read():
    rig = Rig().show(chrome.command())
    rig.wait_for_key()
    rig.pty.unread = True
    assert (rig.wait(HOUR).keys, rig.phase) == (["1"], "held")


def test_queued_identical_prompts_get_one_key_each():
    rig = Rig()
    for ran in range(4):
        rig.show(chrome.command(ran=ran)).wait_for_key()
    rig.show(chrome.box("● Done"), then=HOUR)
    assert [action.prompt_id for action in rig.actions] == ["p1", "p2", "p3", "p4"]


def test_the_screen_is_read_again_just_before_the_key():
    rig = Rig().show(chrome.command(), then=2107)
    assert rig.show(DANGEROUS, then=HOUR).keys == []


def test_a_key_waits_while_the_dialog_is_away():
    rig = Rig().show(chrome.command(), then=2000).show(chrome.drawn(""), then=300)
    assert rig.keys == []
    assert rig.show(chrome.command()).wait_for_key() == "1"


def test_a_cancel_lasts_until_the_mode_changes():
    rig = Rig().show(chrome.command(), then=500)
    rig.session.cancel_countdown("p1")
    assert (rig.wait(HOUR).phase, rig.keys) == ("held", [])
    rig.session.set_paused(paused=True)
    rig.session.set_paused(paused=False)
    assert rig.wait(HOUR).keys == []
    rig.session.set_mode(Mode.UNATTENDED, None)
    assert rig.wait_for_key(3000) == "1"


@pytest.mark.parametrize("key", ["\x0f", "x"])
def test_a_cancel_survives_a_key_that_only_redraws(key):
    rig = Rig().show(chrome.command(), then=500)
    rig.session.cancel_countdown("p1")
    rig.type(key).show(chrome.drawn(""), then=300).show(chrome.command(), then=HOUR)
    assert (rig.keys, rig.now.prompt.id) == ([], "p1")


def test_a_persons_refusal_that_is_slow_to_take_is_not_overruled():
    assert Rig().show(chrome.command()).type(chrome.ESC).wait(50_000).keys == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rig: setattr(rig.pty, "shell", True),
        lambda rig: setattr(rig.pty, "unread", True),
        lambda rig: rig.session.ending_on_request(),
        lambda rig: rig.ask("restart"),
    ],
    ids=["a shell is left", "unread keys", "being killed", "being restarted"],
)
def test_no_key_goes_to_a_dialog_that_will_not_get_it(spoil):
    rig = Rig("unattended").show(chrome.command(), then=500)
    spoil(rig)
    assert rig.wait(HOUR).keys == []


@pytest.mark.parametrize("ending", ["", "\r"])
def test_the_echo_of_a_typed_question_is_no_prompt(ending):
    rig = Rig(cli="other").show("note ").type(f"is it ok?{ending}")
    rig.show("is it ok?" + ending.replace("\r", "\n"), then=HOUR)
    assert (rig.keys, rig.now.prompt) == ([], None)


@pytest.mark.parametrize(("typed", "keys"), [("ab", []), ("ab\x7f\x7f", ["y\r"])])
def test_a_line_that_was_typed_ahead_is_not_completed(typed, keys):
    assert Rig(cli="other").type(typed).show("Continue? [y/N] ", then=4000).keys == keys


def test_a_recalled_draft_is_not_submitted_by_the_ladder():
    rig = Rig(cli="other")
    rig.pty.line = RAW_MODE
    assert rig.show("note ").type("\x1b[A").show("is it ok?", then=HOUR).keys == []


def test_a_stray_key_holds_for_a_minute():
    rig = Rig().show(chrome.command(), then=500).type("\x1b[B")
    assert rig.wait(59_999).phase == "held"
    assert rig.wait(1).phase == "countdown"


@pytest.mark.parametrize("data", ["\x1b[I", "\x1b[O", "\x1b[<35;4;9M", "\x1b[?1;2c", "\x1b[3;1R"])
def test_what_a_terminal_sends_by_itself_is_no_persons_key(data):
    assert Rig().show(chrome.command(), then=500).type(data).phase == "countdown"


def test_what_a_terminal_sends_by_itself_does_not_run_together_with_a_denial():
    rig = Rig("manual").show(chrome.command(), then=2000)
    rig.ask("deny", None, then=0)
    denied_at = rig.show(chrome.box(), then=0).ms
    for report, pause in (("\x1b[O", 100), ("\x1b[I", 300), ("\x1b[3;1R", 0)):
        rig.session.typed(report)
        rig.wait(pause)
    written = [(ms - denied_at, keys) for ms, keys in rig.pty.written]
    assert written == [(0, "\x1b"), (158, "\x1b[O"), (158, "\x1b[I"), (400, "\x1b[3;1R")]


@pytest.mark.parametrize(
    ("follow", "then_written"),
    [
        (lambda session: session.output("\x1b[5n"), "\x1b[0n"),
        (lambda session: session.typed("a"), "a"),
    ],
)
def test_a_reply_or_a_persons_key_waits_until_the_esc_is_read_and_no_longer(follow, then_written):
    rig = Rig("manual").show(chrome.command(), then=2000)
    rig.pty.reply = rig.pty.write
    rig.ask("deny", None, then=0)
    rig.pty.unread = True
    follow(rig.session)
    assert rig.wait(1000).keys == [chrome.ESC]
    rig.pty.unread = False
    assert rig.wait(100).keys == [chrome.ESC]
    assert rig.wait(100).keys == [chrome.ESC, then_written]


@pytest.mark.parametrize(("leaves_after", "waits"), [(1000, 1608), (9000, 3150)])
def test_a_report_waits_for_a_cli_that_is_slow_to_read_a_denial(leaves_after, waits):
    rig = Rig("manual").show(chrome.command(), then=2000)
    rig.ask("deny", None, then=0)
    denied_at = rig.ms
    rig.session.typed("\x1b[O")
    rig.wait(leaves_after).show(chrome.box(), then=1000)
    assert [(ms - denied_at, keys) for ms, keys in rig.pty.written] == [
        (0, "\x1b"),
        (waits, "\x1b[O"),
    ]


@pytest.mark.parametrize(("verb", "key"), [("approve", "1"), ("deny", "\x1b")])
def test_a_click_answers_though_its_focus_report_is_still_unread(verb, key):
    rig = Rig("manual").show(chrome.command(), then=2000).type("\x1b[O")
    rig.pty.unread = True
    rig.ask(verb, *[None] * (2 if verb == "approve" else 1), then=20)
    assert rig.keys == []
    rig.pty.unread = False
    assert rig.wait(500).keys == [key]


def test_steady_typing_holds_a_prompt_when_its_time_is_up():
    rig = Rig().type("a").show(chrome.command())
    for _ in range(9):
        assert rig.type("\x1b[B").wait(500).phase == "prompt_detected"
    assert (rig.type("\x1b[B").wait(500).phase, rig.wait(50_000).keys) == ("held", [])


@pytest.mark.parametrize("stop", [{"paused": True}, {"mode": Mode.MANUAL, "until": None}])
def test_pausing_or_going_manual_stops_a_countdown(stop):
    rig = Rig().show(chrome.command(), then=500)
    (rig.session.set_paused if "paused" in stop else rig.session.set_mode)(**stop)
    assert (rig.wait(HOUR).keys, rig.phase) == ([], "held")
    assert rig.now.status_line.endswith("(auto-approve OFF)")


def test_a_mode_falls_back_at_its_time():
    rig = Rig("manual")
    rig.session.set_mode(Mode.UNATTENDED, rig.session.clock.epoch + HOUR)
    assert rig.show(chrome.box(), then=HOUR - 1).now.approval.mode == "unattended"
    assert (rig.wait(1).now.approval.mode, rig.now.approval.until) == ("manual", None)


def test_without_an_audit_log_automation_holds_and_a_person_can_still_answer():
    rig = Rig()
    rig.audit_fails = True
    assert rig.show(chrome.command(), then=60_000).keys == []
    assert "No space left" in rig.now.prompt.hold
    rig.ask("approve", "p1", None)
    assert rig.keys == ["1"]


@pytest.mark.parametrize("moves", [True, False])
def test_enter_follows_an_arrow_only_once_the_selection_has_moved(moves):
    rig = Rig("unattended", trust_folders=True).show(chrome.trust())
    assert rig.wait_for_key() == "\x1b[B"
    rig.show(chrome.trust(selected=int(moves)), then=2000)
    assert rig.keys == (["\x1b[B", "\r"] if moves else ["\x1b[B"])


def test_a_stated_choice_gets_its_yes_and_not_enter():
    assert Rig(cli="other").show("Continue? [y/N] ").wait_for_key() == "y\r"


@pytest.mark.parametrize(
    ("reaction", "keys"),
    [("y", ["y", "\r"]), ("y\nWorking", ["y"]), ("", ["y", "\r"]), ("\rContinue? [y/N] ", ["y"])],
)
def test_out_of_line_mode_enter_follows_only_a_reply_that_was_not_acted_on(reaction, keys):
    rig = Rig(cli="other")
    rig.pty.line = RAW_MODE
    rig.show("Continue? [y/N] ").wait_for_key()
    assert (rig.show(reaction, then=0) if reaction else rig).wait(2000).keys == keys


def test_nothing_is_typed_ahead_of_a_read():
    rig = Rig(cli="other")
    rig.pty.waits = Waiting.ELSEWHERE
    assert rig.show("Continue? [y/N] ", then=60_000).keys == []
    rig.pty.waits = Waiting.READING
    assert rig.wait_for_key(5000) == "y\r"


@pytest.mark.parametrize(
    ("between", "most"), [("Invalid input.\n", 3), ("", 25), ("Copied.\n", 25)]
)
def test_a_line_that_is_asked_again_is_not_approved_for_ever(between, most):
    rig = Rig(cli="other").show("Continue? [y/N] ")
    for _ in range(40):
        if rig.wait(200).phase == "countdown":
            rig.wait_for_key()
            rig.show(f"y\n{between}Continue? [y/N] ")
    assert len(rig.keys) == most


def test_the_ladder_climbs_while_the_question_is_asked_again_and_then_holds():
    rig = Rig(cli="other").show("Shall I carry on? ")
    for _ in range(6):
        rig.show(rig.wait_for_key().replace("\r", "\n") + "Shall I carry on? ")
    assert rig.wait(HOUR).pty.written == [
        *((2508, "\r"), (5008, "y\r"), (7508, "1\r")),
        *((10008, "\r"), (10308, "\r"), (10608, "\r")),
    ]
    assert rig.phase == "held"


def test_the_ladder_stops_at_another_question():
    rig = Rig(cli="other").show("Shall I carry on? ")
    rig.wait_for_key()
    assert rig.show("\nDelete everything? ", then=60_000).keys == ["\r"]


def test_the_ladder_starts_again_after_real_work():
    rig = Rig(cli="other").show("Shall I carry on? ")
    for _ in range(3):
        rig.wait_for_key()
        rig.show("\nBatch done\n", then=4000).show("Shall I carry on? ")
    assert rig.keys == ["\r"] * 3


def test_the_ladder_does_not_chat_for_ever():
    rig = Rig(cli="other")
    for topic in "abcdefg":
        rig.show(f"\nShall we talk about {topic * 3}? ", then=4000)
    assert (rig.keys, rig.now.attention) == (["\r"] * 6, "prompt")


def test_a_question_that_got_its_enter_is_not_asked_by_the_prompt_under_it():
    rig = Rig(cli="other").show("Load it? [Y/n] ").type("\r").show("\n> ", then=20_000)
    assert (rig.now.prompt, rig.keys) == (None, [])


def test_without_pty_state_there_is_no_blind_key_and_the_rest_works():
    rig = Rig("unattended", "other")
    rig.pty.waits = Waiting.UNKNOWN
    assert (rig.show("Shall I carry on? ", then=HOUR).keys, rig.now.attention) == ([], "prompt")
    assert rig.show("\nContinue? [y/N] ").wait_for_key() == "y\r"


def test_the_notice_stays_under_a_dialog():
    rig = Rig().show(chrome.box(footer="⏵⏵ auto mode on")).show(chrome.command())
    assert "guard is not in effect" in rig.now.approval.notice
    assert rig.show(chrome.box()).now.approval.notice is None
