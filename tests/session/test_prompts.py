"""When a prompt appears, when it goes, and when it is a new one."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.host import LineSettings, Waiting

BLANK = chrome.drawn("")


def prompt_id(rig):
    return rig.now.prompt and rig.now.prompt.id


def test_a_dialog_is_reported_within_milliseconds_of_its_last_byte():
    rig = Rig("manual").show(chrome.thinking()).show(chrome.command(), then=10)
    assert (rig.now.prompt.kind, rig.now.prompt.subject) == ("command", "npm test")
    assert [option.kind for option in rig.now.prompt.options] == [
        "allow_once",
        "allow_always",
        "reject",
    ]
    assert (rig.now.activity.state, rig.now.attention) == ("waiting", "prompt")


def test_a_half_drawn_frame_is_not_read():
    rig = Rig("manual").show("\x1b[?2026h" + chrome.command(), then=200)
    assert prompt_id(rig) is None
    assert prompt_id(rig.show("\x1b[?2026l")) == "p1"


@pytest.mark.parametrize(("resized", "stays", "gone"), [(False, 390, 420), (True, 990, 1020)])
def test_it_goes_after_an_absence(resized, stays, gone):
    rig = Rig("manual").show(chrome.command(), then=1000)
    if resized:
        rig.session.resize(90, 30)
    assert prompt_id(rig.show(BLANK, then=stays)) == "p1"
    assert prompt_id(rig.wait(gone - stays)) is None


def test_it_goes_at_once_when_it_is_seen_answered():
    rig = Rig("manual").show(chrome.command()).type("1").show(chrome.thinking())
    assert prompt_id(rig) is None
    assert rig.outcomes == ["answered_in_terminal"]


@pytest.mark.parametrize(
    ("key", "screens", "same"),
    [
        ("1", [chrome.thinking(), chrome.command()], False),
        ("1", [chrome.command(ran=1)], False),
        ("1", [chrome.command()], True),
        (None, [chrome.thinking(), chrome.command()], True),
        (None, [chrome.command(ran=1)], True),
        ("\x1b[B", [chrome.command(ran=1, selected=1)], True),
        ("\x1b[I", [BLANK, chrome.command()], True),
        (None, [chrome.command("npm run build")], False),
    ],
    ids=["vanished", "queued", "ignored", "flicker", "no key", "arrow", "focus", "another"],
)
def test_the_same_dialog_is_new_only_after_a_key_that_took(key, screens, same):
    rig = Rig("manual").show(chrome.command())
    if key:
        rig.type(key)
    for screen in screens:
        rig.show(screen, then=210)
    rig.wait(400)
    assert prompt_id(rig) == ("p1" if same else "p2")


def test_a_transcript_that_moves_just_before_the_dialog_leaves_starts_no_prompt():
    rig = Rig("manual").show(chrome.command()).type("1").show(chrome.command(ran=1), then=250)
    rig.show(chrome.thinking())
    assert (prompt_id(rig), len(rig.outcomes)) == (None, 1)


def test_a_cancel_survives_a_long_flicker():
    rig = Rig().show(chrome.command(), then=500)
    rig.session.cancel_countdown(None)
    rig.show(BLANK, then=3000).show(chrome.command(), then=100_000)
    assert (prompt_id(rig), rig.phase, rig.keys) == ("p1", "held", [])


@pytest.mark.parametrize(
    ("text", "waits", "score", "quiet"),
    [
        ("Continue? [y/N] ", Waiting.READING, 4, 0),
        ("Continue? [y/N] ", Waiting.UNKNOWN, 3, 0),
        ("Shall I carry on? ", Waiting.READING, 3, 0),
        ("Shall I carry on? ", Waiting.UNKNOWN, 2, 2500),
        ("Shall I carry on?\n", Waiting.READING, 2, 2500),
        ("Shall I carry on?\n", Waiting.UNKNOWN, 1, 5000),
    ],
)
def test_a_lower_score_needs_more_quiet(text, waits, score, quiet):
    rig = Rig("manual", "other")
    rig.pty.waits = waits
    if quiet:
        assert rig.show(text, then=quiet).now.prompt is None
        rig.wait(20)
    else:
        rig.show(text)
    assert rig.now.prompt.score == score


def test_a_read_and_a_cursor_alone_are_no_prompt():
    assert Rig("manual", "other").show("Ready", then=9000).now.prompt is None


@pytest.mark.parametrize("text", ["Continue? [y/N] ", "PIN> ", ""])
def test_a_line_read_with_echo_off_is_a_secret(text):
    rig = Rig("unattended", "other")
    rig.pty.line = LineSettings(line_mode=True, echo=False)
    rig.show(text, then=3_600_000)
    assert (rig.now.prompt.kind, rig.keys) == ("secret", [])


def test_an_answered_question_is_not_asked_again_by_the_silence_after_it():
    rig = Rig("manual", "other").show("Shall I carry on? ").type("\r")
    rig.pty.waits = Waiting.ELSEWHERE
    assert rig.show("\n", then=8000).now.prompt is None


def test_a_read_with_echo_off_and_no_output_at_all_is_a_secret():
    rig = Rig("auto", "other")
    rig.pty.line = LineSettings(line_mode=True, echo=False)
    assert (rig.wait(60_000).now.prompt.kind, rig.keys) == ("secret", [])


@pytest.mark.parametrize(
    ("printed", "kind"),
    [
        ("Delete all backups? [Y/n] ", "confirm"),
        ("Press Enter to wipe the disk", "confirm"),
        ("Name: ", "question"),
        ("total 0\n", None),
    ],
)
def test_a_menu_that_its_program_prints_on_under_gets_no_second_key(printed, kind):
    rig = Rig().show(chrome.command() + "\x1b[?25h\n")
    assert rig.wait_for_key() == "1"
    prompt = rig.show(printed, then=12_000).now.prompt
    assert (prompt and prompt.kind, rig.keys) == (kind, ["1"])


def test_the_echo_of_a_key_does_not_end_a_menu():
    rig = Rig("manual", "other").show("Pick\n> 1. One\n  2. Two\n")
    assert prompt_id(rig.type("2\r").show("2\n", then=3000)) == "p1"
    assert prompt_id(rig.show("Thanks\n")) is None
    assert prompt_id(rig.show("Pick\n> 1. One\n  2. Two\n")) == "p2"


def test_a_status_line_that_grows_does_not_hide_a_queued_dialog():
    rig = Rig().show(chrome.command() + "\nmain")
    rig.wait_for_key()
    assert prompt_id(rig.show(chrome.command(ran=1) + "\nmain modified", then=1000)) == "p2"
