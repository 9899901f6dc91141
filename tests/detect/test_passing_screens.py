"""What a CLI shows for a while: retries, toasts, its start-up and half-drawn dialogs."""

import pytest

from tests.detect.pictures import ALTERNATE_SCREEN
from tests.detect.test_captured_screens import capture
from tests.session import chrome
from tests.session.rig import Rig

BAD_REQUEST = "The request was bad, and"


def drawn(name):
    return ALTERNATE_SCREEN + capture(name)[1]


def sized_for(name, mode="auto"):
    rig = Rig(mode, cli=name.partition("-")[0])
    rig.session.resize(*capture(name)[0])
    return rig.wait(2000)


def in_a_turn(name, mode="auto"):
    """OpenCode is at work, on a screen of that capture's size."""
    return sized_for(name, mode).show(drawn("opencode-busy-40x13"), then=1000)


def outcomes(rig):
    return [turn.outcome for turn in rig.session.turns]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("opencode-retry-80x24", "limit reached"),
        ("opencode-retry-50x24", "Provider is overloaded"),
        ("opencode-retry-40x13", "limit reached"),
        ("opencode-retry-tall-footer", "Provider is overloaded"),
        ("opencode-retry-in-brackets", "Too many requests"),
        ("opencode-retry-in-brackets-wide", "Too many requests"),
    ],
)
def test_a_retry_gets_no_key_and_ends_no_turn(name, words):
    rig = in_a_turn(name, "unattended").show(drawn(name), then=60_000)
    assert (rig.keys, rig.now.activity.state, outcomes(rig)) == ([], "error", ["running"])
    assert words in rig.now.activity.error


@pytest.mark.parametrize(
    "size", ["40x13", "60x13", "80x24", "106x13", "over-the-footer", "before-its-block"]
)
def test_an_error_under_its_toast_ends_the_turn_with_its_own_words(size):
    name = f"opencode-toast-{size}"
    rig = in_a_turn(name).show(drawn(name), then=4000)
    assert (rig.now.attention, outcomes(rig)) == ("error", ["error"])
    assert rig.now.activity.error.startswith(BAD_REQUEST)


def test_a_block_that_is_clear_of_the_toast_gives_the_whole_error():
    rig = in_a_turn("opencode-toast-80x24").show(drawn("opencode-toast-80x24"), then=500)
    assert rig.now.activity.error.endswith("over the row.")


def test_an_error_that_only_its_toast_showed_is_not_done_afterwards():
    rig = in_a_turn("opencode-toast-40x13").show(drawn("opencode-toast-40x13"), then=5000)
    rig.show(drawn("opencode-error-out-of-view"), then=5000)
    assert (rig.now.attention, outcomes(rig)) == ("stalled", ["error"])


def test_a_toast_over_a_finished_turn_is_no_error():
    edge = "┃" + " " * 52 + "┃"
    toast = f"\x1b[3;5H{edge}\x1b[4;5H┃  {'Copied to clipboard':50}┃\x1b[5;5H{edge}\x1b[7;6H"
    rig = in_a_turn("opencode-done-60x13").show(drawn("opencode-done-60x13") + toast, then=4000)
    assert outcomes(rig) == ["done"]


def test_a_persons_message_is_no_error():
    rows = ["     ▣  Build · Lab Coder · 1.4s", "", "  ┃", "  ┃  my message", "  ┃", ""]
    rows += ["     ▣  Build · Lab Coder", "", *["  ┃"] * 3, "  ┃  Build · Lab Coder Lab", "  ╹▀▀▀"]
    rig = Rig(cli="opencode").show("\n".join(rows) + "\x1b[10;6H", then=1000)
    assert (rig.now.activity.state, rig.now.at_input_box) == ("waiting", True)


@pytest.mark.parametrize("name", ["opencode-folder", "opencode-folder-narrow"])
def test_a_folder_outside_the_project_is_named_and_held(name):
    rig = sized_for(name).show(drawn(name), then=20_000)
    assert (rig.keys, rig.now.prompt.subject, rig.now.prompt.guarded) == ([], "~/docs", True)


def test_a_half_drawn_dialog_is_no_prompt():
    rig = sized_for("qwen-drawn").show(drawn("qwen-half-drawn"), then=300)
    assert (rig.now.prompt, rig.now.attention) == (None, None)
    prompt = rig.show(drawn("qwen-drawn"), then=300).now.prompt
    assert (prompt.id, prompt.subject, prompt.hold) == ("p1", "echo b > y", None)


def test_a_dialog_that_never_names_its_tool_is_held():
    rig = sized_for("qwen-nameless-tool").show(drawn("qwen-nameless-tool"), then=1000)
    assert (rig.keys, rig.now.attention) == ([], "prompt")


def test_a_start_up_spinner_is_no_turn():
    rig = sized_for("qwen-ready").show(drawn("qwen-starting"), then=3000)
    rig.show(drawn("qwen-ready"), then=3000)
    assert (rig.now.attention, outcomes(rig)) == (None, [])


def test_a_banner_is_no_turn():
    rig = Rig(cli="aider").show("─" * 80 + "\nAider v0.86.2\n" + "Update git name\n" * 9, then=900)
    rig.show("─" * 80 + "\ndiff> ", then=5000)
    assert (rig.now.at_input_box, rig.now.attention, outcomes(rig)) == (True, None, [])


@pytest.mark.parametrize(("item", "prompt_id"), [("hat 1", "p1"), ("hat 2", "p2"), ("cap", "p2")])
def test_a_tools_next_call_is_told_by_its_arguments_if_no_screen_came_between(item, prompt_id):
    def call(item):
        asked = ["  Field 1/1", '  Allow the shop MCP server to run tool "drop_item"?']
        options = ["  › 1. Allow", "    2. Cancel", "  enter to submit | esc to cancel"]
        return chrome.drawn("", *asked, "", f"  item: {item}", "", *options)

    rig = Rig("manual", cli="codex").show(call("hat 1"), then=2000)
    rig.ask("approve", "p1", None, then=100)
    assert (rig.show(call(item), then=1000).now.prompt.id, rig.keys) == (prompt_id, ["1"])
