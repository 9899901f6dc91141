"""A CLI that a shell or a script starts inside an agent is followed while it runs."""

import json
import shutil
import sys

import pytest

from tests.cli.sandbox import Sandbox
from tests.support import puppet as stand_in
from tests.support.servers import follow, kill, kill_server

BASH = ("bash", "--norc")
QUICK = {"countdownMs": 0, "hysteresisMs": 0}


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def claude(tmp_path):
    return f"{sys.executable} {shutil.copy(stand_in.__file__, tmp_path / 'claude')}"


def at_the_cli(agent):
    return agent.until(lambda now: now["cliType"] == "claude" and now["atInputBox"])


def test_it_has_the_profile_folder_and_patterns_through_a_takeover(box, claude, tmp_path):
    project = tmp_path / "other"
    project.mkdir()
    box.configure(f"[projects.'{project}']\nhold = ['^make']\n")
    agent = box.client().spawn(*BASH, cwd=str(tmp_path), mode="auto", config=QUICK)
    agent.call("send", text=f"cd {project}; {claude}; stty sane")
    now = at_the_cli(agent)
    assert (now["cwd"], now["project"]["root"]) == (str(project), str(project))
    assert "no hooks" in now["foregroundNotice"]
    (stored,) = (box.home / "agents").glob("*.json")
    assert '"claude"' not in json.dumps(json.loads(stored.read_text()))

    agent.call("send", text="run make docs")
    prompt = agent.until_prompt(phase="held")
    kill_server(agent.client)
    agent = follow(agent, box.client())
    now = agent.call("snapshot")
    assert (now["cliType"], now["cwd"]) == ("claude", str(project))
    assert (now["prompt"]["id"], now["approval"]["phase"]) == (prompt["id"], "held")

    agent.call("deny")
    agent.call("send", text="exit 0")
    now = agent.until(lambda now: now["cliType"] == "other")
    assert (now["cwd"], now.get("foregroundNotice")) == (str(tmp_path), None)


def test_no_message_is_typed_into_the_shell_under_a_dead_box_unless_asked_for(box, claude):
    agent = box.client().spawn(*BASH, mode="auto", config=QUICK)
    agent.call("send", text=f"{claude}; stty sane")
    at_the_cli(agent)
    kill(int(agent.call("snapshot", screen=True)["screen"][0].split()[1]))
    agent.until(lambda now: now["cliType"] == "other" and now["atInputBox"])
    agent.call("send", text="Tidy up", queue=True)
    agent.until(lambda now: now["queue"] and "No input box" in (now["queue"]["reason"] or ""))
    assert "send --shell" in agent.error("send", text="Tidy up").message
    assert box.run("send", agent.id, "--shell", "echo $((6 * 7))th").returncode == 0
    agent.until_shown("42th")
    assert "Tidy up" not in agent.screen()
    box.out("stop")
    box.run("resume")
    assert "send --shell" in box.run("send", "bash", "Tidy up").stderr


def test_a_cli_that_dies_in_a_script_is_let_go_and_its_turn_needs_attention(box, claude):
    agent = box.client().spawn("sh", "-c", f"{claude}; exec cat", config=QUICK)
    at_the_cli(agent)
    agent.call("send", text="think")
    agent.until_state("thinking")
    rows = agent.call("snapshot", screen=True)["screen"]
    kill(int(rows[0].split()[1]))
    now = agent.until(lambda now: now["cliType"] == "other" and now["attention"])
    assert now["health"]["reason"] == "Its turn was cut off when Claude Code ended"
