"""An agent that looks busy and gets nowhere: circles, endless commands and overdue tasks."""

import pytest
from attrs import evolve

from tests.session import calls, chrome
from tests.session.rig import Rig
from tests.session.test_held_calls import Hook, call
from tests.session.test_takeover import taken_over
from unstuck.core.hooks import CallResult, HookKind

MINUTE = 60_000
FETCH, SERVE = calls.command("git fetch"), calls.command("npm run dev")
RED = CallResult("red", failed=True, exit_code=1)


def at_work(mode, cli="claude", **settings):
    rig = Rig(mode, cli, thinking_stall_ms=10**9, **settings).show(chrome.box(), then=1000)
    return rig.show(chrome.thinking(), then=3000)


def end(rig, started, result=RED):
    event = started.event
    return Hook(rig, HookKind.CALL_ENDED, event.call, call_id=event.call_id, result=result)


def run(rig, times, what=FETCH, result=RED):
    """What each hook after the call was told."""
    return [end(rig.wait(200), call(rig, what), result).told for _ in range(times)]


def serve(rig, minutes):
    for number in range(minutes):
        transcript = (
            "● Bash(npm run dev)",
            f"  ⎿  GET /{rig.ms}",
            "     (ctrl+b to run in background)",
            "",
            "✻ Musing… (3s)",
        )
        rig.show(chrome.box(*transcript, footer="esc to interrupt"), then=MINUTE - (number == 0))
    return rig


def rest(rig):
    return rig.show(chrome.box("● Stopped."), then=5000)


def findings(rig):
    return [(each.kind, each.planned) for each in rig.now.findings if each.needs_you]


@pytest.mark.parametrize("mode", ["manual", "auto", "unattended"])
def test_a_circle_is_a_stall_until_something_new_happens(mode):
    rig = at_work(mode)
    run(rig, 4)
    assert rig.now.attention is None
    run(rig, 2)
    assert rig.now.attention == "stalled" and "`git fetch` ran 6 times" in rig.now.health.reason
    run(rig, 1, calls.edit("/srv/shop/a.py"), CallResult("fixed"))
    assert (rig.now.attention, rig.now.findings, rig.keys) == (None, (), [])


def test_a_turn_that_ends_in_a_circle_is_not_done():
    rig = at_work("auto")
    assert run(rig, 9) == ["nothing"] * 9
    assert (rest(rig).now.attention, findings(rig)) == ("stalled", [("circles", False)])


@pytest.mark.parametrize(("line", "keys"), [("git fetch", []), ("npm run lint", ["1"])])
def test_auto_stops_approving_only_the_circles_own_calls(line, keys):
    rig = at_work("auto")
    run(rig, 5)
    calls.ask(rig, calls.command(line), conversation="c1").show(chrome.command(line), then=2500)
    assert (rig.keys, rig.now.attention) == (keys, "stalled")


def test_a_circle_that_is_marked_as_seen_is_approved_again():
    rig = at_work("auto")
    run(rig, 5)
    calls.ask(rig, FETCH, conversation="c1").show(chrome.command("git fetch"), then=9000)
    assert rig.keys == []
    rig.session.mark_seen()
    assert rig.wait_for_key() == "1"


def test_unattended_tells_then_interrupts_then_calls_also_through_a_reload():
    rig = at_work("unattended")
    assert run(rig, 6) == [*["nothing"] * 4, "note", "nothing"]
    assert (rig.action_names, findings(rig)) == (["remind"], [("circles", True)])
    rig = taken_over(rig)
    assert (run(rig, 1), rig.wait(MINUTE).keys) == (["nothing"], [])
    run(rig, 1)
    assert rest(rig.wait(100)).keys == [chrome.ESC]
    assert (rig.action_names, len(rig.alerts)) == (["interrupt", "escalate"], 1)
    assert (rig.wait(60 * MINUTE).keys, findings(rig)) == ([chrome.ESC], [("circles", False)])


def test_a_person_is_called_only_once_the_turn_has_ended():
    rig = at_work("unattended")
    run(rig, 8)
    assert rig.wait(100).show(chrome.box("● Stopped."), then=1500).alerts == []
    assert (len(rig.wait(1500).alerts), rig.session.turns[-1].outcome) == (1, "interrupted")


