"""Queued tasks: when one is sent, and that none is sent twice or lost."""

import pytest

from tests.session import calls, chrome
from tests.session.calls import hear
from tests.session.rig import Rig
from tests.session.test_held_calls import DELETE, Hook, call
from tests.session.test_takeover import taken_over
from unstuck import limits
from unstuck.agents.stored.stored_queue import resumable
from unstuck.core.hooks import HookKind
from unstuck.core.queue import QueueState
from unstuck.errors import Code, UnstuckError
from unstuck.store.agent_list import AgentListStore
from unstuck.store.privacy import Withholding
from unstuck.store.records import load_record

DONE = chrome.box("❯ Do it", "", "● Done")


def working(*tasks, mode="manual", **settings):
    rig = Rig(mode, **settings).show(chrome.box(draft="Do it")).type("\r")
    rig.show(chrome.thinking(), then=3000)
    for task in tasks:
        rig.session.enqueue(task)
    return rig


def take(rig, text):
    assert rig.wait_for_key(20_000) == f"\x1b[200~{text}\x1b[201~"
    assert rig.show(chrome.box(draft=text), then=0).wait_for_key(5000) == "\r"
    return rig.show(chrome.thinking(), then=3000)


def texts(rig):
    return [task.text for task in rig.session.queue.tasks]


@pytest.mark.parametrize("delay", ["reading Enter", "drawing its box", "drawing the paste"])
def test_a_busy_cli_gets_its_task_once(delay):
    rig, pasted = working("One").show(DONE), chrome.box(draft="One")
    rig.wait_for_key(20_000)
    if delay == "drawing its box":
        rig.show("", then=8000)
    elif delay == "drawing the paste":
        assert rig.wait_for_key(5000) == "\r"
    assert rig.show(pasted, then=0).wait_for_key(5000) == "\r"
    keys, rig.pty.unread = len(rig.keys), delay == "reading Enter"
    if rig.pty.unread:
        rig.wait(5000).show(DONE).pty.unread = False
    rig.show(chrome.thinking(), then=20_000)
    assert (len(rig.keys), rig.now.queue) == (keys, None)


def test_each_task_is_a_turn_of_its_own():
    rig = working("One", "Two").wait(20_000)
    assert (rig.keys, rig.now.queue.reason) == ([], "Its turn has not ended")
    take(rig.show(DONE), "One").wait(20_000)
    assert (len(rig.keys), rig.now.queue.next) == (2, "Two")
    take(rig.show(DONE), "Two").show(DONE, then=60_000)
    assert [turn.message for turn in rig.session.turns] == ["Do it", "One", "Two"]
    assert (len(rig.keys), rig.now.queue, rig.now.attention) == (4, None, "done")
    assert [(each.action, each.keys) for each in rig.actions] == [("send", "\r")] * 2


@pytest.mark.parametrize(
    "screen",
    [
        chrome.command(),
        chrome.question(),
        chrome.failed("API Error: 500"),
        chrome.retrying(),
        chrome.limit("Stop and wait", "Upgrade"),
        chrome.box("● Done", draft="half a thou"),
    ],
    ids=["command", "question", "error", "retry", "limit", "draft"],
)
def test_nothing_is_sent_past_an_obstacle_and_a_person_is_told(screen):
    rig = working("One").show(screen, then=125_000)
    assert (rig.keys, texts(rig)) == ([], ["One"])
    assert rig.now.attention not in (None, "done")
    take(rig.show(chrome.thinking(), then=3000).show(DONE), "One")


def test_a_subagent_holds_it_behind_a_screen_at_rest():
    rig = working("One")
    hear(rig, HookKind.CALL, subagent="s1")
    assert rig.show(DONE, then=60_000).keys == []
    hear(rig, HookKind.SUBAGENT_ENDED, subagent="s1")
    take(rig, "One")


def test_after_an_interrupt_it_waits_for_a_person():
    rig = working("One").type(chrome.ESC).show(chrome.box("  ⎿  Interrupted"), then=60_000)
    assert (rig.keys, rig.now.attention) == ([], "stalled")
    assert rig.now.health.reason == "The queue has stopped. Its last turn did not finish"
    rig.session.resume_queue()
    take(rig, "One")


def test_a_pause_holds_it():
    rig = working("One")
    rig.session.set_paused(paused=True)
    assert rig.show(DONE, then=60_000).keys == []
    rig.session.set_paused(paused=False)
    take(rig, "One")


def test_an_escalation_stops_it_until_a_person_says_so():
    rig = working("One", mode="unattended", tool_limit_ms=0)
    assert rig.show(chrome.running_a_tool(), then=400_000).action_names == ["escalate"]
    assert (rig.show(DONE, then=60_000).keys, rig.now.queue.stopped) == ([], True)
    rig.session.resume_queue()
    take(rig, "One")


def test_it_goes_on_after_a_silent_command_that_ends_by_itself():
    rig = working("One", mode="unattended").show(chrome.running_a_tool(), then=400_000)
    assert rig.action_names == ["escalate"]
    take(rig.show(DONE), "One")


def test_it_goes_on_after_a_silent_command_that_was_sent_to_the_background():
    rig = working("One", mode="unattended").show(chrome.running_a_tool(), then=400_000)
    assert rig.wait_for_key() == "\x02"
    take(rig.show(chrome.thinking(), then=3000).show(DONE), "One")


def test_a_slow_start_does_not_stop_it():
    rig = Rig("unattended")
    rig.session.enqueue("One")
    assert (rig.wait(55_000).action_names, rig.alerts, rig.now.attention) == ([], [], None)
    assert rig.now.health.reason == "Slow to start"
    take(rig.show(chrome.box()), "One")


