"""The check after each task: the queue goes on only on green, whatever comes between."""

import pytest

from tests.session import chrome
from tests.session.test_queue import DONE, take, texts, working
from tests.session.test_takeover import taken_over
from unstuck.core.checks import CheckState
from unstuck.core.hooks import CallKind, CallResult, HookEvent, HookKind, ToolCall
from unstuck.shapes import FindingKind, Mode
from unstuck.text.masking import MASK


def checking(*tasks, mode="auto", verify="make test", **settings):
    return working(*tasks, mode=mode, verify=verify, **settings).show(DONE, then=60_000)


def statuses(rig):
    return [turn.verification and turn.verification.status for turn in rig.session.turns]


def fail(rig, output="1 failed"):
    rig.pty.written.clear()
    rig.checks.end(1, output)
    return rig


def mend(rig):
    paste = rig.keys[0] if rig.keys else rig.wait_for_key(5000)
    assert rig.show(chrome.box(draft="[Pasted text #1]"), then=0).wait_for_key(5000) == "\r"
    rig.show(chrome.thinking(), then=3000).show(DONE, then=5000)
    return paste


def send(rig, text, verify=None):
    rig.session.send(text, lambda _: None, verify=verify)
    rig.wait(1000)
    assert rig.show(chrome.box(draft=text), then=0).wait_for_key(5000) == "\r"
    return rig.show(chrome.thinking(), then=3000)


def test_a_task_is_not_done_before_its_check_has_passed():
    rig = checking("Next")
    assert (rig.keys, rig.now.attention, statuses(rig)) == ([], None, ["running"])
    assert (rig.now.queue.reason, rig.now.queue.stopped) == ("Its check is running", False)
    rig.checks.end(0, "ok")
    assert (rig.now.check.text, statuses(rig)) == ("Checked: `make test` passed", ["passed"])
    take(rig, "Next")


def test_without_a_check_it_is_only_claimed():
    rig = checking(verify=None)
    assert (rig.now.attention, rig.now.check.text, rig.checks.lines) == ("done", "Not checked", [])


def test_a_failure_goes_back_twice_within_its_task_and_then_needs_a_person():
    rig = checking("Next")
    for _ in range(2):
        fail(rig, "see @.env\npassword=hunter2hunter2 is wrong\n1 failed")
        assert rig.now.attention is None
        assert mend(rig).count(f"see \\@.env\npassword={MASK} is wrong\n1 failed") == 1
    fail(rig).wait(60_000)
    assert (rig.keys, texts(rig), rig.now.queue.stopped) == ([], ["Next"], True)
    assert [turn.task for turn in rig.session.turns] == [1, 1, 1]
    assert "`make test` exited with 1 at attempt 3: 1 failed" in rig.now.health.reason
    rig.session.resume_queue()
    take(rig, "Next")


@pytest.mark.parametrize("settings", [{"mode": "manual"}, {"verify_attempts": 0}])
def test_a_failure_that_may_not_go_back_stops_even_a_task_that_is_queued_later(settings):
    rig = fail(checking(**settings))
    assert rig.now.attention == "stalled"
    rig.session.enqueue("Next")
    assert (rig.wait(60_000).keys, rig.now.queue.stopped) == ([], True)


@pytest.mark.parametrize(("other_line", "goes_on"), [(None, True), ("true", False)])
def test_a_message_that_turns_the_same_check_green_lets_the_queue_go_on(other_line, goes_on):
    rig = fail(checking("Next", mode="manual"))
    fail(send(rig, "Mend it").show(DONE, then=5000))
    send(rig, "Again", other_line).show(DONE, then=5000).checks.end(0, "")
    assert (rig.now.queue.stopped, len(rig.now.findings)) == ((False, 0) if goes_on else (True, 2))


@pytest.mark.parametrize(
    ("kind", "goes_back"), [("question", False), ("damage", False), ("stopped_command", True)]
)
def test_a_person_comes_first_after_a_question_or_damage(kind, goes_back):
    rig = checking()
    rig.session.findings.add(FindingKind(kind), "Something")
    assert bool(fail(rig).wait(2000).keys) is goes_back


