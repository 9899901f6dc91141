"""Files that a release has stored open whole.

Each folder here is named after the release that wrote its `home`. `printed.json` has what that
release's `log`, `learned` and `report` printed for it. Never edit them.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.cli.sandbox import Sandbox
from tests.detect.pictures import PROFILES
from tests.support.servers import kill_server
from unstuck.replay import load_recording, play


@pytest.fixture
def printed(release):
    return json.loads((Path(__file__).with_name(release) / "printed.json").read_text())


@pytest.fixture
def sandbox(tmp_path, release):
    shutil.copytree(Path(__file__).with_name(release) / "home", tmp_path / "home")
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


def only_old_fields(new, old):
    if isinstance(old, dict):
        return {name: only_old_fields(new[name], old[name]) for name in old}
    if isinstance(old, list):
        return [only_old_fields(*pair) for pair in zip(new, old, strict=True)]
    return new


@pytest.mark.parametrize("release", ["0.1.0"])
def test_logs_and_learned_entries_read_as_they_did(sandbox, printed):
    [log], agents = printed["log"], printed["report"]["agents"]
    assert only_old_fields(sandbox.json("log"), log) == log
    assert sandbox.json("learned") == printed["learned"]
    report = sandbox.json("report", "--since", "36500d")
    assert only_old_fields(report["agents"], agents) == agents
    sandbox.out("replay", sandbox.home / "session.cast")


@pytest.mark.parametrize("release", ["0.2.0"])
def test_turns_and_answers_read_as_they_did(sandbox, printed):
    assert only_old_fields(sandbox.json("log"), printed["log"]) == printed["log"]
    # What needs a person is worded by today's report, and is not stored.
    agents = printed["report"]["agents"]
    for agent in agents:
        del agent["needs"]
    report = sandbox.json("report", "--since", "36500d")
    assert only_old_fields(report["agents"], agents) == agents


def test_a_recording_gives_its_hook_events():
    recording = load_recording(Path(__file__).with_name("0.2.0") / "home/session.cast")
    first = play(recording, PROFILES.named("claude"), cwd="/usr").session.turns[0]
    answer = "The test raced with the cart's timer."
    assert (first.message, first.answer, first.outcome) == (f"say: {answer}", answer, "done")


@pytest.mark.parametrize("release", ["0.2.0"])
def test_an_agent_resumes_with_its_queue_and_compares_its_environment(sandbox):
    (sandbox.folder / "claude").write_text("#!/bin/sh\nexec /bin/cat\n")
    (sandbox.folder / "claude").chmod(0o755)
    path = f"{sandbox.folder}:{sandbox.env['PATH']}"
    client = sandbox.client(env=sandbox.env | {"STAGE": "test", "PATH": path})
    resumed = client.call("agent/resume")
    environment, queue = resumed["warnings"]
    assert environment.endswith("(missing: GOT; changed: HOME, PATH, UNSTUCK_HOME)")
    assert "not stored" in queue and "2" in queue
    assert client.call("agent/queue", agentId=resumed["agents"][0]["agentId"])["tasks"] == [
        {
            "id": 1,
            "text": "Update the changelog",
            "verify": None,
            "device": None,
            "continues": None,
        },
        {
            "id": 3,
            "text": "Übersetze die\nAnleitung",
            "verify": None,
            "device": None,
            "continues": None,
        },
    ]


@pytest.mark.parametrize("release", ["0.1.0"])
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
