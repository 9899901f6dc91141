"""A call that no hook ends must not keep the agent from following `/clear`."""

import pytest

from tests.session import chrome
from tests.session.calls import ask, command, hear
from tests.session.rig import Rig
from unstuck.core.hooks import HookKind

DELETE = command("rm -rf data")


class Following(Rig):
    def conversation_heard(self, conversation):
        self.conversation = conversation


def conversation_after_clear(rig):
    rig.show(chrome.box("● Left it"), then=5000).type("/clear\r")
    return hear(rig, HookKind.SESSION, conversation="new").conversation


def with_a_subagents_call():
    rig = Following("manual").show(chrome.thinking(), then=3000)
    return hear(rig, HookKind.CALL, DELETE, subagent="s1", call_id="c1")


@pytest.mark.parametrize("key", [chrome.ESC, "3"])
def test_a_denied_call_ends(key):
    rig = ask(with_a_subagents_call(), DELETE, subagent="s1", call_id="c1")
    rig.show(chrome.command(DELETE.command), then=1000).type(key)
    assert conversation_after_clear(rig.show(chrome.thinking(), then=5000)) == "new"


def test_a_call_ends_with_its_subagent():
    rig = hear(with_a_subagents_call(), HookKind.SUBAGENT_ENDED, subagent="s1")
    assert conversation_after_clear(rig) == "new"


def test_a_subagents_call_ends_with_an_interrupted_turn():
    assert conversation_after_clear(with_a_subagents_call().type(chrome.ESC)) == "new"


def test_a_subagent_that_works_on_may_be_running_another_cli():
    rig = hear(with_a_subagents_call(), HookKind.SUBAGENT_ENDED, subagent="s2")
    assert conversation_after_clear(rig) == "main"
