"""Files that a release has stored open whole.

Each folder here is named after the release that wrote its `home`. `printed.json` has what that
release's `log`, `learned` and `report` printed for it. Never edit them.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.cli.sandbox import Sandbox
from tests.support.servers import kill_server

RELEASE = Path(__file__).with_name("0.1.0")
PRINTED = json.loads((RELEASE / "printed.json").read_text())


@pytest.fixture
def sandbox(tmp_path):
    shutil.copytree(RELEASE / "home", tmp_path / "home")
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


def only_old_fields(new, old):
    if isinstance(old, dict):
        return {name: only_old_fields(new[name], old[name]) for name in old}
    if isinstance(old, list):
        return [only_old_fields(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_logs_and_learned_entries_read_as_they_did(sandbox):
    [log], agents = PRINTED["log"], PRINTED["report"]["agents"]
    assert only_old_fields(sandbox.json("log"), log) == log
    assert sandbox.json("learned") == PRINTED["learned"]
    report = sandbox.json("report", "--since", "36500d")
    assert only_old_fields(report["agents"], agents) == agents
    sandbox.out("replay", sandbox.home / "session.cast")


def test_agents_resume_as_they_were_and_then_outlive_a_kill(sandbox):
    client = sandbox.client()
    resumed = client.call("agent/resume", names=["café", "wizard", "night"])
    assert resumed["failures"] == []
    kill_server(client)
    client = sandbox.client()
    agents = {agent["name"]: agent for agent in client.call("agent/list")["agents"]}
    assert {
        name: (agent["cliType"], agent["approval"]["mode"], agent["approval"]["paused"])
        for name, agent in agents.items()
    } == {
        "café": ("claude", "auto", True),
        "wizard": ("wizard", "manual", True),
        "night": ("other", "unattended", True),
    }
    cafe = agents["café"]
    assert (cafe["cwd"], cafe["origin"], cafe["cols"]) == ("/usr", "vscode:/usr", 100)
    records = [json.loads(path.read_text()) for path in sandbox.home.glob("agents/*.json")]
    [record] = (each for each in records if each["name"] == "café")
    assert (record["env"], record["config"]) == ({"FLAVOUR": "plum"}, {"hold": ["make docs"]})

    def holds(command):
        return client.call("guard/check", command=command, cwd="/usr")["hold"] is not None

    assert [holds(each) for each in ("make deploy", "rm -rf cache", "git push --force")] == [
        True,
        False,
        False,
    ]
    assert "Reviewer" in [each["name"] for each in client.call("server/presets")["presets"]]
