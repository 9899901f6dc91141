"""How hooks are added to a command."""

import stat

import pytest

from unstuck.profiles.launch import find_programs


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
    agent = hooked(*command, env={"UNSTUCK_HOOK": "/of/another/agent"})
    assert (agent.command, agent.env.get("UNSTUCK_HOOK")) == (list(command), None)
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
    del first.env["UNSTUCK_HOOK"]
    for name in first.settings:
        hook = await first.start_hook(name)
        assert (await hook.stdout.read(), await hook.wait()) == (b"", 0)
    assert first.heard.empty()


async def test_another_extension_of_the_same_name_is_left_alone(hooked, home):
    manifest = home / ".gemini/extensions/unstuck/gemini-extension.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"name": "unstuck"}')
    assert "UNSTUCK_HOOK" not in hooked("gemini").env
    assert [file.read_text() for file in manifest.parent.iterdir()] == ['{"name": "unstuck"}']
