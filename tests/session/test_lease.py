"""A routine that types ends when a person types, its prompt changes or the mode falls."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.shapes import Mode


def moving_to_yes(*, selection_moves_after=50):
    """Accepting this dialog takes an arrow and then Enter."""
    rig = Rig("unattended", trust_folders=True).show(chrome.trust(0))
    assert rig.wait_for_key() != "\r"
    return rig.wait(selection_moves_after).show(chrome.trust(1), then=20)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda rig: rig.type("\t"),
        lambda rig: rig.show(chrome.command("rm -rf src")),
        lambda rig: rig.session.set_mode(Mode.MANUAL, None),
        lambda rig: rig.session.set_paused(paused=True),
    ],
)
def test_the_second_key_of_an_answer_is_not_typed(meanwhile):
    rig = moving_to_yes()
    meanwhile(rig)
    assert "\r" not in rig.wait(2500).keys


@pytest.mark.parametrize(("delay", "gap"), [(0, 150), (300, 300), (2000, 600)])
def test_a_program_that_is_slow_to_draw_gets_its_next_key_later(delay, gap):
    rig = moving_to_yes(selection_moves_after=delay)
    drawn_at = rig.ms - 20
    assert rig.wait_for_key() == "\r"
    assert gap <= rig.ms - drawn_at <= gap + 250


def test_a_cli_that_never_starts_calls_a_person_in_the_end():
    rig = Rig("unattended").wait(90_000)
    assert (rig.now.attention, len(rig.alerts)) == ("stalled", 1)
