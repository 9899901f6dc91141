"""Queued tasks on a card, and the report."""

from playwright.sync_api import expect

from tests.editor.workbench import press


def test_a_task_is_queued_listed_and_told_in_the_report(bench, scene):
    bench.start()
    agent = scene.only_agent()
    agent.call("agent/send", text="think")
    bench.command("Unstuck: Queue Task")
    bench.enter("Queue Task", "say <b>quince</b>")

    card = bench.card("claude")
    expect(card).to_contain_text("1 task queued")
    expect(card).to_contain_text("Next: say <b>quince</b>")
    press(card, "Edit")
    expect(bench.page.locator(".quick-input-list")).to_contain_text("task 1")
    bench.page.keyboard.press("Escape")
    agent.do("say Done")
    expect(card).not_to_contain_text("queued")

    bench.command("Unstuck: Show Report")
    # Only the lines in view can be read, and the latest agent comes last.
    bench.editor.click(position={"x": 5, "y": 5})
    bench.page.keyboard.press("Control+End")
    expect(bench.editor).to_contain_text("say <b>quince</b>")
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