def test_a_failure_is_not_typed_over_a_draft_nor_after_the_mode_has_fallen():
    rig = fail(checking().show(chrome.box("● Done", draft="half a thou"), then=1000)).wait(60_000)
    assert (rig.keys, "could not be sent back" in rig.now.health.reason) == ([], True)
    rig = fail(checking())
    rig.wait_for_key(5000)
    rig.session.set_mode(Mode.MANUAL, None)
    rig.show(chrome.box(draft="[Pasted text #1]"), then=60_000)
    assert ("\r" in rig.keys, rig.now.attention) == (False, "stalled")


def test_a_tasks_own_line_wins_for_that_task_alone():
    rig = working(verify="agent's")
    for text, verify in (("One", "own"), ("Two", ""), ("Three", None)):
        rig.session.enqueue(text, verify)
    for text in ("One", "Two", "Three"):
        if rig.show(DONE, then=2500).checks.ended:
            rig.checks.end(0, "")
        take(rig, text)
    assert rig.show(DONE, then=5000).checks.lines == ["agent's", "own", "agent's"]


@pytest.mark.parametrize(("queued", "lines"), [([], ["own"]), (["Next"], ["own", "own"])])
def test_a_new_message_ends_the_check_and_takes_it_over_if_tasks_wait(queued, lines):
    rig = send(checking(verify=None), "One", "own")
    for task in queued:
        rig.session.enqueue(task)
    send(rig.show(DONE, then=5000), "Also this")
    assert (rig.checks.ended, statuses(rig)) == (None, [None, None, None])
    assert rig.show(DONE, then=2500).checks.lines == lines


def test_an_interrupt_ends_the_check_and_stops_the_queue():
    rig = checking("Next")
    assert rig.ask("interrupt", then=60_000).code is None
    assert (rig.checks.ended, statuses(rig), rig.keys) == (None, ["failed"], [])
    assert rig.now.queue.stopped


def test_an_interrupted_turn_is_not_checked():
    rig = working(verify="make test").type(chrome.ESC)
    assert rig.show(chrome.box("  ⎿  Interrupted"), then=60_000).checks.lines == []


@pytest.mark.parametrize("with_state", [True, False])
def test_the_next_server_runs_a_cut_check_again_and_knows_the_attempts(with_state):
    old = fail(checking("Next", verify_attempts=1))
    mend(old)
    new = taken_over(old, with_state=with_state).wait(60_000)
    assert (new.keys, new.checks.lines) == ([], ["make test"])
    again = taken_over(fail(new).wait(60_000), with_state=with_state).wait(60_000)
    assert (new.keys, again.keys, again.checks.lines) == ([], [], [])
    assert again.now.queue.stopped


def test_a_line_that_was_stored_masked_is_never_run():
    rig = checking(verify=None)
    rig.session.saving.restore_check(CheckState(1, f"TOKEN={MASK} make", due=True))
    rig.session.advance()
    assert (rig.checks.lines, statuses(rig), rig.keys) == ([], ["failed"], [])


@pytest.mark.parametrize(
    ("calls", "told"),
    [
        ([("npm test", 1), ("git status", 0)], True),
        ([("npm test", 1), ("npm test", 0), ("grep -r pytest .", 1)], False),
    ],
)
def test_without_a_check_a_failed_last_test_command_is_told(calls, told):
    rig = working()
    for command, code in calls:
        call = ToolCall(CallKind.COMMAND, "Bash", "/srv/shop", "/srv/shop", command)
        result = CallResult("", code != 0, code)
        rig.session.heard(HookEvent(HookKind.CALL_ENDED, 1, call=call, result=result), print)
    found = [each.text for each in rig.show(DONE, then=5000).now.findings]
    assert found == ["Its last test command failed: `npm test`"] * told
