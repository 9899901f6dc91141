"""The palette and the key."""

import pytest
from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.workbench import press


def test_force_approve_from_the_palette_and_by_key(bench, scene):
    agent = bench.start_puppet(scene)
    agent.ask("npm test")
    expect(bench.item("approve")).to_contain_text("npm test")
    bench.command("Unstuck: Force Approve")
    agent.expect(r"allowed by '\r': npm test")

    bystander = scene.spawn("bystander")
    bystander.ask("npm publish")
    expect(bench.toast("npm publish")).to_be_visible()
    bench.keyboard.press("Control+Shift+A")
    agent.expect(r"allowed by '\r': npm test", "got a bare Enter")
    bystander.expect()


def test_the_key_forces_nothing_in_another_terminal(bench, scene):
    agent = bench.start_puppet(scene)
    agent.ask("npm test")
    expect(bench.terminal).to_contain_text("npm test")
    bench.command("Terminal: Create New Terminal")
    expect(bench.terminal).not_to_contain_text("npm test")
    bench.keyboard.press("Control+Shift+A")
    bench.click_item("deny", "Deny claude")
    agent.expect(r"denied by '\x1b': npm test")
    bench.command("Terminal: Kill All Terminals")


def test_forcing_a_guarded_prompt_asks_first(bench, scene):
    agent = bench.start_puppet(scene)
    agent.ask("git reset --hard")
    expect(bench.item("approve")).to_contain_text("git reset --hard")
    bench.page.keyboard.press("Control+Shift+A")
    expect(bench.dialog).to_contain_text("git reset --hard")
    agent.call("agent/deny")
    agent.ask("git clean -fdx")
    expect(bench.item("approve")).to_contain_text("git clean")
    press(bench.dialog, "Force Approve")
    expect(bench.toast("nothing was sent")).to_be_visible()
    bench.command("Unstuck: Force Approve")
    press(bench.dialog, "Force Approve")
    agent.expect(r"denied by '\x1b': git reset --hard", r"allowed by '\r': git clean -fdx")


@pytest.mark.parametrize("listed", ["npm test", None])
def test_force_approve_reaches_only_what_its_row_shows(bench, scene, listed):
    api, _ = scene.spawn("api"), scene.spawn("web")
    if listed:
        api.ask(listed)
        expect(bench.card("api")).to_contain_text(listed)
    expect(bench.card("web")).to_be_visible()
    bench.command("Unstuck: Force Approve")
    expect(bench.picker).to_contain_text(f"wants to run: {listed}" if listed else "api")
    if listed:
        api.call("agent/deny")
    before = until(api.transcript) if listed else []
    api.ask("npm run build")
    expect(bench.item("approve")).to_contain_text("npm run build")
    bench.pick("api")
    until(lambda: api.transcript() != before or bench.toast("nothing was sent").is_visible())
    api.expect(*before)


def test_always_allow_here_asks_first_and_only_about_the_prompt_that_was_seen(bench, scene):
    agent = scene.spawn("api")
    agent.ask("rm -rf data")
    press(bench.card("api"), "Always Allow Here")
    until(lambda: agent.transcript() or bench.dialog.is_visible())
    agent.expect()
    expect(bench.dialog).to_contain_text("rm -rf data")
    expect(bench.dialog).to_contain_text("in shop?")
    press(bench.dialog, "Cancel")
    press(bench.card("api"), "Always Allow Here")
    expect(bench.dialog).to_be_visible()
    agent.call("agent/deny")
    agent.ask("rm -rf src")
    press(bench.dialog, "Always Allow Here")
    expect(bench.toast("That prompt has gone")).to_be_visible()
    agent.expect(r"denied by '\x1b': rm -rf data")
    assert scene.call("learned/list")["entries"] == []


def test_the_palette_asks_which_agent(bench, scene):
    api, web = scene.spawn("api"), scene.spawn("web")
    api.ask("npm test")
    web.ask("npm run build")
    expect(bench.badge).to_have_text("2")
    for command in ("npm test", "npm run build", "npm test"):
        bench.command("Unstuck: Go to Next Blocked Agent")
        expect(bench.terminal).to_contain_text(command)
        expect(bench.keyboard).to_be_focused()
    bench.command("Unstuck: Approve")
    expect(bench.picker).to_contain_text("wants to run: npm run build")
    bench.pick("web")
    web.expect("allowed by '1': npm run build")
    bench.command("Unstuck: Deny")
    bench.pick("api")
    api.expect(r"denied by '\x1b': npm test")
    bench.command("Unstuck: Set Mode")
    bench.pick("web")
    bench.pick("Unattended until…")
    bench.enter("Set Mode: web", "07:30")
    expect(bench.card("web")).to_contain_text("Unattended until")
    bench.command("Unstuck: Kill Agent")
    bench.pick("api")
    press(bench.dialog, "Kill")
    api.wait("exited")
    assert web.snapshot()["exitCode"] is None


def test_restart_explain_and_audit_log(bench, scene):
    agent = bench.start_puppet(scene)
    agent.ask("make docs")
    expect(bench.item("approve")).to_contain_text("make docs")
    bench.command("Unstuck: Explain State")
    expect(bench.editor).to_contain_text("claude.shell-prompt")
    bench.command("Unstuck: Approve")
    agent.expect("allowed by '1': make docs")
    bench.command("Unstuck: Show Audit Log")
    expect(bench.editor).to_contain_text('approve by person  "make docs"  keys "1"')
    bench.command("View: Close All Editors")
    pid = agent.snapshot()["pid"]
    bench.command("Unstuck: Restart Agent")
    press(bench.dialog, "Restart")
    restarted = until(lambda: (now := agent.snapshot()["pid"]) != pid and now)
    expect(bench.terminal).to_contain_text(f"Puppet {restarted}")
    expect(bench.terminal).not_to_contain_text("make docs")
