"""One machine with the real CLIs and `unstuck web` behind a proxy, and a phone for each test."""

import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.editor.machine import UNSTUCK, Machine, until
from tests.editor.phone.outside import Ntfy, free_port, proxy
from tests.editor.real.clis import install_cli
from tests.editor.scene import Agent
from tests.editor.workbench import PATIENCE_MS
from tests.support.live import LABS

COMMANDS = {
    "claude": ["claude", "--permission-mode", "manual"],
    "codex": ["codex"],
    "gemini": ["gemini"],
}
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "is_mobile": True,
    "has_touch": True,
    "locale": "en-GB",
    "ignore_https_errors": True,
}


class Home:
    """The machine that the agents run on."""

    def __init__(self, machine, stack):
        self.machine, self.ntfy, port = machine, Ntfy(machine), free_port()
        self.models = {cli: stack.enter_context(install_cli(machine, cli)) for cli in LABS}
        self.url = f"https://box.localhost:{port}/night/"
        machine.configure(f'alertUrls = ["{self.ntfy.alert_url}"]\n')
        stack.enter_context(self.ntfy.serving())
        self.web_port = self.unstuck("web", "-d", "--port", "0", "--url", self.url)["port"]
        stack.enter_context(proxy(machine, port, self.web_port))

    def unstuck(self, *words):
        return json.loads(self.machine.run(UNSTUCK, *words, "--json"))

    def start(self, scene, cli, name=None, **params):
        self.models[cli].drop_replies()
        spawned = scene.call("agent/spawn", command=COMMANDS[cli], name=name or cli, **params)
        agent = Agent(scene.call, spawned["agentId"])
        until(lambda: agent.snapshot()["atInputBox"])
        return agent


@pytest.fixture(scope="session")
def machine():
    with Machine.for_real_clis() as machine:
        yield machine


@pytest.fixture(scope="session")
def home(machine):
    with ExitStack() as stack:
        yield Home(machine, stack)


@pytest.fixture
def new_phone(browser):
    """A breach of the content policy, or an error in the script, fails the test."""
    faults = []

    def new_phone(**options):
        page = stack.enter_context(browser.new_context(**PHONE | options)).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))
        return page

    with ExitStack() as stack:
        yield new_phone
    assert faults == []


@pytest.fixture
def phone(home, new_phone):
    page = new_phone()
    page.goto(home.unstuck("web")["link"])
    expect(page.get_by_role("button", name="Pause")).to_be_enabled()
    return page
