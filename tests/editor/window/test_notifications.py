"""What is announced, and what its buttons do."""

import re

import pytest
from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.scene import SLOW_COUNTDOWN
from tests.editor.workbench import button, press, press_slowly

# Within the page, since a second call from here can come later than any double click.
CLICK_AGAIN = """button => button.addEventListener("click", ({x, y}) => {
    setTimeout(() => document.elementFromPoint(x, y).click());
}, {once: true, capture: true})"""


def test_a_held_command_raises_a_notification(bench, scene):
    agent = scene.spawn("api")
    agent.ask("rm -rf data")
    toast = bench.toast("api wants to run: “rm -rf data”")
    expect(toast).to_contain_text(f"Held: {agent.snapshot()['prompt']['hold']}")
    expect(button(toast, "Approve")).to_have_count(0)
    press_slowly(toast, "Always Allow Here")
    press(bench.dialog, "Always Allow Here")
    agent.expect("allowed by '1': rm -rf data")
    bench.command("Unstuck: Manage Learned Prompts")
    bench.pick("rm -rf data")
    press(bench.picker, "OK")
    until(lambda: not scene.call("learned/list")["entries"])


@pytest.mark.parametrize("label", ["Approve", "Deny"])
def test_a_double_click_does_not_reach_the_notification_that_slides_under_it(bench, scene, label):
    api, web = scene.spawn("api"), scene.spawn("web")
    api.ask("make cache")
    bench.toast("make cache").hover()
    web.ask("make data")
    expect(bench.toast("make data")).to_be_visible()
    first, second = (button(bench.toast(text), label) for text in ("make cache", "make data"))
    # A notification times out unless it has the pointer or the focus.
    first.focus()
    second.hover()
    slid = second.element_handle()
    first.evaluate(CLICK_AGAIN)
    first.click(delay=1000)
    until(lambda: not slid.is_visible())
    until(api.transcript)
    until(lambda: web.transcript() or second.is_visible())
    web.expect()
    press_slowly(bench.toast("make data"), "Deny")
    web.expect(r"denied by '\x1b': make data")


def test_a_stale_notification_does_nothing_and_says_so(bench, scene):
    agent = scene.spawn("api")
    agent.ask("npm test")
    stale = bench.toast("npm test")
    stale.hover()
    agent.call("agent/deny")
    agent.ask("npm publish")
    press_slowly(stale, "Approve")
    expect(bench.toast("That prompt has gone, so nothing was sent")).to_be_visible()
    agent.expect(r"denied by '\x1b': npm test")


def test_the_terminal_in_focus_raises_no_notification(bench, scene):
    watched = bench.start_puppet(scene)
    other = scene.spawn("other")
    watched.ask("npm test")
    expect(bench.item("approve")).to_contain_text("npm test")
    other.do("exit 3")
    expect(bench.toast("other has failed")).to_be_visible()
    expect(bench.toast("npm test")).to_have_count(0)
    bench.leave_terminal()
    watched.call("agent/deny")
    watched.ask("npm run build")
    expect(bench.toast("npm run build")).to_be_visible()


def test_a_burst_raises_one_notification(bench, scene):
    agents = [scene.spawn(name, mode="auto", config=SLOW_COUNTDOWN) for name in ("a", "b", "c")]
    for agent in agents:
        agent.ask("npm test")
    expect(bench.view.get_by_text("Approving in")).to_have_count(3)
    bench.command("Unstuck: Pause All Automation")
    expect(bench.toasts).to_have_count(1)
    expect(bench.toasts).to_contain_text("3 agents need an answer: a, b, c")
    press(bench.view.locator(".banner"), "Resume")
    until(lambda: not scene.call("server/info")["paused"])


def test_a_finished_turn_is_announced_until_it_is_seen(bench, scene):
    agent = scene.spawn("api")
    expect(bench.card("api")).to_be_visible()
    bench.command("Unstuck: Send Message")
    bench.pick("api")
    bench.write("api", "think")
    agent.wait("thinking")
    agent.do("say All tests pass.")
    press(bench.toast(re.compile("api has finished.*All tests pass")), "Show")
    until(lambda: agent.snapshot()["attention"] is None)


def test_learning_is_announced(bench, scene):
    script = "printf 'Shall I water the plants? '; read answer; echo \"got $answer\"; sleep 600"
    scene.call("agent/spawn", command=["sh", "-c", script], name="garden")
    bench.click_item("approve", "Shall I water")
    expect(bench.toast("garden: Learned to answer")).to_be_visible()
    for entry in scene.call("learned/list")["entries"]:
        scene.call("learned/forget", id=entry["id"])


def test_an_agents_text_stays_text(bench, scene):
    name, command = "$(bug) <i>x</i>", "echo $(zap) '[a](command:unstuck.showLog) <b>b</b>'"
    scene.spawn(name).ask(command)
    toast = bench.toast("unstuck.showLog")
    expect(toast).to_contain_text(command)
    assert toast.locator(".notification-list-item-message :is(a, b, i)").count() == 0
    expect(bench.card(name).locator("pre")).to_have_text(command)
    expect(bench.item("approve")).to_contain_text("$(bug) <i>x</i>: echo $(zap)")
    bench.item("approve").hover()
    expect(bench.page.locator(".workbench-hover")).to_contain_text(command)
    bench.command("Unstuck: Show Terminal")
    expect(bench.picker).to_contain_text(command)
    assert bench.page.locator(".codicon-bug, .codicon-zap").count() == 0
    assert bench.view.locator("main :is(a, b, i)").count() == 0
