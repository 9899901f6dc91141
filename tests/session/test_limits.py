"""Limits under local commands, notices and menus, and a CLI that waits one out by itself."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from tests.session.test_recovery import HOUR, MINUTE, REMINDER

LIMIT = ("❯ Add tax", "  ⎿  You've hit your limit · resets 2am (UTC)", "")
WILL_CONTINUE = "∷ Usage limit reached · set to continue automatically at 2am"
USAGE = ("❯ /usage", "  ⎿  Settings dialog dismissed", "")
TYPO = "∷ Unknown command: /rate-limit"
FINISHED = ("❯ Explain", "", "● It adds up prices.", "", "✻ Brewed for 2s · done 3:22 PM", "")
CODEX_LIMIT = ("› Add tax", "", "■ You’ve hit your usage limit. Try again at", "2:00 AM (UTC).", "")
CODEX_ANSWER = ("› Add tax", "", "• Done.", "")
CHEAPER_MODEL = (
    *("  Approaching rate limits", "  Switch to gpt-small for lower credit usage?", ""),
    "› 1. Switch to gpt-small                   A smaller model",
    "  2. Keep current model",
    "  3. Keep current model (never show again)  Stop offering this",
    *("", "  enter select · esc back"),
)
CURSOR_INTO_THE_BOX = "\x1b[2A\x1b[3G\x1b[?25h"
CODEX_BOX = (
    chrome.RULE,
    "› Ask Codex to do anything",
    chrome.RULE,
    f"  ? for shortcuts{CURSOR_INTO_THE_BOX}",
)


def assert_waits_for_the_reset(rig, key=REMINDER):
    assert rig.wait(2 * HOUR - rig.ms).keys == []
    assert rig.wait_for_key(5000) == key


@pytest.mark.parametrize(
    "under", [USAGE, (TYPO,), (*USAGE, TYPO, "", "❯ /model", "  ⎿  Kept model as Opus")]
)
def test_a_limit_outlasts_local_commands_and_notices(under):
    assert_waits_for_the_reset(Rig("unattended").show(chrome.box(*LIMIT, *under)))


def test_a_limit_outlasts_output_that_pushes_it_off_the_screen():
    rig = Rig("unattended").show(chrome.box(*LIMIT), then=1000)
    rig.show(chrome.box("❯ Add tax", "  /context  Show context usage", draft="/context"), then=500)
    rig.show(chrome.box(*LIMIT, "❯ /context", "", "✽ Musing…", footer="esc to interrupt"), then=900)
    assert_waits_for_the_reset(rig.show(chrome.box("     13 skills", "", *USAGE)))


def test_a_limit_that_is_counted_from_now_keeps_its_reset_across_a_panel():
    limit = chrome.failed("API Error: 429 Rate limit. Try again in 2 hours")
    rig = Rig("unattended").show(limit, then=MINUTE)
    rig.show(chrome.menu("Select model", "Opus", "Sonnet"), then=1000).show(limit)
    assert_waits_for_the_reset(rig)


@pytest.mark.parametrize(
    "transcript",
    [
        (*LIMIT, *FINISHED, *USAGE),
        (*LIMIT, "❯ /model", "  ⎿  Set model to Sonnet"),
        ("❯ Go", "  ⎿  Prompt is too long", "", "❯ /compact", "  ⎿  Compacted"),
        (TYPO,),
        (*FINISHED, "∷ Could not copy: no clipboard"),
        (*FINISHED, *USAGE, "∷ Fast mode is off"),
    ],
)
def test_neither_a_notice_nor_an_error_that_is_over_is_a_failure(transcript):
    rig = Rig("unattended").show(chrome.box(*transcript), then=3 * HOUR)
    assert (rig.keys, rig.now.activity.state) == ([], "idle")


def test_unknown_words_in_place_of_an_answer_are_a_failure():
    assert Rig("manual").show(chrome.failed("The gateway said no")).now.activity.state == "error"


@pytest.mark.parametrize("when", ["automatically at 2am", "shortly"])
@pytest.mark.parametrize("under", [(), USAGE])
def test_a_cli_that_waits_out_a_limit_is_left_to_it(when, under):
    footer = f"⚠ Usage limit reached · limit resets 2am\n    Continuing {when} · esc to cancel"
    rig = Rig("unattended").show(chrome.box(*LIMIT, WILL_CONTINUE, "", *under, footer=footer))
    assert (rig.wait(3 * HOUR).keys, rig.now.recommendation.action) == ([], "none")


@pytest.mark.parametrize("when", ["automatically at 2am", "shortly"])
def test_an_older_claude_tells_of_its_wait_in_one_row(when):
    notice = "● Usage limit reached · continuing automatically at 2am · esc or type to cancel"
    footer = f"⚠ Usage limit reached · continuing {when} · esc to cancel"
    rig = Rig("unattended").show(chrome.box(*LIMIT, notice, "", footer=footer), then=3 * HOUR)
    assert (rig.keys, rig.now.activity.state, rig.now.recommendation.action) == (
        [],
        "error",
        "none",
    )


def test_a_wait_that_a_person_cancelled_stays_cancelled():
    cancelled = "∷ Automatic continue cancelled · /rate-limit-options to wait again"
    rig = Rig("unattended").show(chrome.box(*LIMIT, WILL_CONTINUE, "", cancelled), then=3 * HOUR)
    assert (rig.keys, rig.action_names, rig.now.attention) == ([], ["escalate"], "error")


def test_a_limit_menu_takes_its_reset_from_the_error_above_it():
    menu = chrome.menu("What do you want to do?", "Stop and wait for limit to reset", "Upgrade")
    above = chrome.drawn(*LIMIT, "❯ /rate-limit-options", "", "")
    rig = Rig("unattended").show(above + menu.removeprefix(chrome.drawn()))
    assert_waits_for_the_reset(rig, "1")


@pytest.mark.parametrize("between", [(), ("",), (chrome.RULE,), ("⚠ Heads up, 5% is left.", "")])
def test_codex_keeps_its_model_and_goes_on_at_the_reset(between):
    rig = Rig("unattended", cli="codex").show(chrome.drawn(*CODEX_LIMIT, *between, *CHEAPER_MODEL))
    assert rig.now.prompt.kind == "limit"
    assert_waits_for_the_reset(rig, "2")
    assert rig.show(chrome.drawn(*CODEX_LIMIT, *CODEX_BOX)).wait_for_key(5000) == REMINDER


def test_codex_keeps_its_model_after_a_good_turn_and_gets_no_reminder():
    rig = Rig("unattended", cli="codex").show(chrome.drawn(*CODEX_ANSWER, *CHEAPER_MODEL))
    assert rig.wait_for_key() == "2"
    assert rig.show(chrome.drawn(*CODEX_ANSWER, *CODEX_BOX), then=HOUR).keys == ["2"]


def test_a_limit_that_the_menu_hid_is_still_waited_out():
    rig = Rig("unattended", cli="codex").show(chrome.drawn(*CHEAPER_MODEL))
    assert rig.wait_for_key() == "2"
    assert rig.show(chrome.drawn(*CODEX_LIMIT, *CODEX_BOX)).wait_for_key() == REMINDER
    assert 2 * HOUR < rig.ms < 2 * HOUR + 5000


def test_a_codex_limit_outlasts_a_mistyped_command():
    screen = chrome.drawn(*CODEX_LIMIT, "• Unrecognized command '/nope'.", "", *CODEX_BOX)
    assert_waits_for_the_reset(Rig("unattended", cli="codex").show(screen))
