"""A log is read from its end, and no further than the answer needs."""

import os

import pytest

from unstuck.shapes import State
from unstuck.store import rotating_log
from unstuck.store.rotating_log import RotatingLog
from unstuck.store.timeline import Timeline, TimelineEntry
from unstuck.wire.guarding import Verdict


def moment(run, timestamp, **more):
    return TimelineEntry(run, "a1", "name", "/", timestamp, State.IDLE, False, None, **more)


@pytest.fixture
def bytes_read(monkeypatch):
    sizes, pread = [], os.pread
    monkeypatch.setattr(os, "pread", lambda *given: sizes.append(given[1]) or pread(*given))
    return sizes


@pytest.mark.parametrize("block", [1, 7, 28, 29, 30, 4096])
def test_lines_of_any_length_are_read_whole(tmp_path, monkeypatch, block):
    monkeypatch.setattr(rotating_log, "BLOCK_BYTES", block)
    log = RotatingLog(tmp_path / "log", Verdict, rotate_at=1000)
    written = [Verdict("x" * length) for length in range(60)]
    for record in written:
        log.append(record)
    assert list(log.newest_first()) == written[::-1]


def test_a_rotation_during_a_read_repeats_and_loses_nothing(tmp_path):
    log = RotatingLog(tmp_path / "log", Verdict, rotate_at=100)
    for number in range(10):
        log.append(Verdict(str(number)))
    reading = log.newest_first()
    newest = next(reading)
    for _ in range(8):
        log.append(Verdict("later"))
    assert [each.hold for each in (newest, *reading)] == list("9876543210")


def test_a_period_is_led_by_each_agents_state_at_its_start(tmp_path):
    timeline = Timeline(tmp_path)
    written = [moment("quiet", 1), moment("quiet", 2), moment("ended", 3)]
    written += [moment("busy", time) for time in range(4, 1000)]
    for each in written:
        timeline.append(each)
    found = [(each.run, each.timestamp) for each in timeline.since(998, ["quiet", "unknown"])]
    assert found == [("quiet", 2), ("busy", 997), ("busy", 998), ("busy", 999)]


def test_a_short_period_reads_little_of_a_long_timeline(tmp_path, bytes_read):
    timeline = Timeline(tmp_path)
    timeline.append(moment("old", 1))
    timeline.path.write_bytes(timeline.path.read_bytes() * 20_000)
    timeline.append(moment("new", 50, first=True))
    assert [each.run for each in timeline.since(10, ["new"])] == ["new"]
    assert sum(bytes_read) < 4 * rotating_log.BLOCK_BYTES
