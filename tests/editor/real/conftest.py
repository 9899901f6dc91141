"""These tests share one window of a laptop's size, with the real CLIs in its default panel."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editor.machine import Machine
from tests.editor.real.clis import RealClis, install_cli
from tests.editor.scene import Scene
from tests.support.live import LABS

LAPTOP = {"width": 1440, "height": 900}
# The rows of a desktop's usual font, of which the default panel holds 13.
SETTINGS = {"terminal.integrated.lineHeight": 1.2}


@pytest.fixture(scope="session")
def machine():
    # Codex refuses a home in the temporary folder.
    with Machine(parent=Path("dist").absolute()) as machine:
        yield machine


@pytest.fixture(scope="session")
def models(machine):
    with ExitStack() as stack:
        yield {cli: stack.enter_context(install_cli(machine, cli)) for cli in LABS}


@pytest.fixture(scope="session")
def window(machine, models, open_editor):
    machine.install_unstuck()
    with open_editor(machine, SETTINGS, viewport=LAPTOP) as bench:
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


@pytest.fixture
def real(bench, scene, models):
    return RealClis(bench, scene, models)
