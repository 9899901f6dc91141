"""These tests share one window, with puppets for agents."""

import pytest

from tests.editor.machine import Machine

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
