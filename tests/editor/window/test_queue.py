"""Queued tasks on a card, and the report."""

from playwright.sync_api import expect

from tests.editor.machine import UNSTUCK, until
from tests.editor.workbench import press, press_slowly


def test_a_task_is_queued_listed_and_told_in_the_report(bench, scene):
    agent = bench.start_puppet(scene)
    agent.call("agent/send", text="think")
    bench.command("Unstuck: Queue Task")
    bench.write("claude", "say <b>quince</b>\nand pear")

    card = bench.card("claude")
    expect(card).to_contain_text("1 task queued")
    expect(card).to_contain_text("Next: say <b>quince</b>")
    assert agent.call("agent/queue")["tasks"][0]["text"] == "say <b>quince</b>\nand pear"
    press(card, "Edit")
    expect(bench.page.locator(".quick-input-list")).to_contain_text("task 1")
    bench.picker_input.press("Escape")
    agent.do("say Done")
    expect(card).not_to_contain_text("queued")

    # The report is read once, from the stored files.
    until(lambda: "quince" in bench.machine.run(UNSTUCK, "report", "--html"))
    bench.command("Unstuck: Show Report")
    report = bench.web_page("Unstuck report")
    expect(report.locator("table")).to_contain_text("claude")
    expect(report.locator("body")).to_contain_text("say <b>quince</b>")
    bench.command("View: Close All Editors")


def test_edit_queue_removes_all_that_it_still_can(bench, scene):
    agent = scene.spawn("api")
    agent.call("agent/send", text="think")
    for fruit in ("apple", "pear", "plum", "fig"):
        agent.call("agent/send", text=f"say {fruit}", queue=True)
    press(bench.card("api"), "Edit")
    for fruit in ("apple", "pear", "plum"):
        bench.pick(f"say {fruit}")
    agent.call("agent/queue", remove=2)
    press(bench.picker, "OK")
    expect(bench.toast("Removed 2 of 3 tasks, but not “say pear”")).to_be_visible()
    assert [task["text"] for task in agent.call("agent/queue")["tasks"]] == ["say fig"]
    agent.call("agent/queue", clear=True)


def test_removing_an_agent_asks_before_it_drops_tasks(bench, scene):
    agent = scene.spawn("api")
    agent.call("agent/send", text="think")
    agent.call("agent/send", text="say plum", queue=True)
    agent.call("agent/kill")
    card = bench.card("api")
    expect(card.locator(".state")).to_contain_text("Exited")
    card.get_by_text("More").click()
    for answer, cards in (("Cancel", 1), ("Drop Tasks", 0)):
        press(card, "Remove")
        expect(bench.dialog).to_contain_text("say plum")
        press(bench.dialog, answer)
        expect(card).to_have_count(cards)


def test_a_notification_brings_its_card_into_view(bench, scene):
    for name in ("api", "web", "docs"):
        scene.spawn(name).ask("npm test")
    # Prompts that come close together share one notification.
    expect(bench.toast("docs")).to_be_visible()
    scene.spawn("last").ask("rm -rf data")
    bench.command("View: Show Explorer")
    press_slowly(bench.notices().filter(has_text="rm -rf data"), "Review")
    expect(bench.card("last")).to_be_in_viewport()
    expect(bench.card("last")).to_be_focused()
