"""`canApprove` says what a plain Approve would do, and `top` offers what it says."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.cli.top.offers import bindings_for
from unstuck.errors import Code
from unstuck.parsing.convert import to_wire


def offered(agent):
    return [offer.key for offer in bindings_for(agent, prompt_is_whole=True)]


@pytest.mark.parametrize(
    ("cli", "screen", "can"),
    [
        ("claude", chrome.command(), True),
        ("claude", chrome.command("rm -rf src"), True),
        ("claude", chrome.edit("src/app.py"), True),
        ("claude", chrome.plan(), True),
        ("claude", chrome.question(), False),
        ("claude", chrome.menu("Update available!", "Update now", "Skip"), False),
        ("other", "Run the tests now? [y/N] ", True),
        ("other", "Shall I water the plants? ", True),
        ("other", "Password: ", False),
    ],
)
def test_it_agrees_with_approve_and_with_top(cli, screen, can):
    rig = Rig("manual", cli).show(screen, then=10_000)
    assert rig.now.prompt.can_approve is can
    assert ("a" in offered(to_wire(rig.now))) is can
    answer = rig.ask("approve", None, None, then=10_000)
    assert (answer.code, bool(rig.keys)) == (None if can else Code.INVALID_PARAMS, can)
