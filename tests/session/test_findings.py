"""What follows from a finding, whoever has made it."""

import asyncio

import pytest

from tests.session import chrome
from tests.session.test_queue import DONE, take, texts, working
from tests.session.test_takeover import taken_over
from unstuck.agents.alerting import Alerting
from unstuck.core.findings import WEIGHTS
from unstuck.settings import AlertKind, Settings
from unstuck.shapes import FindingKind


def find(rig, kind, text="Something is wrong", **more):
    rig.session.findings.add(FindingKind(kind), text, **more)
    rig.session.advance()
    return rig


def alerts_of(rig, *occasions):
    """The reasons of the alerts that the published snapshots raise."""
    sent, settings = [], Settings(alert_on=tuple(map(AlertKind, occasions)))

    async def notice():
        alerting = Alerting(lambda snapshot, reason, settings: sent.append(reason))
        for each in rig.notifications:
            if snapshot := getattr(each.params, "snapshot", None):
                alerting.notice(snapshot, settings)

    asyncio.run(notice())
    return sent


def test_every_kind_has_a_weight():
    assert set(WEIGHTS) == set(FindingKind)


def test_nothing_is_done_or_sent_until_the_findings_are_in():
    rig, awaited = working("One", mode="unattended", keep_going=1), ["Its check is running"]
    rig.session.findings.wait_for(lambda: next(iter(awaited), None))
    rig.show(DONE, then=60_000)
    assert (rig.keys, rig.now.attention, rig.now.answer) == ([], None, None)
    assert rig.now.queue.reason == "Its check is running"
    awaited.clear()
    find(rig, "damage", "It deleted 40 files", command="unstuck undo shop").wait(60_000)
    assert (rig.keys, rig.now.attention, rig.now.queue.stopped) == ([], "stalled", True)
    told = "Task 1: It deleted 40 files. Run `unstuck undo shop`"
    assert [rig.now.health.reason] == alerts_of(rig, "blocked", "finished") == [told]


def test_a_finding_outlasts_later_tasks_and_the_server_until_it_is_seen():
    rig = find(working("One").show(DONE, then=2500), "check")
    rig.session.resume_queue()
    assert take(rig, "One").now.attention is None
    assert len(alerts_of(rig.show(DONE, then=5000), "blocked", "finished")) == 2
    rig = taken_over(rig)
    assert (rig.now.attention, [each.task for each in rig.now.findings]) == ("stalled", [1])
    assert "agent/markSeen" in [offer.method for offer in rig.now.offers]
    rig.session.mark_seen()
    assert (rig.now.attention, rig.now.findings) == (None, ())
    assert not rig.session.turns[0].findings[0].needs_you


def test_what_passes_within_its_turn_stops_nothing():
    rig = find(working("One"), "endless_command")
    assert rig.now.attention == "stalled"
    rig.session.findings.withdraw(FindingKind.ENDLESS_COMMAND)
    assert texts(take(rig.show(DONE), "One")) == []


def test_a_person_is_called_once_and_only_when_no_step_is_planned():
    rig = find(working(), "circles", "5 times", planned=True)
    assert (rig.now.attention, alerts_of(rig, "blocked")) == ("stalled", [])
    find(find(rig, "circles", "9 times"), "circles", "10 times")
    assert alerts_of(rig, "blocked") == ["Task 1: 9 times"]
    assert rig.show(chrome.command(), then=1000).now.health.reason == "Task 1: 10 times"


@pytest.mark.parametrize("kind", ["offer", "git", "tests_changed"])
def test_what_is_only_shown_calls_nobody(kind):
    rig = find(working(), kind).show(DONE, then=5000)
    assert (rig.now.attention, len(rig.now.findings), alerts_of(rig, "blocked")) == ("done", 1, [])
