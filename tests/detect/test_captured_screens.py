"""Screens of the real CLIs, each under a row that gives its size and its cursor."""

import re
from pathlib import Path

import pytest

from tests.session.rig import Rig
from unstuck.errors import Code

FOLDER = Path(__file__).with_name("captures")


def capture(name):
    """Its size, and the output that draws it."""
    header, *rows = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    cols, height, row, column = map(int, re.findall(r"\d+", header))
    drawn = "".join(f"\x1b[{number};1H{text}" for number, text in enumerate(rows, 1))
    cursor = f"\x1b[{row + 1};{column + 1}H\x1b[?25{'h' if 'visible' in header else 'l'}"
    return (cols, height), f"\x1b[?2004h\x1b[H\x1b[J{drawn}{cursor}"


def showing(name, mode="auto"):
    rig = Rig(mode, cli=name.partition("-")[0])
    size, output = capture(name)
    rig.session.resize(*size)
    return rig.wait(2000).show(output, then=200)


@pytest.mark.parametrize(
    ("name", "subject", "note"),
    [
        ("claude-ask-rule", "touch asked", "from command line arguments says to ask"),
        ("claude-hook-on-a-command", "touch hooked", "Check with the release owner first"),
        ("claude-hook-on-an-edit", "hooked.txt", "Hook PreToolUse:Write requires confirmation"),
        ("claude-hook-on-a-fetch", "/hooked", "Hook PreToolUse:WebFetch requires confirmation"),
        ("claude-hook-on-a-read", "hooked.md", "Hook PreToolUse:Read requires confirmation"),
        ("claude-blocked-actions", '"print(2)"', "3 consecutive actions were blocked"),
        ("claude-blocked-actions-in-13-rows", "", "will automatically block this request"),
        ("claude-2.1.276-ask-rule", "touch asked", "Bash(touch asked*) requires confirmation"),
        ("claude-2.1.276-hook", "touch hooked", "Check with the release owner first"),
        ("codex-prompt-rule", "mkdir dd", "requires approval: Folders need my say"),
        ("gemini-untrusted-flags", "--eval run", "WARNING: Untrusted Command Flags"),
        ("gemini-untrusted-flags-narrow", "", "WARNING: Untrusted Command Flags"),
    ],
)
def test_what_a_note_sets_aside_is_held_with_that_note(name, subject, note):
    rig = showing(name).wait(20_000)
    prompt = rig.now.prompt
    assert (rig.keys, rig.now.attention) == ([], "prompt")
    assert note in prompt.hold
    assert (prompt.subject or "").endswith(subject)
    assert not prompt.can_allow_here
    rig.ask("approve", prompt.id, None)
    assert rig.keys == ["y" if name.startswith("codex") else "1"]


def test_a_lasting_permission_does_not_pass_a_note():
    rig = Rig()
    rig.memory.allow("/srv/shop", "touch asked")
    assert rig.show(capture("claude-ask-rule")[1], then=20_000).keys == []


def test_a_redraw_without_the_note_does_not_lift_the_hold():
    rig = showing("claude-ask-rule")
    without = re.sub(
        r"Rule Bash.*?ask\.|/permissions to update rules", "", capture("claude-ask-rule")[1]
    )
    assert rig.show(without, then=20_000).keys == []


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("claude-nested-command", "echo $(date) > x"),
        ("gemini-build-file-edit", "package.json"),
        ("gemini-after-a-build-file-edit", "npm test"),
        ("claude-2.1.276-tip", "touch a"),
        ("claude-2.1.276-two-lines", "touch a\ntouch b" + " long-name" * 9),
        ("claude-2.1.276-long-word", "touch " + "a" * 150),
    ],
)
def test_a_tip_or_a_routine_warning_is_no_reason_to_hold(name, subject):
    rig = showing(name)
    assert rig.now.prompt.subject == subject
    assert rig.wait_for_key() == "1"


def test_an_older_claudes_command_without_its_heading_is_known_to_be_cut():
    output = re.sub("─+|Bash command", "", capture("claude-2.1.276-tip")[1])
    prompt = Rig("manual").show(re.sub(r"\x1b\[[1-9];1H[^\x1b]*", "", output), then=200).now.prompt
    assert (prompt.kind, prompt.truncated) == ("command", True)


def test_an_older_claudes_tall_command_is_known_to_be_cut():
    prompt = showing("claude-2.1.276-tall").now.prompt
    assert (prompt.kind, prompt.truncated) == ("command", True)


@pytest.mark.parametrize(
    "name",
    [
        "claude-question-field",
        "claude-question-typed",
        "claude-check-boxes-typed",
        "claude-2.1.276-question-typed",
        "gemini-question-typed",
    ],
)
def test_no_digit_is_typed_into_a_questions_text_field(name):
    rig = showing(name)
    request = rig.ask("approve", None, "1", then=2000)
    assert (request.finished, rig.keys) == (True, [])
    assert "text field" in str(request.error)


@pytest.mark.parametrize("name", ["claude-question-field-left", "gemini-question"])
def test_an_option_is_picked_while_the_list_has_the_keyboard(name):
    rig = showing(name)
    rig.ask("approve", None, "1")
    assert rig.keys == ["1"]


@pytest.mark.parametrize(
    ("name", "heading", "last_option"),
    [
        ("codex-overlay-full-access", "Enable full access?", "Cancel"),
        ("codex-overlay-200x50", "Archive this session?", "Yes, archive"),
        ("codex-overlay-80x24", "Archive this session?", "Yes, archive"),
        ("codex-overlay-80x13", "Archive this session?", "Yes, archive"),
    ],
)
def test_an_overlay_is_a_prompt_and_takes_no_message(name, heading, last_option):
    rig = showing(name, "unattended").wait(20_000)
    prompt = rig.now.prompt
    assert (prompt.kind, prompt.options[-1].label) == ("other", last_option)
    assert prompt.text.strip().startswith(heading)
    assert not re.search("lorem|ipsum", prompt.text)
    assert not rig.now.at_input_box
    assert rig.ask("send", "Go on", then=10_000).code == Code.DIALOG_IN_THE_WAY
    assert rig.keys == []


@pytest.mark.parametrize("cursor", ["\x1b[?25l", "\x1b[20;60H"])
def test_nothing_is_pasted_into_a_box_that_has_lost_the_cursor(cursor):
    rig = showing("codex-idle").show(cursor, then=300)
    assert rig.ask("send", "Go on", then=10_000).code == Code.DIALOG_IN_THE_WAY
    assert rig.keys == []


def test_no_enter_follows_when_the_box_loses_the_cursor_after_the_paste():
    rig = showing("codex-idle")
    request = rig.ask("send", "Go on", then=0)
    assert "Go on" in (rig.keys[0] if rig.keys else rig.wait_for_key())
    rig.show("\x1b[?25l", then=20_000)
    assert (request.code, len(rig.keys)) == (Code.DIALOG_IN_THE_WAY, 1)


@pytest.mark.parametrize(
    ("name", "word"),
    [("claude-box-start", "word0"), ("claude-box-middle", "word12"), ("claude-box-end", "word59")],
)
def test_a_scrolled_box_is_an_input_box_with_a_draft(name, word):
    rig = showing(name).wait(120_000)
    assert rig.now.at_input_box
    assert rig.now.health.reason != "Stuck?"
    assert word in rig.session.parts.messenger.draft
