"""Claude Code's spinner shows a task's name, and its footer what each subagent does."""

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.core.hooks import HookEvent, HookKind

TASKS = (
    "Checking for 404 links",
    "Waiting for 5s timeouts",
    "Waiting for 2 services",
    "Test for 3 browsers",
    "Compacting the logs",
    "404 page styling",
    "API error handling",
)


@pytest.mark.parametrize("task", TASKS)
def test_a_task_name_says_nothing_about_the_state(task):
    spinner = f"✻ {task}… (8s · ↓ 326 tokens · thinking)"
    screen = chrome.box("❯ Do it", "", spinner, f"  ⎿  ◼ {task}", footer="esc to interrupt")
    assert Rig("manual").show(screen, then=3000).now.activity.state == "thinking"


@pytest.mark.parametrize(("tokens_a_minute", "state"), [(900, "tool_executing"), (0, "stalled")])
def test_subagents_stall_only_when_none_counts_tokens(tokens_a_minute, state):
    rig = Rig("manual")
    for minute in range(8):
        rows = (
            "? for shortcuts",
            f"  ◯ Explore  Find the tests   {minute}m 0s · ↓ 80.2k tokens",
            f"  ◯ general-purpose  Review   {minute}m 0s · ↓ {5 + minute * tokens_a_minute} tokens",
        )
        status = "✻ Waiting for 2 background agents to finish"
        rig.show(chrome.box("● Soon.", "", status, footer="\r\n".join(rows)), then=60_000)
    assert rig.now.activity.state == state


def test_a_subagent_that_starts_just_after_an_enter_is_not_the_agents_conversation():
    rig = Rig().show(chrome.box(draft="Do it")).type("\r")
    rig.session.heard(HookEvent(HookKind.TURN_STARTED, 1, "own"), lambda _: None)
    rig.session.heard(HookEvent(HookKind.TURN_STARTED, 2, "child", "child"), lambda _: None)
    assert rig.session.saving.save().heard_conversation == "own"