def test_a_call_that_crosses_the_interrupt_is_denied_and_the_turn_is_not_done():
    rig = at_work("unattended", countdown_ms=0)
    run(rig, 8)
    assert rig.wait(100).keys == [chrome.ESC]
    run(rig, 1, calls.command("ls"), CallResult("a.py"))
    calls.ask(rig, calls.command("make"), conversation="c1").show(chrome.command("make"), then=3000)
    assert (rest(rig).keys, rig.action_names[-2:]) == ([chrome.ESC] * 2, ["deny", "escalate"])
    assert (rig.now.attention, findings(rig)) == ("stalled", [("circles", False)])


def test_a_clis_own_loop_dialog_is_a_stall_though_no_work_was_seen():
    rows = ("?  A potential loop was detected", "", "● 1. Keep it (esc)", "  2. Disable it")
    framed = (f"╭{'─' * 60}╮", *(f"│ {row:58} │" for row in rows), f"╰{'─' * 60}╯")
    rig = Rig("auto", "gemini").show(chrome.drawn(*framed), then=3000)
    assert findings(rig) == [("circles", False)]


def ask_with_no_hooks(rig, times, between=lambda number: None):
    for number in range(times):
        rig.show(chrome.command("git fetch", ran=number + 1), then=1000)
        rig.show(chrome.thinking(), then=500)
        if screen := between(number):
            rig.show(screen, then=1000).show(chrome.thinking(), then=500)
    return rig


def test_with_no_hooks_a_long_run_of_one_dialog_is_a_circle():
    rig = ask_with_no_hooks(at_work("auto", countdown_ms=0), 25)
    assert rig.keys == ["1"] * 20
    assert rig.now.attention == "stalled" and "`git fetch` ran 20 times" in rig.now.health.reason


def test_with_no_hooks_edits_between_the_runs_are_none():
    rig = at_work("auto", countdown_ms=0)
    ask_with_no_hooks(rig, 25, lambda number: chrome.edit("a.py"))
    assert (len(rig.keys), rig.now.findings) == (50, ())


def codex_shows(*rows):
    status = "• Working (3s • esc to interrupt)"
    box = (chrome.RULE, "› Ask Codex to do anything", chrome.RULE, "  ? for shortcuts")
    return chrome.drawn("› Do it", "", *rows, "", status, "", *box)


@pytest.mark.parametrize(
    ("rows", "is_a_circle"),
    [
        ("    ▸ {n} tool calls · Ran git fetch (exit 1)", True),
        ("    ▸ {n} tool calls · Ran gh issue close {n}", False),
        ("    ▸ {n} tool calls · Ran sleep 9; gh run view", False),
        ("    ▸ {n}0 tool calls · Ran git fetch", False),
        ("    ▸ {n} tool calls · Ran python - <<END", False),
        ("    ▸ {n} tool calls · Ran pytest " + "a/" * 30, False),
        ("• Edited a.py (+1 -1)\n\n    ▸ {n} tool calls · Ran pytest", False),
        ("• Running npm test\n  └ {n} passed", False),
    ],
)
def test_with_no_hooks_and_no_dialogs_the_transcript_shows_a_circle(rows, is_a_circle):
    rig = Rig("auto", "codex").show(codex_shows(), then=3000)
    for n in range(2, 25):
        rig.show(codex_shows(*rows.format(n=n).split("\n")), then=1500)
    assert findings(rig) == [("circles", False)] * is_a_circle


def test_so_does_a_command_that_starts_again_in_the_same_row():
    rig = at_work("auto")
    for _ in range(22):
        for timer in (" · 3s", ""):
            rows = (f"● Running a command{timer}", "  ⎿  $ git fetch", "", "✻ Musing… (3s)")
            rig.show(chrome.box(*rows, footer="esc to interrupt"), then=1500)
    assert "`git fetch` ran 21 times" in rig.now.health.reason


def test_an_interrupt_that_is_ignored_is_not_repeated():
    rig = at_work("unattended")
    run(rig, 8)
    run(rig.wait(MINUTE), 30)
    assert (rig.keys, len(rig.alerts), findings(rig)) == ([chrome.ESC], 1, [("circles", False)])


