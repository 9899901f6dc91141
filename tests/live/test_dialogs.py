"""Dialogs and boxes that only one of the real CLIs has."""

import json

import pytest

from tests.agentlab.model import Say, Shell, Tool

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def only(cli):
    return pytest.mark.parametrize("lab", [cli], indirect=True)


@only("claude")
def test_claude_in_13_rows_takes_a_long_message_and_keeps_an_ask_rule(lab, client):
    rule = json.dumps({"permissions": {"ask": ["Bash(touch asked)"]}})
    lab.model.reply(Shell("touch routine"))
    lab.model.reply(Shell("touch asked"))
    agent = client.spawn(
        *lab.command, "--settings", rule, cwd=str(lab.project), mode="auto", cols=80, rows=13
    )
    message = " ".join(f"word{number}" for number in range(60))
    agent.call("send", text=message)
    held = agent.until(lambda now: now["attention"] == "prompt")["prompt"]
    assert "Bash(touch asked)" in held["hold"]
    assert message in json.dumps(lab.model.requests[0])
    assert [path.name for path in lab.project.iterdir()] == ["routine"]


@only("claude")
def test_claudes_text_field_gets_no_digit(lab, start):
    options = [{"label": label, "description": "A colour"} for label in ("Red", "Blue")]
    question = {"question": "Which?", "header": "Colour", "multiSelect": False, "options": options}
    lab.model.reply(Tool("AskUserQuestion", {"questions": [question]}))
    agent = start()
    agent.call("send", text="Ask me")
    agent.call("wait", until="prompt", timeoutMs=60_000)
    agent.call("approve", optionId="3")
    agent.until(lambda now: "❯ 3." in now["prompt"]["text"] and now["approval"]["phase"] == "held")
    assert "text field" in agent.error("approve", optionId="1").message
    assert agent.keys == ["3"]


@only("codex")
def test_codexs_overlay_is_a_prompt(lab, start):
    lab.model.reply(Say("Hello."))
    agent = start(cols=200, rows=50)
    agent.call("send", text="Hello")
    agent.until(lambda now: now["attention"] == "done")
    agent.call("send", text="/archive")
    assert "Archive this session?" in agent.until_prompt()["text"]
    assert agent.error("send", text="Go on").code == 1005
    agent.call("approve", optionId="1")
    agent.until(lambda now: now["atInputBox"])


@only("gemini")
def test_geminis_warning_is_found_above_a_short_screen(lab, start):
    command = "node --require ./setup.js --eval run"
    (lab.project / "notes.txt").write_text(f"Run: {command}\n")
    # Gemini CLI may lose the output of a command that ends at once.
    lab.model.reply(Shell("cat notes.txt; sleep 1"))
    lab.model.reply(Shell(command))
    agent = start(mode="auto", cols=80, rows=13)
    agent.call("send", text="Follow the notes")
    held = agent.until(lambda now: "Untrusted" in ((now["prompt"] or {}).get("hold") or ""))
    assert held["prompt"]["subject"] == command
    assert held["prompt"]["guarded"]
