"""Several agents in two windows, through a reload and a stop of the server."""

import sys

import pytest
from playwright.sync_api import expect

from tests.editor.machine import UNSTUCK, until
from tests.editor.scene import SLOW_COUNTDOWN, Agent, Scene
from tests.editor.workbench import button, press
from tests.support import puppet


@pytest.fixture(scope="module")
def other(window, machine):
    """A second window, on another project."""
    folder = machine.home / "blog"
    folder.mkdir()
    machine.run("git", "init", "--quiet", cwd=folder)
    with window.second_window(folder) as bench:
        yield bench


def spawn(scene, machine, name, folder, **params):
    """A puppet, as that folder's window would have started it."""
    cwd, command = machine.home / folder, [sys.executable, puppet.__file__]
    return scene.spawn(
        name, command, cwd=str(cwd), origin=f"vscode:{cwd}", cliType="claude", **params
    )


def size_of(agent):
    snapshot = agent.snapshot()
    return snapshot["cols"], snapshot["rows"]


def test_a_reload_keeps_the_size_of_every_tab_and_the_browser(bench, scene, machine):
    agents = [spawn(scene, machine, name, "shop", cols=120, rows=13) for name in ("a", "b", "c")]
    for agent in agents:
        # Or the scene would take the size back each time it types.
        agent.call("agent/detach")
    bench.command("Unstuck: Start Agent")
    expect(bench.picker).to_contain_text("Any command…")
    bench.picker_input.fill("sh -i")
    bench.pick("Any command…")
    expect(bench.picker.locator(".quick-input-list")).to_be_hidden()
    expect(bench.picker_input).to_have_value("sh -i")
    bench.picker_input.press("Enter")
    bench.pick("Manual")
    expect(bench.card("sh")).to_be_visible()
    shell = Agent(scene.call, bench.card("sh").get_attribute("data-key").split()[1])
    until(lambda: size_of(shell)[1] == 13)

    bench.reload()
    expect(bench.agent_tabs).to_have_count(4)
    expect(bench.terminal).to_contain_text("Puppet")
    assert [size_of(agent)[1] for agent in (*agents, shell)] == [13] * 4
    for name, agent in zip("cba", reversed(agents), strict=True):
        agent.ask(f"make {name}")
        bench.card(name).locator(".name").click()
        expect(bench.terminal).to_contain_text(f"make {name}")
        expect(bench.terminal).to_contain_text("❯ 1. Yes")
        # Once shown, each has the tab's width, which is less than it started with.
        until(lambda agent=agent: 80 < size_of(agent)[0] < 120)

    shell.do('"$BROWSER" https://login.invalid/start')
    expect(bench.dialog).to_contain_text("login.invalid")
    press(bench.dialog, "Cancel")


def test_another_projects_agent_is_named_and_comes_last(bench, other, scene, machine):
    far, near = spawn(scene, machine, "far", "blog"), spawn(scene, machine, "near", "shop")
    bench.leave_terminal()
    far.ask("rm -rf data")
    expect(bench.item("approve")).to_contain_text("Approve far in blog: rm -rf data")
    expect(bench.item("deny")).to_contain_text("Deny far in blog")
    expect(bench.toast("far in blog wants to run")).to_be_visible()
    expect(bench.view.locator(".card .name")).to_have_text(["near", "far"])
    near.ask("npm test")
    expect(bench.item("approve")).to_contain_text("Approve near: npm test")
    expect(other.item("approve")).to_contain_text("Approve far: rm -rf data")


def test_the_status_line_outlasts_a_countdown_in_a_narrow_window(bench, other, scene, machine):
    agent = spawn(scene, machine, "claude", "shop", mode="auto", config=SLOW_COUNTDOWN)
    other.page.set_viewport_size({"width": 1280, "height": 800})
    agent.ask("npm run test:integration -- --reporter verbose")
    for name in ("countdown", "approve", "deny", "status"):
        expect(other.item(name)).to_be_in_viewport(ratio=0.9)
    expect(other.item("status")).to_contain_text("[PID")


def test_each_window_reopens_its_own_tabs_after_a_stop(window, other, machine):
    with machine.client() as client:
        for name, folder in (("api", "shop"), ("posts", "blog"), ("spare", "shop")):
            spawn(Scene(client), machine, name, folder)
    machine.run(UNSTUCK, "stop", "--yes")
    rows = window.view.locator(".resumable li")
    expect(rows).to_have_count(3)
    expect(rows.last).to_contain_text("posts in blog")
    other.show_cards()
    for each in (window, other):
        expect(each.view.locator(".resumable li")).to_have_count(3)
        expect(each.toast("lost")).to_have_count(0)
    press(rows.filter(has_text="spare"), "Forget")
    expect(rows).to_have_count(2)
    press(rows.filter(has_text="posts"), "Bring Back")
    expect(other.terminal).to_contain_text("Puppet")
    expect(other.single_tab).to_contain_text("posts")
    expect(button(window.view, "Bring Back")).to_have_count(1)
    machine.run(UNSTUCK, "resume")
    expect(window.single_tab).to_contain_text("api")
    expect(rows).to_have_count(0)
    expect(other.single_tab).to_contain_text("posts")
    with machine.client() as client:
        Scene(client).clear()


def test_a_message_that_is_refused_is_kept(bench, scene, machine):
    spawn(scene, machine, "api", "shop").ask("npm test")
    expect(bench.item("approve")).to_contain_text("npm test")
    bench.command("Unstuck: Send Message")
    bench.write("api", "Use the staging database")
    expect(bench.card("api")).to_contain_text("is in the way")
    expect(bench.card("api").locator("textarea")).to_have_value("Use the staging database")


def test_a_double_click_on_the_bar_approves_once_and_quietly(bench, scene, machine):
    agent = spawn(scene, machine, "api", "shop")
    agent.ask("npm test")
    bench.item("approve").locator("a:not(.disabled)").dblclick()
    agent.expect("allowed by '1': npm test")
    expect(bench.item("approve")).to_be_hidden()
    bench.command("Create New Terminal (With Profile)")
    bench.pick("Unstuck Agent")
    expect(bench.picker).to_contain_text("Any command…")
    bench.picker_input.press("Escape")
    notices = bench.notices()
    expect(notices.filter(has_text="nothing was sent")).to_have_count(0)
    expect(notices.filter(has_text="profile")).to_have_count(0)
    bench.command("Notifications: Hide Notifications")
