"""When the screen of a working CLI is read, and when its output may be held."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.clock import GRID_MS, Clock
from unstuck.detect.sampler import GATHER_MS, SAMPLE_MS, SKIPPED_BEATS


def spinning(frame=chrome.thinking, **settings):
    """Just after a reading, when the next one is furthest off."""
    rig = Rig("manual", **settings)
    for seconds in range(60):
        rig.show(frame(seconds), then=100)
    while not is_read(rig):
        rig.wait(1)
    return rig.show(frame(60), then=1)


def writing(count):
    return chrome.thinking().replace("Do it", f"Do {'i' * (1 + count % 9)}t{count}")


def running(seconds):
    return chrome.running_a_tool().replace("3s", f"{seconds}s")


def is_read(rig):
    return rig.session.parts.detector.sampler.unread_since is None


def test_clocks_that_began_apart_have_the_same_beats():
    for began in (0, 7, 399):
        clock = Clock(began, 0)
        clock.set(1000, 0)
        clock.wake(clock.on_grid(clock.now))
        assert clock.deadline == 1200


@pytest.mark.parametrize(
    ("frame", "beats"), [(chrome.thinking, 1 + SKIPPED_BEATS), (writing, 1), (running, 1)]
)
def test_more_of_the_same_work_waits_for_a_beat(frame, beats):
    rig = spinning(frame)
    assert rig.session.output_can_wait
    assert not is_read(rig.wait(beats * GRID_MS - 50))
    assert is_read(rig.wait(50))


def test_a_spinner_is_read_well_within_a_short_stall_time():
    rig = spinning(thinking_stall_ms=1000, hysteresis_ms=60_000)
    assert is_read(rig.wait(GRID_MS))


@pytest.mark.parametrize("screen", [chrome.command(), chrome.box("❯ Do it", "", "● Done.")])
def test_a_dialog_or_the_end_of_a_turn_does_not(screen):
    rig = spinning().show(screen, then=0)
    assert not rig.session.output_can_wait
    assert is_read(rig.wait(GATHER_MS))


@pytest.mark.parametrize("change", ["\x1b7\x1b[2H● So\x1b8", "\x1b7\x1b[3;3HCompacting\x1b8"])
def test_new_words_above_or_in_a_spinner_do_not(change):
    assert is_read(spinning().show(change, then=SAMPLE_MS))


def test_no_output_is_held_during_a_prompt_a_message_or_half_a_frame():
    assert not spinning().show(chrome.command()).session.output_can_wait
    assert not spinning().show("\x1b[?2026h").session.output_can_wait
    rig = spinning()
    rig.ask("send", "And this", then=0)
    assert not rig.session.output_can_wait


def test_a_frame_that_changes_nothing_is_not_read():
    rig = Rig("manual").show(chrome.box())
    assert is_read(rig.show("\x1b[?2026h\x1b[0m\x1b[?2026l", then=0))
