"""A worktree from Start Agent, and Review Changes and Undo on a finished card."""

from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.workbench import press
from tests.support.repositories import git


def test_a_turn_in_a_worktree_is_reviewed_and_undone(bench, scene, machine):
    git(machine.project, "commit", "--allow-empty", "-m", "Start")
    bench.command("Unstuck: Start Agent")
    bench.pick("In a worktree of its own…")
    expect(bench.picker.locator(".quick-input-list")).to_be_hidden()
    bench.picker_input.fill("fix it")
    expect(bench.picker).to_contain_text("letters, digits")
    bench.enter("Start Agent", "fix")
    bench.pick("Claude Code")
    bench.pick("Auto")
    agent, tree = scene.only_agent(), machine.home / "shop.worktrees/fix"
    agent.call("agent/send", text="think")
    agent.wait("thinking")
    (tree / "new.txt").write_text("a new line\n")
    agent.do("say Done")

    card = bench.card("fix")
    expect(card).to_contain_text("Task 1: 1 file, +1 -0")
    press(card, "Review Changes")
    expect(bench.editor).to_contain_text("+a new line")
    press(card, "Undo")
    expect(bench.dialog).to_contain_text("delete new.txt")
    press(bench.dialog, "Undo")
    expect(card).to_contain_text("undone")
    assert not (tree / "new.txt").exists()

    # Typed, since a message would start with a note about the undo.
    agent.do("think")
    agent.wait("thinking")
    agent.do("say Done again")
    agent.call("agent/wait", turn=2)
    expect(card).to_contain_text("Done again")
    bench.command("Unstuck: Undo Tasks")
    expect(bench.picker).to_contain_text("Tasks 1 to 2")
    bench.pick("The whole run")
    expect(bench.toast("changes no file")).to_be_visible()

    agent.call("agent/kill")
    expect(card.locator(".state")).to_contain_text("Exited")
    bench.command("Unstuck: Remove Exited Agent")
    press(bench.dialog, "Cancel")
    bench.command("Terminal: Kill the Active Terminal Instance")
    press(bench.dialog, "Remove Worktree")
    until(lambda: not tree.exists())
    bench.command("View: Close All Editors")
