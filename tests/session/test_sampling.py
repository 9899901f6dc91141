"""When the screen of a working CLI is read, and when its output may be held."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.clock import GRID_MS, Clock
from unstuck.detect.sampler import GATHER_MS, SAMPLE_MS


def spinning():
    """Just after a beat, when the next one is furthest off."""
    rig = Rig("manual")
    for seconds in range(8):
        rig.show(chrome.thinking(seconds), then=100)
    rig.run_until(rig.session.clock.on_grid(rig.ms) + 1)
    return rig.show(chrome.thinking(9), then=1)


def is_read(rig):
    return rig.session.parts.detector.sampler.unread_since is None


def test_clocks_that_began_apart_have_the_same_beats():
    for began in (0, 7, 399):
        clock = Clock(began, 0)
        clock.set(1000, 0)
        clock.wake(clock.on_grid(clock.now))
        assert clock.deadline == 1200


def test_a_spinner_waits_for_the_next_beat():
    rig = spinning()
    assert rig.session.output_can_wait
    assert not is_read(rig.wait(SAMPLE_MS + 50))
    assert is_read(rig.wait(GRID_MS - SAMPLE_MS - 50))


@pytest.mark.parametrize("screen", [chrome.command(), chrome.box("❯ Do it", "", "● Done.")])
def test_a_dialog_or_the_end_of_a_turn_does_not(screen):
    rig = spinning().show(screen, then=0)
    assert not rig.session.output_can_wait
    assert is_read(rig.wait(GATHER_MS))


def test_new_text_above_a_spinner_does_not():
    assert is_read(spinning().show("\x1b7\x1b[2H● So\x1b8", then=SAMPLE_MS))


def test_no_output_is_held_during_a_prompt_a_message_or_half_a_frame():
    assert not spinning().show(chrome.command()).session.output_can_wait
    assert not spinning().show("\x1b[?2026h").session.output_can_wait
    rig = spinning()
    rig.ask("send", "And this", then=0)
    assert not rig.session.output_can_wait


def test_a_frame_that_changes_nothing_is_not_read():
    rig = Rig("manual").show(chrome.box())
    assert is_read(rig.show("\x1b[?2026h\x1b[0m\x1b[?2026l", then=0))
