"""Starting agents, and their terminal tabs."""

import json

from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.workbench import press


def test_the_terminal_has_colour_size_paste_and_mouse(bench, scene):
    agent = bench.start_puppet(scene)
    expect(bench.terminal.locator(".xterm-fg-2")).to_have_text("Puppet")

    def agreed_rows():
        now, rows = agent.snapshot(), bench.terminal.locator("> div").count()
        is_drawn = f"at {now['cols']}x{rows}" in " ".join(bench.terminal.inner_text().split())
        return rows if is_drawn and now["rows"] == rows else 0

    before = until(agreed_rows)
    bench.command("View: Toggle Maximized Panel")
    until(lambda: agreed_rows() > before)
    bench.command("View: Toggle Maximized Panel")
    bench.page.evaluate("navigator.clipboard.writeText('say héllo')")
    bench.command("Terminal: Paste into Active Terminal")
    expect(bench.terminal).to_contain_text("say héllo")
    bench.focus_terminal()
    bench.type_line("")
    bench.type_line("mouse")
    expect(bench.page.locator(".terminal-wrapper.active .enable-mouse-events")).to_be_visible()
    bench.focus_terminal()
    agent.expect("pasted", "héllo", "clicked")


def test_the_terminal_profile_starts_a_saved_preset(bench, scene):
    bench.command("Create New Terminal (With Profile)")
    bench.pick("Unstuck Agent")
    bench.pick("reviewer")
    expect(bench.picker.locator(".monaco-list-row").first).to_contain_text("Auto")
    bench.picker_input.press("Enter")
    expect(bench.terminal).to_contain_text("? for shortcuts")
    expect(bench.card("reviewer")).to_contain_text("Auto")


def test_any_command_and_one_that_cannot_start(bench, scene):
    for line in ("no-such-program", 'echo "in $(basename $PWD)"; exit 3'):
        bench.command("Unstuck: Start Agent")
        bench.pick("Any command…")
        bench.enter("Start Agent", line)
        bench.pick("Manual")
        if line == "no-such-program":
            expect(bench.toast("no-such-program")).to_be_visible()
    expect(bench.terminal).to_contain_text("in shop")
    expect(bench.terminal).to_contain_text("Exited with status 3")
    bench.command("Terminal: Kill the Active Terminal Instance")
    until(lambda: not scene.call("agent/list")["agents"])


def test_closing_the_tab_leaves_the_agent_running(bench, scene):
    agent = bench.start_puppet(scene)
    agent.do("say still here")
    agent.expect("still here")
    bench.command("Terminal: Kill the Active Terminal Instance")
    press(bench.toast("claude keeps running"), "Show")
    expect(bench.terminal).to_contain_text("still here")


def test_a_workspace_cannot_name_the_program(bench, scene, machine):
    impostor = machine.install("impostor", f"touch {machine.root}/ran")
    (machine.project / ".vscode").mkdir()
    settings = {"unstuck.path": str(impostor), "unstuck.shared": False}
    (machine.project / ".vscode/settings.json").write_text(json.dumps(settings))
    scene.spawn("api")
    bench.reload()
    expect(bench.item("status")).to_contain_text("api")
    assert not (machine.root / "ran").exists()
