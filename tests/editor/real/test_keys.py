"""An agent's tab takes keys and the wheel as a plain terminal does."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.agentlab.model import Say, Shell
from tests.editor.machine import until


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
def test_shift_enter_adds_a_line_and_ctrl_shift_a_approves(bench, real, cli):
    agent, model = real.start(cli)
    until(lambda: agent.snapshot()["rows"] == 13)
    keyboard, asked_before = bench.page.keyboard, len(model.requests)
    model.reply(Shell(f"touch {cli}.txt"))
    model.reply(Shell(f"touch denied-{cli}.txt"))
    keyboard.type("first half", delay=40)
    expect(bench.terminal).to_contain_text("first half")
    keyboard.press("Shift+Enter")
    keyboard.type("second half", delay=40)
    expect(bench.terminal).to_contain_text("second half")
    keyboard.press("Enter", delay=200)
    expect(bench.item("approve")).to_contain_text(f"touch {cli}.txt")
    assert r"first half\nsecond half" in json.dumps(model.requests[asked_before])

    keyboard.press("Control+Shift+A")
    until((bench.machine.project / f"{cli}.txt").exists)
    # Unstuck's own Esc is a plain byte, whichever encoding the CLI has asked for.
    expect(bench.item("approve")).to_contain_text("touch denied")
    bench.click_item("deny", "Deny")
    until(lambda: agent.snapshot()["atInputBox"])
    assert not (bench.machine.project / f"denied-{cli}.txt").exists()


def test_ctrl_shift_a_with_a_skip_list_of_the_users_own(bench, real):
    agent, model = real.start("codex")
    with bench.workspace_settings({"terminal.integrated.commandsToSkipShell": ["other.command"]}):
        model.reply(Shell("touch own-list.txt"))
        agent.call("agent/send", text="Make the file")
        expect(bench.item("approve")).to_contain_text("own-list.txt")
        bench.page.keyboard.press("Control+Shift+A")
        until((bench.machine.project / "own-list.txt").exists)


def test_the_wheel_scrolls_claude_as_far_as_in_a_plain_tab(bench, real):
    agent, model = real.start("claude")
    model.reply(Say("\n\n".join(f"Line {n}." for n in range(1, 41)), chars_per_s=10_000))
    agent.call("agent/send", text="Count")
    expect(bench.terminal).to_contain_text("Line 40.")
    agent.wait("done", "idle")

    def first_line(text=None):
        numbers = re.findall(r"Line (\d+)", text or bench.terminal.inner_text())
        return min(map(int, numbers), default=40)

    start = first_line("\n".join(agent.snapshot()["screen"]))
    until(lambda: first_line() <= start)
    # In a plain tab, a notch moves three rows, and each line here takes two.
    for _ in range(4):
        before = first_line()
        bench.page.mouse.wheel(0, -120)
        until(lambda before=before: first_line() < before)
    until(lambda: first_line() <= start - 5)
