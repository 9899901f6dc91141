"""What outlives what: windows, servers and agents."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.editor.machine import UNSTUCK, until
from tests.editor.scene import Scene
from tests.editor.workbench import press, press_slowly
from tests.support.processes import is_running

UPGRADED = f'test $1 = --version && exec echo unstuck 99.0.0; exec "{UNSTUCK}" "$@"'


@pytest.fixture(scope="module")
def window(machine, open_editor):
    machine.install_unstuck_and_puppet()
    with open_editor(machine, {"unstuck.serverTimeoutSeconds": 10}) as bench:
        bench.show_cards()
        yield bench


@pytest.fixture
def bench(window, machine):
    """A window with one agent, which asks to run `npm test`."""
    with machine.client() as client:
        Scene(client).clear()
        client.call("agent/resume", forget=True)
        expect(window.item("status")).to_have_text("Unstuck")
        window.command("Notifications: Clear All Notifications")
        agent = window.start_puppet(Scene(client))
        window.leave_terminal()
        agent.do("say Before anything happened.")
        agent.ask("npm test")
    expect(window.item("approve")).to_contain_text("npm test")
    return window


def server_pid(machine):
    with machine.client() as client:
        return client.call("server/info")["pid"]


def expect_nothing_stale(bench):
    expect(bench.item("approve")).to_be_hidden()
    expect(bench.view.locator(".card")).to_have_count(0)
    expect(bench.terminal.filter(has_text="Puppet")).to_have_count(0)


def test_reload_in_the_middle_of_a_prompt(bench, machine):
    with machine.client() as client:
        agent = Scene(client).only_agent()
        before = agent.snapshot()
        expect(bench.view.locator("footer")).to_contain_text(
            "keep running after this window closes"
        )
        bench.reload()
        expect(bench.item("status")).to_contain_text(f"[PID {before['pid']}]")
        for text in (f"Puppet {before['pid']}", "Before anything happened.", "❯ 1. Yes"):
            expect(bench.terminal).to_contain_text(text)
        expect(bench.card("claude")).to_contain_text("npm test")
        assert agent.snapshot()["prompt"]["id"] == before["prompt"]["id"]
        bench.click_item("approve", "npm test")
        expect(bench.terminal).to_contain_text("allowed by '1': npm test")


@contextmanager
def outage(machine):
    """Kills the server, and keeps the keeper from starting another before the end."""
    with machine.client() as client:
        info = client.call("server/info")
    os.kill(info["keeperPid"], signal.SIGSTOP)
    try:
        os.kill(info["pid"], signal.SIGKILL)
        yield
    finally:
        os.kill(info["keeperPid"], signal.SIGCONT)


def crash(machine):
    with machine.client() as client:
        info = client.call("server/info")
    os.kill(info["pid"], signal.SIGSTOP)
    for pid in (info["keeperPid"], info["pid"]):
        os.kill(pid, signal.SIGKILL)


@contextmanager
def takeover(bench, machine):
    """Gives the server's pid. At the end, the window shows the prompt from the next server."""
    old_server = server_pid(machine)
    yield old_server
    until(lambda: not is_running(old_server))
    new_server = server_pid(machine)
    # Until it has connected again, all that the window shows may be the old server's.
    until(lambda: f"Connected to server {new_server}\n" in machine.logs())
    expect(bench.terminal).to_contain_text("Before anything happened.")
    expect(bench.item("approve")).to_contain_text("npm test")
    expect(bench.notices().filter(has_text="server was lost")).to_have_count(0)


def test_a_prompt_is_answered_after_a_kill_and_a_reload_of_the_server(bench, machine):
    machine.install("unstuck", UPGRADED)
    with takeover(bench, machine) as killed:
        os.kill(killed, signal.SIGKILL)
    offer = bench.notices().filter(has_text="is older than the installed one")
    expect(offer).to_be_visible()
    machine.install_unstuck()
    with takeover(bench, machine):
        press(offer, "Reload Server")
    bench.click_item("approve", "npm test")
    expect(bench.terminal).to_contain_text("allowed by '1': npm test")


