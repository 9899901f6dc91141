"""The option and the fixtures of the editor tests."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.editor.machine import Machine, code_server
from tests.editor.scene import Scene
from tests.editor.workbench import PATIENCE_MS, Workbench

FAILURES = Path("dist/editor-failures")


def pytest_addoption(parser):
    parser.addoption("--vsix", type=Path, required=True, help="the extension to install")


def pytest_collection_modifyitems(items):
    for item in items:
        # A test's time includes the start of the editor that it shares.
        item.add_marker(pytest.mark.timeout(600))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    bench = item.funcargs.get("bench") or item.funcargs.get("window")
    if report.failed and bench:
        picture = FAILURES / f"{item.name}.png"
        bench.page.screenshot(path=picture)
        report.sections.append(("the editor", f"{picture}\n{bench.machine.logs()}"))
    if report.failed and (scene := item.funcargs.get("scene")):
        report.sections.append(("the agents' screens", scene.screens()))
    return report


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "the editor tests need chromium on PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def machine():
    with Machine() as machine:
        yield machine


@pytest.fixture(scope="session")
def open_editor(browser, pytestconfig):
    """Installs the VSIX on a machine, and opens a window on its project."""

    @contextmanager
    def opened(machine, settings=None, **page_options):
        options = {"viewport": {"width": 1500, "height": 950}, "locale": "en-GB", **page_options}
        vsix = pytestconfig.getoption("vsix").resolve()
        with code_server(machine, vsix, settings or {}) as url, browser.new_page(**options) as page:
            yield Workbench(page, machine, url)

    return opened


@pytest.fixture
def scene(machine):
    with machine.client() as client:
        yield Scene(client)
        Scene(client).clear()


@pytest.fixture
def bench(window, scene):
    """The window that a folder's tests share, with nothing left of the last one."""
    window.page.keyboard.press("Escape")
    expect(window.item("status")).to_have_text("Unstuck")
    window.command("Notifications: Clear All Notifications")
    return window
