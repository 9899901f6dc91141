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
