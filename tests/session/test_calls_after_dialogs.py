"""A CLI that shows its dialog first, and reports the call only once that is approved."""

import pytest

from tests.session import chrome
from tests.session.calls import ask, command, hear
from tests.session.test_held_calls import DELETE, call, working
from unstuck.core.hooks import HookKind


def asking():
    rig = hear(working(), HookKind.ASKED, DELETE, "c1")
    return rig.show(chrome.command(DELETE.command), then=1000)


def answered(*, has_left=True):
    rig = asking()
    rig.type("1")
    return rig.show(chrome.thinking(), then=1000) if has_left else rig


def test_its_dialog_is_tied_and_held():
    prompt = asking().now.prompt
    assert (prompt.cwd, prompt.guarded) == (DELETE.cwd, True)


@pytest.mark.parametrize("has_left", [True, False])
def test_an_approved_dialog_lets_its_own_call_through_once(has_left):
    rig = answered(has_left=has_left)
    assert call(rig, command("rm -rf other")).told == "waits"
    assert [call(rig).told, call(rig).told] == ["nothing", "waits"]


def test_a_dialog_with_no_answer_lets_nothing_through():
    assert call(asking()).told == "waits"


def test_an_answer_does_not_outlast_its_turn():
    rig = hear(answered(), HookKind.TURN_STARTED, conversation="c1")
    assert call(rig).told == "waits"


def test_a_dialog_that_came_after_its_call_lets_no_second_call_through():
    rig = ask(working(), DELETE, conversation="c1").show(chrome.command(DELETE.command), then=1000)
    rig.type("1").show(chrome.thinking(), then=1000)
    assert call(rig).told == "waits"
