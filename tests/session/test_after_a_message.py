"""Once a message is taken, the state is no longer the one from before it."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from tests.session.test_recovery import OVERLOADED


@pytest.mark.parametrize(("screen", "before"), [(chrome.box(), "idle"), (OVERLOADED, "error")])
def test_send_returns_with_the_rest_ended(screen, before):
    rig = Rig("manual").show(screen, then=600_000)
    assert rig.now.activity.state == before
    request = rig.ask("send", "Hello", then=1000)
    rig.show(screen.replace("❯\xa0", "❯\xa0Hello"), then=0)
    assert rig.wait_for_key() == "\r"
    rig.show(chrome.thinking(), then=50)
    assert (request.code, rig.now.activity.state) == (None, "thinking")


def pasted_and_redrawing():
    """The message has shown in the box, and the CLI has cleared the screen to draw it again."""
    rig = Rig("manual").show(chrome.box(), then=5000)
    request = rig.ask("send", "Hello", then=1000)
    rig.show(chrome.box(draft="Hello"), then=20).show(chrome.drawn("Tips"), then=1000)
    assert "\r" not in rig.keys
    return rig, request


def test_enter_waits_for_a_box_that_is_being_redrawn():
    rig, request = pasted_and_redrawing()
    rig.show(chrome.box(draft="Hello"), then=100).show(chrome.thinking(), then=50)
    assert (rig.keys.count("\r"), request.code) == (1, None)


@pytest.mark.parametrize("screen", [chrome.command(), chrome.drawn("Tips")])
def test_no_enter_follows_if_the_box_does_not_come_back(screen):
    rig, request = pasted_and_redrawing()
    rig.show(screen, then=10_000)
    assert ("\r" in rig.keys, request.code) == (False, 1005)


def test_no_enter_follows_what_a_person_typed_during_the_redraw():
    rig, request = pasted_and_redrawing()
    rig.type("x")
    rig.show(chrome.box(draft="Hellox"), then=10_000)
    assert ("\r" in rig.keys, request.code) == (False, 1005)