def test_typing_goes_on_through_a_kill_and_a_reload_and_never_into_a_file(bench, machine):
    (machine.project / "notes.txt").write_text("untouched")
    bench.page.keyboard.press("Control+P")
    bench.picker_input.fill("notes.txt")
    bench.pick("notes.txt")
    expect(bench.editor).to_have_text("untouched")
    type_keys = bench.page.keyboard.type

    reason = bench.card("claude").get_by_label("Deny with a reason")
    reason.press_sequentially("Not ")
    with outage(machine):
        expect(bench.card("claude")).to_have_attribute("aria-busy", "true")
        type_keys("just ")
    expect(bench.card("claude")).to_have_attribute("aria-busy", "false")
    type_keys("yet")
    expect(reason).to_have_value("Not just yet")
    press(bench.card("claude"), "Approve")
    expect(bench.terminal).to_contain_text("allowed by '1': npm test")

    bench.focus_terminal()
    type_keys("say one ")
    expect(bench.terminal).to_contain_text("say one")
    os.kill(server_pid(machine), signal.SIGKILL)
    type_keys("two three ", delay=100)
    with ThreadPoolExecutor() as pool:
        reloaded, dots = pool.submit(machine.run, UNSTUCK, "reload"), ""
        while not reloaded.done() and len(dots) < 60:
            type_keys(".", delay=150)
            dots += "."
    bench.type_line(" four")
    expect(bench.terminal).to_contain_text(f"● one two three {dots} four")

    crash(machine)
    expect(bench.terminal).to_contain_text("has ended with its server")
    type_keys("five")
    expect(bench.keyboard).to_be_focused()
    expect(bench.editor).to_have_text("untouched")
    bench.leave_terminal()
    expect(bench.toast("Your last keys did not reach claude")).to_be_visible()
    expect_nothing_stale(bench)
    bench.command("View: Close All Editors")


def test_agents_that_were_lost_with_the_keeper_come_back(bench, machine):
    crash(machine)
    toast = bench.toast("server was lost")
    toast.hover()
    expect_nothing_stale(bench)
    press_slowly(toast, "Bring Back Agents")
    expect(bench.terminal).to_contain_text("? for shortcuts")
    expect(bench.card("claude").locator(".state")).to_have_text("Needs you")
    expect(bench.card("claude")).to_contain_text("Its turn was cut off")


def test_an_old_button_never_answers_the_same_ids_in_a_new_server(bench, machine):
    # Each server counts its agents and prompts from one, so the old ones must be its first.
    stopped = server_pid(machine)
    bench.command("Unstuck: Restart Server")
    press(bench.dialog, "Restart")
    until(lambda: not is_running(stopped))
    bench.wait_until_ready()
    expect_nothing_stale(bench)
    expect(bench.item("status")).to_have_text("Unstuck")
    with machine.client() as client:
        old = Scene(client).spawn("old")
        old.ask("make docs")
        ids = old.snapshot()["agentId"], old.snapshot()["prompt"]["id"]
    expect(bench.toast("make docs")).to_be_visible()
    crash(machine)
    expect(bench.toast("server was lost")).to_be_visible()
    with machine.client() as client:
        new = Scene(client).spawn("new")
        new.ask("npm publish")
        assert (new.snapshot()["agentId"], new.snapshot()["prompt"]["id"]) == ids
        press(bench.notices().filter(has_text="make docs"), "Approve")
        expect(bench.page.get_by_text("so nothing was sent").first).to_be_attached()
        new.expect()
    bench.command("Notifications: Hide Notifications")


def test_a_server_that_stops_answering_is_replaced(bench, machine):
    with takeover(bench, machine) as hung:
        os.kill(hung, signal.SIGSTOP)
        expect(bench.item("status")).to_contain_text("restarting the server")
        expect(bench.item("approve")).to_be_hidden()
        expect(bench.card("claude")).to_have_attribute("aria-busy", "true")
