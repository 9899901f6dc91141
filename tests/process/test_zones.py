from datetime import datetime
from importlib.resources import files

import pytest

from unstuck.process import zones
from unstuck.process.zones import local_zone

ZONE_FILES = files("tzdata") / "zoneinfo"


def winter_and_summer(env):
    days = (datetime(2026, month, 15, tzinfo=local_zone(env)) for month in (1, 7))
    return tuple(day.utcoffset().total_seconds() / 3600 for day in days)


@pytest.fixture(autouse=True)
def a_machine_in_tokyo(monkeypatch):
    monkeypatch.setattr(zones, "MACHINE_ZONE_FILE", ZONE_FILES / "Asia/Tokyo")


@pytest.mark.parametrize(
    ("name", "hours"),
    [
        ("Europe/Berlin", (1, 2)),
        (":America/New_York", (-5, -4)),
        (f":{ZONE_FILES}/Europe/London", (0, 1)),
        ("CET-1CEST,M3.5.0,M10.5.0/3", (1, 2)),
        ("<+0530>-5:30", (5.5, 5.5)),
        ("UTC+3", (-3, -3)),
        ("", (0, 0)),
    ],
)
def test_the_agents_own_zone(name, hours):
    assert winter_and_summer({"TZ": name}) == hours


@pytest.mark.parametrize("name", ["Mars/Olympus", "Europe", "../x", "/", __file__, "ABC99", "\0"])
def test_the_machines_zone_serves_for_one_that_is_unusable(name):
    assert winter_and_summer({"TZ": name}) == winter_and_summer({}) == (9, 9)


def test_a_machine_with_no_zone_is_on_utc(monkeypatch, tmp_path):
    monkeypatch.setattr(zones, "MACHINE_ZONE_FILE", tmp_path / "absent")
    assert winter_and_summer({}) == (0, 0)
