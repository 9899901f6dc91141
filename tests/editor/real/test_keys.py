"""An agent's tab takes keys as a plain terminal does."""

import pytest
from playwright.sync_api import expect

from tests.agentlab.model import Shell
from tests.editor.machine import until


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
def test_each_cli_asks_in_the_default_panel(bench, real, cli):
    agent, model = real.start(cli)
    assert agent.snapshot()["rows"] == 13
    model.reply(Shell(f"touch {cli}.txt"))
    agent.call("agent/send", text="Make the file")
    expect(bench.card(cli)).to_contain_text(f"touch {cli}.txt")
    bench.click_item("approve", "touch")
    until((bench.machine.project / f"{cli}.txt").exists)
