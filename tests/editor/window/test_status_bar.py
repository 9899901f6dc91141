"""The status line, its buttons and the countdown."""

import re

from playwright.sync_api import expect

from tests.editor.scene import SLOW_COUNTDOWN
from tests.editor.workbench import press


def test_start_an_agent_and_approve_in_the_status_bar(bench, scene):
    agent = bench.start_puppet(scene)
    expect(bench.item("status")).to_contain_text(f"[PID {agent.snapshot()['pid']}] Healthy - Ready")
    bench.type_line("think")
    expect(bench.item("status")).to_contain_text("Thinking")
    bench.type_line("run npm test")
    bench.click_item("approve", "Approve claude: npm test")
    agent.expect("allowed by '1': npm test")
    expect(bench.item("approve")).to_be_hidden()
    agent.ask("npm publish")
    bench.click_item("deny", "Deny claude")
    agent.expect("allowed by '1': npm test", r"denied by '\x1b': npm publish")


def test_cancel_a_countdown(bench, scene):
    agent = scene.spawn("api", mode="auto", config=SLOW_COUNTDOWN)
    agent.ask("npm test")
    expect(bench.item("approve")).to_contain_text("Approve api: npm test")
    bench.click_item("countdown", re.compile(r"Approving api in \d+m \d+s"))
    expect(bench.item("countdown")).to_be_hidden()
    assert agent.snapshot()["approval"]["phase"] == "held"
    agent.expect()
    agent.call("agent/deny")
    agent.ask("npm run lint")
    press(bench.card("api"), "Cancel")
    expect(bench.item("countdown")).to_be_hidden()
    agent.expect(r"denied by '\x1b': npm test")


def test_the_status_bar_keeps_its_target(bench, scene):
    first, second = scene.spawn("first"), scene.spawn("second")
    second.ask("npm test")
    expect(bench.item("approve")).to_contain_text("second")
    first.ask("npm publish")
    expect(bench.card("first")).to_contain_text("npm publish")
    bench.click_item("approve", "Approve second: npm test")
    second.expect("allowed by '1': npm test")
    expect(bench.item("approve")).to_contain_text("Approve first: npm publish")
    first.expect()


def test_a_click_as_the_target_changes_does_nothing(bench, scene):
    first, second = scene.spawn("first"), scene.spawn("second")
    first.ask("npm test")
    second.ask("npm publish")
    click_when_it_names_second = """item => new MutationObserver((_, observer) => {
        if (!item.textContent.includes("second")) return;
        observer.disconnect();
        item.querySelector("a").click();
    }).observe(item, {subtree: true, childList: true, characterData: true})"""
    bench.item("approve").evaluate(click_when_it_names_second)
    first.call("agent/deny")
    expect(bench.item("approve")).to_contain_text("second")
    bench.click_item("deny", "Deny second")
    second.expect(r"denied by '\x1b': npm publish")


def test_what_the_bar_or_a_picker_cuts_short_is_shown_whole_first(bench, scene):
    agent = scene.spawn("api", cols=120)
    command = "npm run test:integration -- --reporter verbose --retries 3 && make docs"
    agent.ask(command)
    bench.click_item("approve", "npm run test")
    expect(bench.dialog).to_contain_text(command)
    press(bench.dialog, "Cancel")
    bench.command("Unstuck: Approve")
    bench.pick("api")
    expect(bench.dialog).to_contain_text(command)
    agent.expect()
    press(bench.dialog, "Approve")
    agent.expect(f"allowed by '1': {command}")
