"""What is spent goes to its turn, a cap stops automation while it holds, and resets are exact."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from tests.session.test_handover import SECOND, TASK, at_work
from tests.session.test_limits import LIMIT
from tests.session.test_queue import DONE, take, texts, working
from tests.session.test_recovery import HOUR, REMINDER
from tests.session.test_takeover import taken_over
from tests.session.test_verifier import checking, fail, mend
from unstuck.core.spending import Bookmark, Entry
from unstuck.shapes.usage import QuotaWindow, Usage

INTERRUPTED = chrome.box("❯ Do it", "  ⎿  Interrupted · What should Claude do instead?")


def spend(rig, usage=None, *, ago=0, percent=None, resets_in=HOUR):
    now = rig.session.clock.epoch
    windows = () if percent is None else (QuotaWindow("5-hour", percent, now + resets_in),)
    rig.session.spent([Entry(now - ago, usage, windows)], Bookmark())
    return rig


def configure(rig, **changes):
    rig.session.set_settings(rig.session.context.settings.overlaid(changes))
    return rig


def test_a_late_record_goes_to_the_turn_that_made_it_and_the_unknown_stays_null():
    rig = working("One")
    assert rig.now.usage is None
    take(spend(rig, Usage(10, 5, 1)).show(DONE), "One")
    spend(spend(rig, Usage(20, None, 2), ago=rig.ms - 1000), Usage(cost_usd=0.5))
    assert [turn.usage for turn in rig.session.turns] == [Usage(30, 5, 3), Usage(cost_usd=0.5)]
    assert (rig.now.usage, rig.now.card.used) == (Usage(30, 5, 3, 0.5), "33 · $0.50")


@pytest.mark.parametrize(
    ("setting", "under", "at"),
    [
        ({"maxTokens": 50}, {"usage": Usage(40, 9999, 9)}, {"usage": Usage(0, 0, 1)}),
        ({"maxCostUsd": 0.8}, {"usage": Usage(cost_usd=0.7)}, {"usage": Usage(cost_usd=0.1)}),
        ({"maxQuotaPercent": 50}, {"percent": 49.9}, {"percent": 50}),
    ],
)
def test_a_cap_stops_the_queue_until_it_is_raised(setting, under, at):
    rig = spend(configure(working("One", mode="auto"), **setting), **under)
    assert not rig.now.findings
    spend(rig, **at).wait(5000).show(DONE, then=60_000)
    assert (rig.keys, rig.now.attention, rig.now.queue.stopped) == ([], "stalled", True)
    assert "has reached its cap of" in rig.now.health.reason
    assert "resumeQueue" not in [offer.id for offer in rig.now.offers]

    rig.session.mark_seen()
    rig.session.resume_queue()
    assert (rig.wait(60_000).keys, texts(rig)) == ([], ["One"])
    take(configure(rig, **dict.fromkeys(setting, 99)), "One")
    assert not rig.now.findings


def test_unattended_interrupts_and_has_the_task_finished_before_the_next():
    rig = spend(working("One", mode="unattended", max_tokens=5), Usage(5, 0, 1))
    assert rig.wait_for_key(15_000) == "\x1b"
    rig.show(INTERRUPTED, then=HOUR)
    assert (rig.keys, rig.now.attention) == (["\x1b"], "stalled")
    assert rig.now.findings[0].command.endswith(" --max-tokens 10")

    rig, spending = taken_over(rig), rig.session.spending
    rig.session.saving.restore_spending(spending)
    rig.session.advance()
    assert configure(rig, maxTokens=100).wait(1000).keys == [REMINDER]
    assert rig.show(chrome.box(draft="Please continue"), then=0).wait_for_key(5000) == "\r"
    take(rig.show(chrome.thinking(), then=3000).show(DONE), "One")


def cut_short(rig):
    assert spend(rig, Usage(5, 0, 1)).wait_for_key(15_000) == "\x1b"
    return rig.show(INTERRUPTED, then=60_000)


def test_a_task_that_a_cap_cut_short_outlasts_a_pause():
    rig = cut_short(working("One", mode="unattended", max_tokens=5))
    rig.session.set_paused(paused=True)
    assert configure(rig, maxTokens=100).wait(60_000).keys == ["\x1b"]
    rig.session.set_paused(paused=False)
    assert rig.wait_for_key(5000) == REMINDER


@pytest.mark.parametrize("was_cut", [True, False])
def test_a_task_that_a_cap_cut_short_outlasts_a_stop_and_a_resume(was_cut):
    old = working(mode="unattended", max_tokens=5)
    old = cut_short(old) if was_cut else spend(old, Usage(5, 0, 1)).show(DONE, then=5000)
    rig = Rig("unattended", max_tokens=5)
    rig.session.context.identity.resumed = True
    rig.session.saving.restore_spending(old.session.spending)
    assert rig.show(chrome.box(), then=60_000).keys == []
    assert configure(rig, maxTokens=100).wait(3000).keys == [REMINDER] * was_cut


def test_the_second_cli_gets_the_task_that_a_cap_cut_short_and_no_reminder():
    rig = cut_short(at_work("unattended", max_tokens=5))
    rig.ask("hand_over", SECOND)
    assert rig.switch().show(chrome.box(), then=20_000).keys == ["\x1b"]
    take(configure(rig, maxTokens=100), TASK)
    assert REMINDER not in rig.keys


def test_no_reminder_and_no_failed_check_is_sent_at_a_cap():
    rig = working(mode="unattended", max_tokens=5, keep_going=3).show(DONE, then=500)
    assert spend(rig, Usage(5, 0, 1)).wait(HOUR).keys == []

    rig = spend(
        working(mode="unattended", max_tokens=5).show(chrome.failed("API Error: 500"), 3000)
    )
    assert spend(rig, Usage(5, 0, 1)).wait(HOUR).keys == []

    rig = spend(checking(), Usage(5, 0, 1))
    configure(rig, maxTokens=5).session.mark_seen()
    assert fail(rig).wait(HOUR).keys == []


def test_a_cap_on_the_quota_ends_with_its_window():
    rig = spend(working("One", max_quota_percent=80), percent=90).show(DONE, then=HOUR - 1000)
    assert rig.keys == []
    take(rig, "One")


def test_a_cap_that_gets_no_figure_stops_after_the_first_answer():
    rig = spend(working("One", max_cost_usd=5), Usage(5, 0, 1)).show(DONE, then=60_000)
    assert rig.keys == []
    assert "Claude Code has reported no cost" in rig.now.health.reason
    take(configure(rig, maxCostUsd=None), "One")


@pytest.mark.parametrize(("cost", "stops"), [(None, True), (0.1, False)])
def test_the_first_clis_cost_does_not_hide_that_the_second_reports_none(cost, stops):
    rig = spend(working(max_cost_usd=5), Usage(5, 0, 1, 0.5))
    rig.session.parts.meter.note_new_cli()
    spend(rig, Usage(5, 0, 1, cost)).show(DONE, then=60_000)
    assert any("has reported no cost" in it.text for it in rig.now.findings) == stops


def test_a_long_first_turn_does_not_escape_a_cap_that_gets_no_figure():
    rig = working(mode="unattended", max_quota_percent=50)
    assert spend(spend(rig, Usage(5, 0, 1)), Usage(5, 0, 1)).wait(15_000).keys == []
    assert spend(rig, Usage(5, 0, 1)).wait(1000).keys == ["\x1b"]


def test_the_reset_in_the_records_replaces_that_on_the_screen():
    rig = working(mode="unattended").show(chrome.box(*LIMIT), then=3000)
    spend(rig, percent=100, resets_in=HOUR + 17_000)
    assert rig.now.recommendation.reset_at == rig.session.clock.epoch + HOUR + 17_000
    assert rig.wait(HOUR + 17_000).keys == []
    assert rig.wait_for_key(5000) == REMINDER


def test_raising_a_cap_does_not_lift_a_stop_that_came_after_it():
    rig = spend(working("One", mode="auto", max_tokens=5), Usage(5, 0, 1)).show(DONE, then=60_000)
    rig.session.saving.restore_queue(rig.session.queue.stopped_by("Tasks may have been sent"))
    configure(rig, maxTokens=100).wait(60_000)
    assert (rig.keys, rig.now.queue.reason) == ([], "Tasks may have been sent")


@pytest.mark.parametrize("with_state", [True, False])
def test_a_failed_check_goes_back_once_the_cap_is_raised(with_state):
    rig = configure(spend(checking("Next"), Usage(5, 0, 1)), maxTokens=5).wait(1000)
    assert fail(rig).wait(HOUR).keys == []
    rig, spending = taken_over(rig, with_state=with_state), rig.session.spending
    rig.session.saving.restore_spending(spending)
    configure(rig.wait(5000), maxTokens=100).wait(60_000)
    assert (rig.keys, rig.checks.lines) == ([], ["make test"])
    assert "The check of this task failed" in mend(fail(rig))
    rig.pty.written.clear()
    rig.checks.end(0, "")
    assert not take(rig, "Next").now.findings
