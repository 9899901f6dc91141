"""A window with a server of its own, from the program that a setting names."""

import os
import signal

import pytest
from playwright.sync_api import expect

from tests.editor.machine import UNSTUCK
from tests.editor.workbench import press, press_slowly
from unstuck import __version__

BROKEN = (
    f"test $1 = --version && exec echo unstuck {__version__}; echo the disk is full >&2; exit 1"
)


@pytest.fixture
def bench(machine, open_editor):
    machine.install_unstuck_and_puppet()
    named = machine.install("named", f'echo $$ > {machine.root}/pid; exec "{UNSTUCK}" "$@"')
    with open_editor(machine, {"unstuck.path": str(named), "unstuck.shared": False}) as bench:
        yield bench


def test_a_server_that_cannot_restart_says_why(bench, machine):
    bench.show_cards()
    bench.start()
    expect(bench.terminal).to_contain_text("? for shortcuts")
    expect(bench.view.locator("footer")).to_have_text("Agents end when this window closes.")

    machine.install("named", BROKEN)
    os.kill(int((machine.root / "pid").read_text()), signal.SIGKILL)
    expect(bench.item("status")).to_have_text("Unstuck: no server")
    expect(bench.view.locator("main")).to_contain_text("did not start: the disk is full")

    press_slowly(bench.toast("the disk is full"), "Settings")
    expect(bench.page.locator(".settings-editor [data-key='unstuck.path']").first).to_be_visible()
    bench.page.locator(".monaco-modal-editor-block .codicon-close").first.click()

    machine.install("named", f'exec "{UNSTUCK}" "$@"')
    press(bench.view, "Try Again")
    expect(bench.item("status")).to_have_text("Unstuck")
    expect(bench.toast("The Unstuck server is running")).to_be_visible()
    expect(bench.terminal).to_have_count(0)
