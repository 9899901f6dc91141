"""What each CLI's tools are taken to do, and the guard's verdict when the CLI would not ask."""

import pytest

from tests.detect.pictures import PROFILES
from tests.session.rig import Rig
from unstuck.adapters import adapter_of
from unstuck.adapters.hooks import HookSite

DISCARD = {"action": "remove", "discard_changes": True}


def read(cli, tool, arguments, cwd):
    dialect = adapter_of(PROFILES.named(cli)).hooks(HookSite(cwd, (), cwd, {}, lambda _: str(cwd)))
    name = "BeforeTool" if cli == "gemini" else "PreToolUse"
    event = {"hook_event_name": name, "tool_name": tool, "tool_input": arguments}
    return dialect.read_event(event, 1).call


def is_held(cli, call, **settings):
    gate = Rig(cli=cli, **settings).session.parts.approver.gate
    return gate.judge_call(call, asked=False).reason is not None


@pytest.mark.parametrize(
    ("cli", "tool", "arguments", "held"),
    [
        ("claude", "PowerShell", {"command": "Remove-Item -Recurse precious"}, True),
        ("claude", "PowerShell", {"command": "Get-ChildItem"}, False),
        ("claude", "ExitWorktree", DISCARD, True),
        ("claude", "ExitWorktree", {"action": "keep"}, False),
        ("claude", "Bash", {"command": "ls", "dangerouslyDisableSandbox": True}, True),
        ("claude", "Bash", {"command": "python3", "dangerouslyDisableSandbox": False}, False),
        ("claude", "RemoteTrigger", {"action": "create"}, True),
        ("claude", "RemoteTrigger", {"action": "list"}, False),
        ("claude", "TodoWrite", {}, False),
        ("qwen", "exit_worktree", DISCARD, True),
        ("codex", "Bash", {"command": "python3"}, True),
        ("codex", "Bash", {"command": "python3 app.py"}, False),
        ("codex", "collaborationspawn_agent", {}, False),
        (
            "gemini",
            "run_shell_command",
            {"command": "ls", "additional_permissions": {"a": 1}},
            True,
        ),
        ("copilot", "Bash", {"command": "ls", "requestSandboxBypass": True}, True),
        ("copilot", "write_bash", {"input": "rm -r data"}, True),
    ],
)
def test_verdict(cli, tool, arguments, held, tmp_path):
    assert is_held(cli, read(cli, tool, arguments, tmp_path)) == held


@pytest.mark.parametrize(
    ("cli", "of_a_server"),
    [
        ("claude", "mcp__shop__look_up"),
        ("codex", "mcp__shop__look_up"),
        ("copilot", "shop-look_up"),
        ("gemini", "mcp_shop_look_up"),
        ("opencode", "shop_look_up"),
        ("qwen", "mcp__shop__look_up"),
    ],
)
def test_a_new_tool_of_the_clis_own_is_held_until_it_is_allowed(cli, of_a_server, tmp_path):
    new = read(cli, "tidy", {}, tmp_path)
    assert is_held(cli, new) and not is_held(cli, new, allow_tools=("tidy",))
    assert Rig(cli=cli).session.parts.approver.gate.allowance_for_call(new)
    assert not is_held(cli, read(cli, of_a_server, {}, tmp_path))


@pytest.mark.parametrize(
    ("cli", "given", "meant"),
    [
        ("gemini", "@.gemini/settings.json", ".gemini/settings.json"),
        ("gemini", "@/.env", ".env"),
        ("gemini", "@../a", "../a"),
        ("gemini", "@types/a.ts", "@types/a.ts"),
        ("gemini", "%2Eclaude%2fsettings.json", ".claude/settings.json"),
        ("gemini", "@%2E%2E/a", "../a"),
        ("gemini", "{}/a/%2e%2e/.git/config", ".git/config"),
        ("gemini", "100%/%2Ea", "100%/%2Ea"),
        ("gemini", "%FF%2Ea", "%FF%2Ea"),
        ("gemini", "file://{}/%2Eenv", ".env"),
        ("qwen", "{}/my\\ notes\\(1\\)", "my notes(1)"),
        ("qwen", "{}/%2Ea", "%2Ea"),
    ],
)
def test_a_path_is_the_one_that_the_cli_will_use(cli, given, meant, tmp_path):
    (tmp_path / "@types").mkdir()
    call = read(cli, "write_file", {"file_path": given.format(tmp_path), "content": ""}, tmp_path)
    assert call.paths == (str((tmp_path / meant).resolve()),)


@pytest.mark.parametrize(("path", "held"), [("a", False), ("settings.json", True), ("%2561", True)])
def test_an_edit_whose_file_gemini_would_guess_is_held(path, held, tmp_path):
    (tmp_path / "a").write_text("x")
    edit = {"file_path": path, "old_string": "x", "new_string": "y"}
    assert is_held("gemini", read("gemini", "replace", edit, tmp_path)) == held
