"""The watchdog and self-healing."""

import pytest

from tests.session import chrome
from tests.session.rig import RAW_MODE, Rig
from unstuck.core.host import Waiting
from unstuck.detect import sampler

HOUR = 3_600_000


def test_the_watchdog_sends_enter_at_a_proven_read():
    rig = Rig("unattended", "other").show("Ready\n")
    assert (rig.wait_for_key(), rig.ms, rig.actions[0].actor) == ("\r", 10_008, "watchdog")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rig: setattr(rig.pty, "waits", Waiting.UNKNOWN),
        lambda rig: setattr(rig.pty, "waits", Waiting.ELSEWHERE),
        lambda rig: setattr(rig.pty, "waits", Waiting.POLLING),
        lambda rig: setattr(rig.pty, "line", RAW_MODE),
        lambda rig: setattr(rig.pty, "unread", True),
        lambda rig: setattr(rig, "audit_fails", True),
        lambda rig: rig.type("ab").show("ab"),
        lambda rig: rig.show("This will delete all your data\n"),
        lambda rig: rig.show("Project name:\n"),
    ],
    ids=[
        "unknown",
        "sleep",
        "polling",
        "raw",
        "unread",
        "no log",
        "half typed",
        "warning",
        "value",
    ],
)
def test_without_proof_it_calls_a_person(spoil):
    rig = Rig("unattended", "other").show("Ready\n")
    spoil(rig)
    assert rig.wait(10_100).now.attention == "stalled"
    assert (rig.wait(HOUR).keys, len(rig.alerts), rig.now.attention) == ([], 1, "stalled")


@pytest.mark.parametrize(("mode", "keys"), [("manual", 0), ("auto", 0), ("unattended", 4)])
def test_self_healing_backs_off_and_gives_up(mode, keys):
    rig = Rig(mode, "other").show("Ready\n", then=15_100)
    assert rig.now.status_line.startswith("[PID 0] Self-healing... (auto-approve ")
    assert rig.show("Repainted\n", then=2000).now.health.reason == "Stuck?"
    rig.wait(HOUR)
    rounds = [
        action.timestamp - rig.actions[0].timestamp
        for action in rig.actions
        if action.action == "repaint"
    ]
    assert [later - rounds[0] for later in rounds] == [0, 30_000, 90_000]
    assert rig.pty.sizes == [(79, 23), (80, 24)] * 3
    assert len(rig.keys) == keys


def test_enter_that_only_echoes_is_not_sent_for_ever():
    rig = Rig("unattended", "other").show("Ready\n")
    for _ in range(200):
        sent = len(rig.keys)
        if len(rig.wait(5000).keys) > sent:
            rig.show("\nReady\n")
    assert len(rig.keys) == 4


def test_a_repaint_that_shows_a_dialog_ends_the_healing():
    rig = Rig().show(chrome.drawn("garbled"), then=15_100).show(chrome.command())
    assert rig.wait_for_key(3000) == "1"


def test_an_unknown_timer_that_runs_on_alone_is_stuck_in_the_end():
    rig, reasons = Rig("unattended", "other"), []
    for second in range(80):
        reasons.append(rig.show(f"\rWaiting for the lock ({second}s)", then=1000).now.health.reason)
    assert (set(reasons[:70]), reasons[-1], rig.keys) == ({None}, "Stuck?", [])


def test_a_program_that_is_provably_busy_needs_none():
    rig = Rig("unattended", "other")
    rig.pty.waits, rig.pty.cpu_share = Waiting.ELSEWHERE, 0.9
    rig.show("Crunching\n", then=200_000)
    assert (rig.actions, rig.now.health.status) == ([], "healthy")


def test_sleep_and_then_a_dangerous_question_gets_no_key_ahead():
    rig = Rig("unattended", "other")
    rig.pty.waits = Waiting.ELSEWHERE
    rig.wait(20_000).pty.waits = Waiting.READING
    rig.show("Delete everything? [Y/n] ", then=200_000)
    assert (rig.keys, rig.phase) == ([], "held")


def test_the_watchdog_runs_when_the_detector_has_failed(monkeypatch):
    monkeypatch.setattr(sampler, "read_screen", lambda *_: 1 / 0)
    rig, faults = Rig("unattended", "other"), []
    rig.fault = faults.append
    rig.show("Ready\n").show("Steady\n")
    assert "ZeroDivisionError" in rig.now.health.reason
    assert (rig.wait_for_key(11_000), len(faults)) == ("\r", 1)


@pytest.mark.parametrize("text", ["Ready\n", "Shall I carry on? "])
def test_a_sleep_of_the_machine_fires_neither_watchdog_nor_ladder(text):
    rig = Rig("unattended", "other").show(text, then=1500)
    clock = rig.session.clock
    clock.set(rig.ms + 8 * HOUR, clock.epoch + 8 * HOUR)
    rig.session.advance()
    assert (rig.actions, rig.now.health.status) == ([], "healthy")
    assert clock.now == 1500
