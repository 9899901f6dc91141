"""The extension's parts, one by one, in one window with puppets for agents."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editor.machine import until
from tests.editor.scene import Scene
from tests.editor.workbench import press

CONFIG = """
hysteresisMs = 200
[presets.reviewer]
command = ["claude"]
mode = "auto"
"""
FOREVER = {"countdownMs": 600_000}


@pytest.fixture(scope="module")
def window(machine, open_editor):
    machine.install_unstuck_and_puppet()
    machine.configure(CONFIG)
    with open_editor(machine, permissions=["clipboard-read", "clipboard-write"]) as bench:
        bench.show_cards()
        yield bench


@pytest.fixture
def scene(window, machine):
    with machine.client() as client:
        yield Scene(client)
        Scene(client).clear()


@pytest.fixture
def bench(window, scene):
    window.page.keyboard.press("Escape")
    expect(window.item("status")).to_have_text("Unstuck")
    window.command("Notifications: Clear All Notifications")
    return window


def start(bench, scene):
    bench.start()
    expect(bench.terminal).to_contain_text("? for shortcuts")
    bench.focus_terminal()
    return scene.only_agent()


def test_start_an_agent_and_approve_in_the_status_bar(bench, scene):
    agent = start(bench, scene)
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


def test_the_terminal_has_colour_size_paste_and_mouse(bench, scene):
    agent = start(bench, scene)
    expect(bench.terminal.locator(".xterm-fg-2")).to_have_text("Puppet")
    before = agent.snapshot()
    bench.command("View: Toggle Maximized Panel")
    after = until(lambda: (now := agent.snapshot())["rows"] > before["rows"] and now)
    expect(bench.terminal).to_contain_text(f"at {after['cols']}x{after['rows']}")
    expect(bench.terminal.locator("> div")).to_have_count(after["rows"])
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
    bench.page.keyboard.press("Enter")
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
    agent = start(bench, scene)
    agent.do("say still here")
    bench.command("Terminal: Kill the Active Terminal Instance")
    press(bench.toast("claude keeps running"), "Show")
    expect(bench.terminal).to_contain_text("still here")


def test_cards_are_ordered_by_attention_and_answer_their_own_prompt(bench, scene):
    calm, api, web = (scene.spawn(name) for name in ("calm", "api", "web"))
    api.ask("npm test")
    web.ask("npm run build")
    expect(bench.view.locator("h2")).to_have_text(["api", "web", "calm"])
    expect(bench.badge).to_have_text("2")
    expect(bench.item("status")).to_contain_text("+2")
    expect(bench.card("web").locator(".where")).to_have_text("shopmain")
    press(bench.card("web"), "Approve")
    web.expect("allowed by '1': npm run build")
    press(bench.card("api"), "Yes, and don't ask again")
    api.expect("always allowed by '2': npm test")
    calm.expect()
    bench.card("web").get_by_text("More").click()
    expect(bench.card("web")).to_contain_text("approve by person: npm run build")


def test_cards_work_by_keyboard(bench, scene):
    api, web = scene.spawn("api"), scene.spawn("web")
    api.ask("npm test")
    web.ask("npm run build")
    approve = bench.card("web").locator("button.primary")
    expect(approve).to_be_enabled()
    bench.card("api").focus()
    for key in ("ArrowDown", "Tab", "Tab", "Tab", "Tab"):
        bench.page.keyboard.press(key)
    expect(approve).to_be_focused()
    approve.press("Enter")
    web.expect("allowed by '1': npm run build")
    bench.card("api").press("Enter")
    expect(bench.terminal).to_contain_text("npm test")
    api.expect()


def test_thinking_pulses_unless_motion_is_unwanted(bench, scene):
    scene.spawn("api").do("think")
    indicator = bench.card("api").locator(".indicator")
    expect(indicator).to_have_css("animation-name", "pulse")
    bench.page.emulate_media(reduced_motion="reduce")
    expect(indicator).to_have_css("animation-name", "none")
    bench.page.emulate_media(reduced_motion="no-preference")


def test_cancel_a_countdown(bench, scene):
    agent = scene.spawn("api", mode="auto", config=FOREVER)
    agent.ask("npm test")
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


def test_a_held_command_raises_a_notification(bench, scene):
    agent = scene.spawn("api")
    agent.ask("rm -rf data")
    toast = bench.toast("api wants to run: “rm -rf data”")
    expect(toast).to_contain_text(f"Held: {agent.snapshot()['prompt']['hold']}")
    press(toast, "Always Allow Here")
    agent.expect("allowed by '1': rm -rf data")
    bench.command("Unstuck: Manage Learned Prompts")
    bench.pick("rm -rf data")
    press(bench.picker, "OK")
    until(lambda: not scene.call("learned/list")["entries"])


def test_a_stale_notification_does_nothing_and_says_so(bench, scene):
    agent = scene.spawn("api")
    agent.ask("npm test")
    stale = bench.toast("npm test")
    stale.hover()
    agent.call("agent/deny")
    agent.ask("npm publish")
    press(stale, "Approve")
    expect(bench.toast("That prompt has gone, so nothing was sent")).to_be_visible()
    agent.expect(r"denied by '\x1b': npm test")


def test_the_terminal_in_focus_raises_no_notification(bench, scene):
    watched = start(bench, scene)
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
    agents = [scene.spawn(name, mode="auto", config=FOREVER) for name in ("a", "b", "c")]
    for agent in agents:
        agent.ask("npm test")
    bench.command("Unstuck: Pause All Automation")
    expect(bench.toasts).to_have_count(1)
    expect(bench.toasts).to_contain_text("3 agents need an answer: a, b, c")
    press(bench.view.locator(".banner"), "Resume")
    until(lambda: not scene.call("server/info")["paused"])


def test_a_finished_turn_is_announced_until_it_is_seen(bench, scene):
    agent = scene.spawn("api")
    bench.command("Unstuck: Send Message")
    bench.pick("api")
    bench.enter("Send Message: api", "think")
    agent.wait("thinking")
    agent.do("say All tests pass.")
    press(bench.toast(re.compile("api has finished.*All tests pass")), "Show")
    until(lambda: agent.snapshot()["attention"] is None)


def test_a_failed_agent_is_restarted_from_its_card(bench, scene):
    agent = scene.spawn("api")
    pid = agent.snapshot()["pid"]
    agent.do("exit 3")
    expect(bench.item("status")).to_have_class(re.compile("error-kind"))
    expect(bench.toast("api has failed")).to_be_visible()
    press(bench.card("api"), "Restart Now")
    expect(bench.card("api")).to_contain_text("Waiting")
    assert agent.snapshot()["pid"] != pid
    press(bench.toast("api has failed"), "Restart Now")
    expect(bench.toast("That recommendation has gone")).to_be_visible()


def test_force_approve_from_the_palette_and_by_key(bench, scene):
    agent = start(bench, scene)
    agent.ask("npm test")
    bench.command("Unstuck: Force Approve")
    agent.expect(r"allowed by '\r': npm test")

    bystander = scene.spawn("bystander")
    bystander.ask("npm publish")
    expect(bench.toast("npm publish")).to_be_visible()
    bench.keyboard.press("Control+Shift+A")
    agent.expect(r"allowed by '\r': npm test", "got a bare Enter")
    bystander.expect()


def test_the_key_forces_nothing_in_another_terminal(bench, scene):
    agent = start(bench, scene)
    agent.ask("npm test")
    bench.command("Terminal: Create New Terminal")
    expect(bench.terminal).not_to_contain_text("npm test")
    bench.keyboard.press("Control+Shift+A")
    bench.click_item("deny", "Deny claude")
    agent.expect(r"denied by '\x1b': npm test")
    bench.command("Terminal: Kill All Terminals")


def test_forcing_a_guarded_prompt_asks_first(bench, scene):
    agent = start(bench, scene)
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


def test_the_palette_asks_which_agent(bench, scene):
    api, web = scene.spawn("api"), scene.spawn("web")
    api.ask("npm test")
    web.ask("npm run build")
    expect(bench.card("web")).to_contain_text("npm run build")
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
    agent = start(bench, scene)
    agent.ask("make docs")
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


def test_a_workspace_cannot_name_the_program(bench, scene, machine):
    impostor = machine.install("impostor", f"touch {machine.root}/ran")
    (machine.project / ".vscode").mkdir()
    settings = {"unstuck.path": str(impostor), "unstuck.shared": False}
    (machine.project / ".vscode/settings.json").write_text(json.dumps(settings))
    scene.spawn("api")
    bench.reload()
    expect(bench.item("status")).to_contain_text("api")
    assert not (machine.root / "ran").exists()
