"""What OpenCode is started with, and how its calls are read."""

import json

import pytest

from unstuck.core.hooks import CallKind

CONFIG = "OPENCODE_CONFIG_CONTENT"


async def test_the_users_config_is_kept_and_our_plugin_comes_last(hooked, home):
    own = {"plugin": ["mine"], "permission": {"bash": "deny"}}
    agent = hooked("opencode", env={CONFIG: json.dumps(own), "NPM_CONFIG_FETCH_RETRIES": "5"})
    config = json.loads(agent.env[CONFIG])
    assert config["plugin"].pop().endswith("/opencode_plugin.js")
    assert (config, agent.command) == (own, ["opencode"])
    assert "npm_config_fetch_retries" not in agent.env and not list(home.iterdir())


@pytest.mark.parametrize("own", ["{/* mine */}", "[]", '{"plugin": "mine"}'])
async def test_a_config_that_cannot_be_read_is_left_alone(hooked, own):
    agent = hooked("opencode", env={CONFIG: own})
    assert agent.env == agent.launch.env


async def test_a_command_has_its_folder_and_an_edit_its_diff(hooked, project):
    agent = hooked("opencode")
    commands = json.loads((agent.folder / "opencode-hooks.json").read_text())["commands"]
    agent._settings = {name: [{"hooks": [{"command": line}]}] for name, line in commands.items()}
    call = await agent.call("bash", {"command": "ls", "workdir": "src"})
    assert (call.command, call.cwd) == ("ls", str(project / "src"))

    (project / "a.txt").write_text("old\n")
    call = await agent.call("edit", {"filePath": "a.txt", "oldString": "old", "newString": "new"})
    assert (call.kind, call.paths) == (CallKind.EDIT, (str(project / "a.txt"),))
    assert "-old\n+new" in call.changes[0].diff