def test_a_dialog_of_the_start_that_is_answered_late_does_not_stop_it():
    rig = Rig("unattended").show(chrome.trust(1))
    rig.session.enqueue("One")
    assert "escalate" in rig.wait(3_600_000).action_names
    take(rig.type("\r").show(chrome.box()), "One")


def test_the_answer_about_trust_is_no_turn():
    rig = Rig("unattended").show(chrome.trust(1), then=3000)
    rig.session.enqueue("One")
    rig.type("\r").wait(100).show(chrome.box(), then=0)
    take(rig, "One").show(DONE, then=5000)
    assert [(turn.number, turn.message) for turn in rig.session.turns] == [(1, "One")]


def test_after_a_resume_without_its_conversation_one_go_ahead_is_enough():
    rig = Rig("unattended")
    for task in ("One", "Two"):
        rig.session.enqueue(task)
    rig.session.carry_on()
    assert rig.show(chrome.box(), then=60_000).now.queue.stopped
    rig.session.resume_queue()
    take(take(rig, "One").show(DONE), "Two").show(DONE, then=5000)
    assert (rig.action_names, rig.now.attention) == (["escalate", "send", "send"], "done")


def test_a_held_call_that_ran_stops_it_even_while_another_will_be_denied():
    rig = working("One", mode="unattended")
    first = call(rig, call_id="a")
    Hook(rig, HookKind.HOOK_LOST, number=first.event.number)
    call(rig, calls.command("rm -rf logs"))
    Hook(rig, HookKind.CALL_ENDED, DELETE, call_id="a")
    assert rig.now.queue.stopped and "ran without approval" in rig.now.queue.reason


def test_a_prompt_that_will_be_denied_does_not_stop_it():
    rig = working("One", mode="unattended").show(chrome.command("git reset --hard"), then=200_000)
    assert (rig.action_names, rig.now.queue.stopped) == (["escalate"], False)
    rig.wait_for_key()
    told = rig.show(chrome.box("  ⎿  Interrupted"), then=0).wait_for_key()
    assert "One" not in told
    assert rig.show(chrome.box(draft="[Pasted text]"), then=0).wait_for_key() == "\r"
    take(rig.show(chrome.thinking(), then=3000).show(DONE), "One")


@pytest.mark.parametrize(
    "change",
    [lambda session: session.dequeue(None), lambda session: session.set_paused(paused=True)],
)
def test_a_change_of_mind_counts_until_the_first_key(change):
    rig = working("One").show(DONE)
    while not rig.session.queue.sending:
        rig.run_until(rig.session.clock.deadline)
    change(rig.session)
    assert (rig.wait(60_000).keys, rig.session.queue.stopped) == ([], None)


def test_a_task_that_may_have_been_taken_is_not_sent_again():
    rig = working("One", "Two").show(DONE)
    rig.wait_for_key()
    rig.session.exited(1)
    rig.wait(5000).session.restarted(7, resumed=True)
    assert len(rig.show(DONE, then=100_000).keys) == 1
    assert "Task 1 may have been sent" in rig.now.health.reason
    rig.session.dequeue(1)
    rig.session.resume_queue()
    take(rig, "Two")


def test_a_new_server_goes_on_unless_a_task_was_being_typed():
    rig = working("One")
    take(taken_over(rig).show(DONE), "One")
    rig.show(DONE).wait_for_key()
    new = taken_over(rig).wait(100_000)
    assert (new.keys, texts(new), new.now.queue.stopped) == ([], ["One"], True)


def test_what_is_stored_says_that_a_task_is_on_its_way_before_it_is_typed():
    rig, stored = working("One").show(DONE), []
    rig.publish = lambda *_: stored.append((len(rig.keys), rig.session.queue))
    rig.wait_for_key()
    last = [queue for keys, queue in stored if not keys][-1]
    assert "Task 1 may have been sent" in resumable(last)[0].stopped


@pytest.mark.parametrize(
    ("stores", "left", "unstored", "named"),
    [(True, ["One"], (2,), 'task 2 "Use [masked]"'), (False, [], (1, 2), "task 1, task 2")],
)
def test_a_task_that_can_not_be_stored_is_named_before_and_after(stores, left, unstored, named):
    rig = working("One", "Use ghp_" + "a1B2" * 9, store_messages=stores)
    assert rig.now.queue.unstored == unstored
    stored = AgentListStore.privacy.dump(rig.session.queue, Withholding(messages=not stores))
    queue, warning = resumable(load_record(stored, QueueState))
    assert b"ghp_" not in stored
    assert [task.text for task in queue.tasks] == left
    assert warning.endswith(named) and queue.stopped == (warning if left else None)


def test_refusals_lose_nothing():
    rig = working(*["Task"] * limits.QUEUED_TASKS)
    for attempt, code in [
        (lambda: rig.session.enqueue("More"), Code.LIMIT_PASSED),
        (lambda: rig.session.enqueue("\x1b[A"), Code.INVALID_PARAMS),
        (lambda: rig.session.dequeue(101), Code.INVALID_PARAMS),
    ]:
        with pytest.raises(UnstuckError) as raised:
            attempt()
        assert raised.value.code is code
    assert len(texts(rig)) == limits.QUEUED_TASKS


def test_no_task_is_typed_that_the_audit_log_could_not_note():
    rig = working("One")
    rig.audit_fails = True
    rig.show(DONE, then=60_000)
    assert (rig.keys, texts(rig), rig.now.attention) == ([], ["One"], "stalled")
    assert "Task 1 was not sent: The audit log can't be written" in rig.now.queue.reason
    rig.audit_fails = False
    rig.session.resume_queue()
    take(rig, "One")