def test_an_edit_of_whose_end_there_is_never_a_word_is_counted_too():
    rig = at_work("auto")
    for _ in range(6):
        call(rig.wait(200), calls.edit("/srv/shop/a.py"))
    assert "`Write a.py` ran 5 times" in rig.now.health.reason


@pytest.mark.parametrize("mode", ["manual", "auto"])
def test_a_command_needs_you_after_its_limit_however_much_it_prints(mode):
    rig = at_work(mode)
    started = call(rig, SERVE)
    assert serve(rig, 30).now.attention is None
    rig = serve(taken_over(rig), 1)
    assert (rig.now.attention, rig.now.recommendation.action) == ("stalled", "background")
    assert "`npm run dev` has run for over 30 min" in rig.now.health.reason
    end(rig, started, CallResult("ended"))
    assert (rig.now.attention, rig.keys) == (None, [])


def test_a_command_that_other_calls_go_on_beside_is_not_endless():
    rig = at_work("auto")
    call(rig, SERVE)
    for number in range(4):
        run(serve(rig, 20), 1, result=CallResult(f"run {number}"))
        assert rig.now.attention is None


def test_unattended_sends_it_to_the_background_and_the_task_is_done():
    rig = at_work("unattended", tool_limit_ms=MINUTE)
    started = call(rig, SERVE)
    assert rig.wait_for_key() == "\x02"
    end(rig, started, CallResult("moved"))
    assert (rest(rig).now.attention, rig.alerts) == ("done", [])
    assert findings(rig) == [("stopped_command", False)]


def test_copilot_is_told_to_stop_the_background_shells_that_it_waits_for():
    edge = "▄" * 79, "▀" * 79
    footer = " ● Waiting for background shells · 94 B esc esc interrupt"
    screen = chrome.drawn(" ● Done.", "", " /srv/shop", f"╻{edge[0]}", "┃", f"╹{edge[1]}", footer)
    rig = Rig("unattended", "copilot", tool_limit_ms=MINUTE).show(screen, then=1000)
    Hook(rig, HookKind.TURN_STARTED, text="Start it")
    assert "Stop that background shell" in rig.wait_for_key()
    assert findings(rig) == [("stopped_command", False)]


def test_with_no_such_key_it_is_interrupted_and_told_why():
    rig = at_work("unattended", tool_limit_ms=MINUTE)
    rig.session.context.profile = evolve(rig.session.context.profile, background=None)
    call(rig, SERVE)
    assert rig.wait_for_key() == chrome.ESC
    assert "has run for over 1 min, so Unstuck" in rig.show(chrome.box()).wait_for_key()
    assert findings(rig) == [("stopped_command", False)]


@pytest.mark.parametrize(("mode", "keys"), [("auto", []), ("unattended", [chrome.ESC])])
def test_a_task_has_a_limit_only_if_one_is_set(mode, keys):
    assert at_work(mode).wait(600 * MINUTE).now.attention is None
    rig = at_work(mode, task_limit_ms=MINUTE).wait(MINUTE - 4000)
    assert (rig.now.attention, rig.wait(4000).now.attention) == (None, "stalled")
    assert (rig.keys, findings(rest(rig))) == (keys, [("task_limit", False)])


def test_typing_right_after_ones_own_interrupt_is_no_failure():
    rig = at_work("manual")
    request = rig.ask("interrupt", then=100)
    rest(rig.type("n"))
    assert (rig.keys, request.code) == ([chrome.ESC, "n"], None)


def test_a_person_interrupts_a_turn_and_nothing_else():
    rig = at_work("manual")
    assert "agent/interrupt" in [each.method for each in rig.now.offers]
    request = rig.ask("interrupt")
    assert (rest(rig).session.turns[-1].outcome, request.code) == ("interrupted", None)
    assert "agent/interrupt" not in [each.method for each in rig.now.offers]
    assert "not at work" in str(rig.ask("interrupt").error)
    assert "deny that instead" in str(rig.show(chrome.command(), then=500).ask("interrupt").error)
    assert rig.keys == [chrome.ESC]
