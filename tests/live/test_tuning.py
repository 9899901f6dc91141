"""Allowed tools on each real CLI, and Claude Code typed into a shell, in a panel of 13 rows."""

import json
import sys

import pytest

from tests.agentlab.model import Say, Shell, Tool, Write
from tests.support import mcp_server

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

PANEL = {"cols": 106, "rows": 13, "mode": "auto"}


def add_server(lab, ran):
    server = {"command": sys.executable, "args": [mcp_server.__file__, str(ran)]}
    if lab.cli == "codex":
        with (lab.root / "home/.codex/config.toml").open("a") as config:
            lines = (f"{name} = {json.dumps(value)}\n" for name, value in server.items())
            config.write("\n[mcp_servers.shop]\n" + "".join(lines))
        return
    if lab.cli == "copilot":
        servers = {"shop": server | {"type": "local", "tools": ["*"]}}
        (lab.root / "home/.copilot/mcp-config.json").write_text(json.dumps({"mcpServers": servers}))
        return
    file = lab.root / "home" / (".claude.json" if lab.cli == "claude" else ".gemini/settings.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"mcpServers": {"shop": server}}))


def mcp_call(lab, name, item):
    if lab.cli == "codex":
        return Tool("exec", {"input": f"text(await tools.mcp__shop__{name}({{item: '{item}'}}));"})
    return Tool(("mcp__shop__" if lab.cli == "claude" else "mcp_shop_") + name, {"item": item})


def test_an_allowed_tool_passes_and_another_is_held_until_it_is_allowed_here(lab, client, start):
    ran = lab.root / "ran.txt"
    add_server(lab, ran)
    for name, item in (("look_up", "hat"), ("drop_item", "hat"), ("drop_item", "cap")):
        lab.model.reply(mcp_call(lab, name, item))
    lab.model.reply(Say("Dropped."))
    agent = start(**PANEL, config={"countdownMs": 300, "allowTools": ["mcp__shop__look_.*"]})

    agent.call("send", text="Drop the hats")
    prompt = agent.until(lambda now: now["attention"])["prompt"]
    assert (prompt["tool"], prompt["guarded"]) == ("mcp__shop__drop_item", True)
    assert prompt["canAllowHere"] and ran.read_text().split() == ["look_up"]

    client.call("guard/allow", agentId=agent.id, promptId=prompt["id"])
    agent.until(lambda now: now["attention"] == "done")
    assert ran.read_text().split() == ["look_up", "drop_item", "drop_item"]
    (entry,) = client.call("learned/list")["entries"]
    assert (entry["kind"], entry["text"]) == ("tool", "mcp__shop__drop_item")


@pytest.mark.parametrize("lab", ["copilot"], indirect=True)
def test_copilots_dialog_for_a_tool_is_tied_to_its_call(lab, client, start):
    ran = lab.root / "ran.txt"
    add_server(lab, ran)
    for name in ("look_up", "drop_item"):
        lab.model.reply(Tool(f"shop-{name}", {"item": "hat"}))
    lab.model.reply(Say("Dropped."))
    agent = start(**PANEL, config={"countdownMs": 300, "allowTools": ["shop-look_.*"]})

    agent.call("send", text="Drop the hats")
    prompt = agent.until(lambda now: now["attention"])["prompt"]
    assert (prompt["tool"], ran.read_text().split()) == ("shop-drop_item", ["look_up"])
    client.call("guard/allow", agentId=agent.id, promptId=prompt["id"])
    agent.until(lambda now: now["attention"] == "done")
    assert ran.read_text().split() == ["look_up", "drop_item"]


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_a_cli_typed_into_a_shell_is_judged_in_its_folder_until_it_ends(lab, client):
    lobby, rc = lab.root / "lobby", lab.root / "bashrc"
    lobby.mkdir()
    rc.write_text(f"alias ai='{' '.join(lab.command)}'\n")
    lab.model.reply(Write(str(lab.project / "prices.py"), "hat = 3\n"))
    lab.model.reply(Shell(f"touch {lobby}/note"))
    lab.model.reply(Say("Priced."))
    config = {"countdownMs": 300}
    agent = client.spawn("bash", "--rcfile", str(rc), cwd=str(lobby), config=config, **PANEL)

    agent.call("send", text="cd ../shop && ai")
    now = agent.until(lambda now: now["cliType"] == "claude" and now["atInputBox"])
    assert now["cwd"] == str(lab.project) and "no hooks" in now["foregroundNotice"]
    agent.call("send", text="Set the prices")
    now = agent.until(lambda now: now["attention"] == "prompt")
    assert "lobby/note`, outside the project" in now["prompt"]["hold"]
    assert now["approval"]["coverage"] == "prompts" and (lab.project / "prices.py").exists()

    agent.call("approve")
    agent.until(lambda now: now["attention"] == "done")
    agent.call("send", text="/exit")
    now = agent.until(lambda now: now["cliType"] == "other")
    assert (now["cwd"], now.get("foregroundNotice")) == (str(lobby), None)
    agent.call("send", text="echo $((6 * 7)) hats", shell=True)
    agent.until_shown("42 hats")
    assert agent.call("snapshot")["health"]["status"] == "healthy"
