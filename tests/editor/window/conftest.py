"""These tests share one window, with puppets for agents."""

import pytest
from playwright.sync_api import expect

from tests.editor.machine import Machine
from tests.editor.scene import Scene

CONFIG = """
hysteresisMs = 200
[presets.reviewer]
command = ["claude"]
mode = "auto"
"""


@pytest.fixture(scope="session")
def machine():
    with Machine() as machine:
        yield machine


@pytest.fixture(scope="session")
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
