"""A handover between real processes, also through the death of the server."""

import json
import sys
from pathlib import Path

import pytest

import unstuck
from tests.support.client import until
from tests.support.servers import follow, kill_server, kill_with_keeper

CLAUDE = (Path(unstuck.__file__).parent / "profiles/builtin/claude.toml").read_text()
TASK = "Add the quinces"


@pytest.fixture
def box(own_sandbox):
    """It has the CLIs `first` and `second`. The second does not start while `~/wait` exists."""
    box, diarist = own_sandbox, Path(__file__).with_name("diarist.py")
    box.configure("hysteresisMs = 0\n")
    (box.home / "profiles").mkdir()
    for name in ("first", "second"):
        profile = (
            CLAUDE.replace('adapter = "claude"\n', "")
            .replace('"Claude Code"', f'"{name.title()}"')
            .replace('programs = ["claude", ', f'programs = ["{name}"] #', 1)
            .replace("[launch]\n", '[launch]\nconversationFile = "~/{id}.talk"\n')
        )
        (box.home / f"profiles/{name}.toml").write_text(profile)
        wait = "while [ -e ~/wait ]; do sleep 0.02; done\n" * (name == "second")
        program = box.folder / name
        program.write_text(f'#!/bin/sh\n{wait}exec {sys.executable} -IS {diarist} {name} "$@"\n')
        program.chmod(0o755)
    return box


def diary(box):
    return [json.loads(row) for row in (box.folder / "diary").read_text().splitlines()]


def messages(box, name):
    return [text for who, kind, text in diary(box) if (who, kind) == (name, "message")]


def at_work(box, **params):
    agent = box.client().spawn(str(box.folder / "first"), TASK, name="shop", **params)
    agent.until(lambda now: now["work"])
    return agent


def test_the_first_comes_back_or_the_second_gets_the_task_of_its_command(box):
    agent = at_work(box, config={"storeMessages": False})
    missing = box.run("handover", "shop", "--", "no-such-cli")
    assert (missing.returncode, agent.call("snapshot")["pid"]) == (127, agent.pid)

    failed = box.run("handover", "shop", "--", "sh", "-c", "echo No login; exit 3")
    assert "code 3: No login" in failed.stderr and "First comes back" in failed.stderr
    assert diary(box)[2] == ["first", "--resume", diary(box)[0][2]]
    assert messages(box, "first") == [TASK, "Please continue where you left off."]
    assert "exited" not in [each["activity"]["state"] for each in agent.snapshots]

    (box.project / "quinces").touch()
    offer = next(it for it in agent.call("snapshot")["offers"] if it["id"] == "handover")
    line = {offer["text"]["param"]: f"env A=1 {box.folder}/second"}
    after = agent.client.call(offer["method"], **offer["params"], **line)
    [told] = messages(box, "second")
    assert (after["cliType"], told.count(TASK)) == ("second", 1) and "quinces (add)" in told
    assert "From First to Second" in box.out("report")
    assert TASK not in "".join(it.read_text() for it in box.home.glob("agents/*.json"))

    agent.call("restart")
    until(lambda: diary(box)[-1] == ["second", "--resume", diary(box)[4][2]])


def test_a_new_server_finishes_a_handover_and_a_resume_takes_one_back(box):
    agent = at_work(box, mode="unattended", config={"checkpoints": False})
    slow = str(box.folder / "second")
    (box.folder / "wait").touch()
    agent.client.start("agent/handover", agentId=agent.id, command=[slow])
    agent.until(lambda now: now["pid"] != agent.pid)
    kill_with_keeper(agent.client)
    client = box.client()
    [back] = client.call("agent/resume")["agents"]
    until(lambda: len(messages(box, "first")) == 2)
    assert diary(box)[2] == ["first", "--resume", diary(box)[0][2]]

    agent.id = back["agentId"]
    agent = follow(agent, client)
    client.start("agent/handover", agentId=agent.id, command=[slow])
    agent.until_action("handover")
    kill_server(client)
    (box.folder / "wait").unlink()
    follow(agent, box.client()).until(lambda now: now["attention"] == "done")
    assert [each.count(TASK) for each in messages(box, "second")] == [1]
