"""How hooks are added to a command."""

import json
import shutil
import stat
from pathlib import Path

import pytest

from unstuck.profiles.launch import find_programs

VARIABLE = "GEMINI_CLI_UNSTUCK_HOOK"
OLD_EXTENSION = Path(__file__).parents[1] / "stored/0.2.0/gemini-extension"


def arguments(agent):
    return [word.text for word in find_programs(agent.command)[-1].arguments]


@pytest.mark.parametrize(
    "command",
    [
        ("claude", "go"),
        ("env", "A=b", "npx", "@anthropic-ai/claude-code", "go"),
        ("sh", "-c", "cd . && claude go"),
        ("claude", "--unknown", "value", "-p", "go"),
        ("claude", "--model", "mcp", "go"),
        ("claude", "--", "--settings", "go"),
    ],
)
async def test_claude_gets_settings_however_it_is_started(hooked, command):
    agent = hooked(*command)
    given = [word.text for word in find_programs(command)[-1].arguments]
    assert arguments(agent) == ["--settings", str(agent.folder / "plugin/hooks/hooks.json"), *given]
    assert stat.S_IMODE(agent.folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("own", [("--settings", "mine.json"), ('--settings={"model": "a"}',)])
async def test_the_users_settings_stay_as_given(hooked, own):
    agent = hooked("claude", *own)
    assert agent.command == ["claude", f"--plugin-dir={agent.folder / 'plugin'}", *own]


@pytest.mark.parametrize(
    "command",
    [
        ("claude", "mcp", "list"),
        ("codex", "login"),
        ("gemini", "--version"),
        ("sudo", "-u", "other", "codex"),
        ("codex", "-c", "hooks.Stop=[broken"),
        ("codex", "-c", "hooks.Stop=1"),
        ("sh", "-c", 'codex -c "$MINE"'),
        ("vim", "claude"),
    ],
)
async def test_some_commands_start_as_given(hooked, home, command):
    agent = hooked(*command, env=dict.fromkeys(("UNSTUCK_HOOK", VARIABLE), "/of/another/agent"))
    assert agent.command == list(command) and "/of/another/agent" not in agent.env.values()
    assert bool(agent.hooks.obstacle) == (command[0] != "vim")
    assert not list(home.iterdir())


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
async def test_with_hooks_off_nothing_is_added_or_written(hooked, home, cli):
    agent = hooked(cli, config={"hooks": False})
    assert (agent.command, agent.env) == ([cli], agent.launch.env)
    assert not agent.folder.exists() and not list(home.iterdir())


@pytest.mark.parametrize("flag", [("-c", "{}"), ("--config={}",), ("--config", "{}")])
async def test_codex_keeps_the_users_hooks_and_trusts_only_ours(hooked, flag):
    mine = 'hooks.Stop=[{hooks=[{type="command",command="echo \\"é\\""}]}]'
    agent = hooked("codex", "resume", *(word.format(mine) for word in flag), "-c", "model=a")
    assert agent.command[:3] + agent.command[4:] == ["codex", "resume", "-c", "-c", "model=a"]
    assert agent.settings["Stop"][0] == {"hooks": [{"type": "command", "command": 'echo "é"'}]}
    assert [key for key in agent.settings["state"] if ":stop:" in key] == [
        "/<session-flags>/config.toml:stop:1:0"
    ]


async def test_geminis_extension_is_written_once_and_is_inert_elsewhere(hooked, home):
    first = hooked("gemini")
    files = {file: file.stat().st_ino for file in home.rglob("*") if file.is_file()}
    assert sorted(file.name for file in files) == ["gemini-extension.json", "hooks.json"]
    assert hooked("gemini", "-e", "none").command[1:] == ["--extensions=unstuck", "-e", "none"]
    assert files == {file: file.stat().st_ino for file in home.rglob("*") if file.is_file()}
    del first.env[VARIABLE]
    for name in first.settings:
        hook = await first.start_hook(name)
        assert (await hook.stdout.read(), await hook.wait()) == (b"", 0)
    assert first.heard.empty()


async def test_another_extension_of_the_same_name_is_left_alone(hooked, home):
    manifest = home / ".gemini/extensions/unstuck/gemini-extension.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"name": "unstuck"}')
    assert VARIABLE not in hooked("gemini").env
    assert [file.read_text() for file in manifest.parent.iterdir()] == ['{"name": "unstuck"}']


async def test_geminis_extension_of_the_last_release_is_brought_up_to_date(hooked, home):
    shutil.copytree(OLD_EXTENSION, home / ".gemini/extensions/unstuck")
    agent = hooked("gemini")
    assert VARIABLE in json.dumps(agent.settings)
    # All that Gemini CLI is sure to pass on.
    agent.env = {name: text for name, text in agent.env.items() if name.startswith("GEMINI_CLI_")}
    assert (await agent.call("run_shell_command", {"command": "ls"})).command == "ls"
    # What an agent of that release has, when its CLI restarts itself.
    agent.env = {"UNSTUCK_HOOK": str(agent.folder)}
    assert (await agent.call("run_shell_command", {"command": "ls"})).command == "ls"


def write_settings(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(text)


async def test_an_extension_that_gemini_forbids_is_not_left_behind(hooked, home, project):
    forbidding = '// Ours only\n{"security": /* ! */ {"allowedExtensions": ["^https://git/.*"]}}'
    write_settings(project / ".gemini", forbidding)
    assert "allowedExtensions" in hooked("gemini").hooks.obstacle
    assert not list(home.iterdir())

    write_settings(project / ".gemini", "{broken")
    assert hooked("gemini").hooks.obstacle is None
    write_settings(home / ".gemini", forbidding)
    agent = hooked("gemini", "-e", "mine")
    assert "allowedExtensions" in agent.hooks.obstacle
    assert agent.command == ["gemini", "-e", "mine"]
    assert not list((home / ".gemini/extensions").iterdir())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("claude --safe-mode", "`--safe-mode` turns them off"),
        ("claude --bg go", "`--bg` runs no agent in this terminal"),
        ("claude -w a --tmux", "`--tmux` runs no agent in this terminal"),
        ("codex --disable hooks", "`--disable hooks` turns them off"),
        ("opencode --pure", "`--pure` turns them off"),
        ("env OPENCODE_CONFIG_CONTENT={} opencode", "its command sets OPENCODE_CONFIG_CONTENT"),
        ("gemini --sandbox=docker", "its sandbox is a container"),
        ("env QWEN_SANDBOX=podman qwen", "its sandbox is a container"),
        ("env GEMINI_SANDBOX=false gemini -s", None),
        ("env GEMINI_SANDBOX=sandbox-exec gemini", None),
        ("opencode serve", None),
        ("opencode pr 7", None),
        ("qwen review run", None),
    ],
)
async def test_a_start_knows_why_it_has_no_hooks(hooked, command, cause):
    assert hooked(*command.split()).hooks.obstacle == cause


@pytest.mark.parametrize("cli", ["gemini", "qwen"])
async def test_a_sandbox_that_would_deny_every_call_gets_no_hooks(hooked, home, cli):
    write_settings(home / f".{cli}", json.dumps({"tools": {"sandbox": "sandbox-exec"}}))
    agent = hooked(cli, env={"SEATBELT_PROFILE": "permissive-proxied"})
    assert agent.env == agent.launch.env and "permissive-proxied" in agent.hooks.obstacle
