"""What waits for a checkpoint."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.checkpoints import WAIT_MS, Checkpoints
from unstuck.errors import Code


class Slow(Checkpoints):
    def prepare(self, within_ms):
        self.pending = True


@pytest.fixture
def rig():
    rig = Rig().show(chrome.box(), then=5000)
    rig.session.context.checkpoints = Slow()
    return rig


def finish(rig):
    rig.session.context.checkpoints.pending = False
    rig.session.advance()


def test_a_message_waits_but_not_for_long(rig):
    rig.ask("send", "Hello", then=WAIT_MS - 100)
    assert rig.keys == []
    assert "Hello" in rig.wait(1000).keys[0]


def test_a_dialog_that_comes_up_meanwhile_gets_no_message(rig):
    request = rig.ask("send", "Hello", then=2000)
    rig.show(chrome.question(), then=200)
    finish(rig)
    assert (rig.keys, request.code) == ([], Code.DIALOG_IN_THE_WAY)


def test_after_a_persons_enter_an_automatic_approval_waits(rig):
    rig.type("\r")
    rig.show(chrome.command(), then=4500)
    assert rig.keys == []
    finish(rig)
    assert rig.wait(2500).keys == ["1"]
