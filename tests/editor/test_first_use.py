"""A new user: no `unstuck` yet, and then the real Claude Code against the scripted model."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.agentlab import claude
from tests.agentlab.model import Model, Say, Shell, Think
from tests.editor.machine import TOOLS, until
from tests.editor.scene import Scene
from tests.editor.workbench import press


@pytest.fixture
def model():
    with Model(claude.wire) as model:
        yield model
        model.shutdown()


@pytest.fixture
def bench(machine, model, open_editor):
    _, env = claude.prepare(machine.home, machine.project, model.url)
    offline_pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(TOOLS / "wheelhouse")}
    machine.env = {**env, **offline_pip, **machine.env}
    (machine.bin / "claude").symlink_to(TOOLS / "node_modules/.bin/claude")
    python = machine.install("python3", "echo Python 3.9.6")
    with open_editor(machine, {"unstuck.python": str(python)}) as bench:
        yield bench


def test_from_an_old_python_to_an_approved_command(bench, machine, model):
    bench.command("Unstuck: Start Agent")
    refusal = bench.toast("needs Python 3.11 or newer")
    expect(refusal).to_contain_text("is Python 3.9.6. Install one")
    machine.install("python3", f'exec "{Path(sys.executable).resolve()}" "$@"')
    press(refusal, "Try Again")
    expect(bench.toast("Setting up Unstuck")).to_be_visible()
    expect(bench.toast("Setting up Unstuck")).to_be_hidden(timeout=300_000)

    model.reply(Think(4), Shell("printenv PATH > proof"))
    model.reply(Say("The proof is written."))
    bench.start()
    expect(bench.terminal).to_contain_text("? for shortcuts")
    bench.focus_terminal()
    bench.page.keyboard.type("Write the proof")
    expect(bench.terminal).to_contain_text("Write the proof")
    bench.page.keyboard.press("Enter")
    expect(bench.item("approve")).to_contain_text("Approve claude: printenv PATH > proof")

    with machine.client() as client:
        pid = Scene(client).only_agent().snapshot()["pid"]
    bench.reload()
    expect(bench.terminal).to_contain_text("Do you want to proceed?")
    expect(bench.item("status")).to_contain_text(f"[PID {pid}]")
    expect(bench.badge).to_have_text("1")
    proof = machine.project / "proof"
    assert not proof.exists()
    bench.click_item("approve", "printenv PATH > proof")
    expect(bench.terminal).to_contain_text("The proof is written.")

    (private,) = machine.root.glob("data/**/server-*/bin/unstuck")
    until(lambda: f"Starting {private} serve --shared" in machine.logs())
    assert str(private.parent) not in until(proof.read_text)
