"""The server says what can be done about an agent, and what to know first."""

import pytest
from attrs import evolve

from tests.external.snapshots import snapshot
from tests.session import chrome
from tests.session.rig import Rig
from unstuck import limits
from unstuck.parsing.convert import from_wire, to_wire
from unstuck.session.card import worded
from unstuck.shapes import ChangeKind, State
from unstuck.shapes.prompts import FileChange
from unstuck.wire.methods import REQUESTS


def cautions(agent):
    return {offer.method: offer.caution for offer in agent.offers if offer.row != "options"}


@pytest.mark.parametrize(
    ("screen", "needs_a_look"),
    [
        (chrome.command("npm test"), False),
        (chrome.command("rm -rf src"), True),
        (chrome.cut_command("\n".join(f"echo {number}" for number in range(60))), True),
        (chrome.plan(), True),
    ],
)
def test_approving_what_is_held_or_not_summed_up_comes_with_a_caution(screen, needs_a_look):
    offered = cautions(Rig("manual").show(screen, then=10_000).now)
    assert bool(offered["agent/approve"]) is needs_a_look
    assert offered.keys() <= REQUESTS.keys()


@pytest.mark.parametrize("hold", [None, "It is risky."])
@pytest.mark.parametrize(
    "unseen",
    [
        {"truncated": True},
        {"changes": (FileChange("/a", ChangeKind.ADD, "", truncated=True),)},
        {"arguments": "x" * limits.ARGUMENTS_CHARACTERS},
    ],
)
def test_what_no_client_can_show_is_told_on_the_card_and_with_every_approval(unseen, hold):
    agent = Rig("manual").show(chrome.command("npm test"), then=10_000).now
    agent = worded(evolve(agent, prompt=evolve(agent.prompt, hold=hold, **unseen)))
    (told,) = (line.text for line in agent.card.lines if line.id == "cut")
    approvals = [offer for offer in agent.offers if offer.method == "agent/approve"]
    assert approvals and all(told in offer.caution for offer in approvals)


@pytest.mark.parametrize("screen", [chrome.command("rm -rf src"), chrome.plan(), chrome.question()])
def test_each_offer_is_a_request_that_the_server_takes(screen):
    offers = Rig("manual").show(screen, then=10_000).now.offers
    assert len({offer.id for offer in offers}) == len(offers)
    for offer in offers:
        typed = {offer.text.param: "text"} if offer.text else {}
        from_wire(to_wire(offer)["params"] | typed, REQUESTS[offer.method].params)


def test_a_countdown_can_be_cancelled_only_while_it_runs():
    rig = Rig("auto", countdown_ms=60_000).show(chrome.command(), then=2000)
    assert "agent/cancelCountdown" in cautions(rig.now)
    rig.session.cancel_countdown(None)
    assert "agent/cancelCountdown" not in cautions(rig.now)


def test_an_exited_agent_is_removed_and_not_killed():
    exited = evolve(snapshot(State.EXITED), exit_code=0)
    assert cautions(worded(exited)) == dict.fromkeys(
        ("agent/restart", "agent/handover", "agent/remove")
    )
    repeating = worded(evolve(exited, restart_repeats=True))
    assert "may repeat work" in cautions(repeating)["agent/restart"]


def test_the_notices_are_one_list():
    agent = evolve(snapshot(), checkpoint_notice="Too large", config_notice="Line 3")
    assert [(each.brief, each.text) for each in worded(agent).notices] == [
        ("config.toml has an error", "Line 3"),
        ("undo is limited", "Too large"),
    ]
