"""Health, attention and the status line, at each threshold."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig

READ_AT = 8


@pytest.mark.parametrize(
    ("screen", "after", "before", "then", "attention"),
    [
        (
            chrome.command(),
            15_000,
            "Healthy - Waiting for approval",
            "Degraded - Needs you",
            "prompt",
        ),
        (chrome.command(), 120_000, "Degraded - Needs you", "Degraded - Agent stalled", "prompt"),
        (chrome.thinking(), 60_000, "Healthy - Thinking", "Degraded - Agent stalled", "stalled"),
        (
            chrome.thinking(),
            360_000,
            "Degraded - Agent stalled",
            "Unhealthy - Stalled > 5 min",
            "stalled",
        ),
        (
            chrome.running_a_tool(),
            300_000,
            "Healthy - Running Bash",
            "Degraded - Agent stalled",
            "stalled",
        ),
        (chrome.box("● Hi"), 30_000, "Healthy - Ready", "Healthy - Idle", None),
        (chrome.box("● Hi"), 330_000, "Healthy - Idle", "Degraded - Idle > 5 min", None),
    ],
)
def test_thresholds(screen, after, before, then, attention):
    rig = Rig("manual").show(screen, then=READ_AT + after - 1)
    assert rig.now.status_line == f"[PID 0] {before} (auto-approve OFF)"
    published = rig.wait(1).notifications[-1].params.snapshot
    assert (published.status_line, published.attention) == (
        f"[PID 0] {then} (auto-approve OFF)",
        attention,
    )


def test_a_tool_whose_processes_use_cpu_is_not_stalled():
    rig = Rig()
    rig.pty.cpu_share = 0.5
    assert rig.show(chrome.running_a_tool(), then=3_600_000).now.activity.state == "tool_executing"


def test_an_error_is_unhealthy_with_its_message():
    now = Rig().show(chrome.failed("API Error: 500")).now
    assert (now.health.status, now.health.reason, now.attention) == (
        "unhealthy",
        "API Error: 500",
        "error",
    )


@pytest.mark.parametrize(
    ("code", "on_request", "status"),
    [(0, False, "healthy"), (3, False, "unhealthy"), (143, True, "healthy")],
)
def test_an_exit(code, on_request, status):
    rig = Rig().show(chrome.command())
    rig.session.exited(code, on_request=on_request)
    assert (rig.now.activity.state, rig.now.health.status) == ("exited", status)
    assert (rig.now.prompt, rig.phase, rig.wait(60_000).keys) == (None, "idle", [])


@pytest.mark.parametrize("look", [lambda rig: rig.type("a"), lambda rig: rig.session.mark_seen()])
def test_a_finished_turn_asks_for_a_look_until_it_gets_one(look):
    rig = Rig().show(chrome.thinking(), then=3000).show(chrome.box("● All tests pass."), then=3000)
    assert (rig.now.attention, rig.now.answer) == ("done", "All tests pass.")
    assert rig.wait(100_000).now.attention == "done"
    look(rig)
    assert (rig.now.attention, rig.now.answer) == (None, None)


def test_a_turn_shorter_than_the_hysteresis_is_done_too():
    rig = Rig().show(chrome.box("● Earlier")).type("\r").show(chrome.thinking(), then=300)
    now = rig.show(chrome.box("● Earlier", "● Hi"), then=3000).now
    assert (now.attention, now.answer) == ("done", "Hi")


def test_a_turn_that_a_person_interrupted_is_not():
    rig = Rig().show(chrome.thinking(), then=3000).type(chrome.ESC)
    assert rig.show(chrome.box("  ⎿  Interrupted"), then=3000).now.attention is None


def test_velocity_alone_is_published_once_a_second():
    rig = Rig(cli="other")
    for line in range(200):
        rig.show(f"line {line} {'x' * (line % 37)}\n", then=50)
    times = [each.t for each in rig.notifications if each.t > 3]
    assert 5 <= len(times) <= 8
    assert rig.now.activity.token_velocity == pytest.approx(rig.now.activity.velocity * 15, abs=0.1)


def test_only_the_latest_transitions_are_kept_and_each_is_published():
    rig = Rig(transition_history_count=3, hysteresis_ms=0)
    for _ in range(5):
        rig.show(chrome.thinking()).show(chrome.box("● Hi"))
    published = [each.params.transition for each in rig.notifications if each.params.transition]
    assert (len(published), rig.now.transitions) == (10, tuple(published[-3:]))


def test_a_settled_agent_has_no_timer():
    assert Rig().show(chrome.box("● Hi"), then=400_000).session.clock.deadline is None
