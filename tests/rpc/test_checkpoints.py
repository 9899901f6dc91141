"""Checkpoints, undo and worktrees through the real server. tests/project has the files' details."""

import fcntl
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.support.client import Client, until
from tests.support.repositories import contents, git, repository, write
from unstuck.errors import Code
from unstuck.process.identity import identity_of, is_running

WORKER = Path(__file__).parents[1] / "support/worker.py"
QUICK = {"hysteresisMs": 50, "countdownMs": 0}


@pytest.fixture
def shop(project):
    return repository(project, {"a.txt": "one\n", "src/b.txt": "two\n"})


def start(client, mode="auto", config=None, **params):
    config = QUICK | (config or {})
    agent = client.spawn(
        sys.executable, WORKER, cliType="claude", mode=mode, config=config, **params
    )
    agent.until(lambda now: now["atInputBox"])
    return agent


def finished(agent, number):
    return agent.until(lambda now: now["changes"] and now["changes"]["turn"] == number)["changes"]


def turn(agent, line, number):
    agent.call("send", text=f"sh {line}")
    return finished(agent, number)


@contextmanager
def slow_checkpoints(home):
    with until(lambda: next(home.glob("checkpoints/*.lock"), None)).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_a_turn_is_saved_before_it_starts_shown_and_undone(client, shop):
    agent = start(client)
    write(shop, {"notes": "written after the agent started\n"})
    before = contents(shop)
    summary = turn(agent, "rm -r src notes", 1)
    assert summary == {
        "task": 1,
        "turn": 1,
        "files": 2,
        "added": 0,
        "removed": 2,
        "undone": False,
        "deleted": 2,
    }
    assert agent.call("diff")["notices"] == []
    plan = agent.call("undo", dryRun=True)
    assert not (shop / "src").exists()
    assert agent.call("undo", planId=plan["planId"])["done"]
    assert contents(shop) == before
    assert agent.until(lambda now: now["changes"]["undone"])
    assert "task 1" in agent.until_action("undo")["reason"]


def test_undo_is_refused_while_it_works_and_works_once_it_is_killed(client, shop):
    agent = start(client)
    agent.call("send", text="start rm a.txt")
    until(lambda: not (shop / "a.txt").exists())
    assert agent.error("undo").code == Code.CONFLICT
    agent.call("kill")
    agent.call("undo")
    assert (shop / "a.txt").exists()


def test_an_agent_at_work_in_a_subfolder_under_another_server_keeps_its_files(client, shop, home):
    agent = start(client)
    turn(agent, "echo first > first.txt", 1)
    with Client(home, cwd=shop / "src") as elsewhere:
        other = start(elsewhere, config={"checkpoints": False}, name="other")
        assert agent.call("undo", dryRun=True)["files"][0]["conflict"] is None
        other.call("send", text="start true")
        other.until_state("thinking")
        assert "may be in use by other" in agent.error("undo").message
        turn(agent, "echo second > second.txt", 2)
        other.call("kill")
    assert "may be the work of other" in agent.error("undo").message
    turn(agent, "echo third > third.txt", 3)
    assert agent.call("undo")["done"]


def test_a_held_call_is_approved_only_after_a_checkpoint(client, shop, home):
    agent = start(client, config={"hold": ["rm .*"]})
    agent.call("send", text="run rm late.txt")
    prompt = agent.until_prompt(phase="held")
    agent.call("diff")
    write(shop, {"late.txt": "made while the call was held"})
    with slow_checkpoints(home):
        approval = client.start("agent/approve", agentId=agent.id, promptId=prompt["id"])
        assert agent.call("snapshot")["approval"]["phase"] == "held"
    client.result(approval)
    finished(agent, 1)
    assert not (shop / "late.txt").exists()
    agent.call("undo", held=True)
    assert (shop / "late.txt").exists()


def test_a_slow_checkpoint_delays_a_message_only_so_long_and_says_it_was_late(client, shop, home):
    agent = start(client)
    with slow_checkpoints(home):
        agent.call("send", text="sh rm a.txt")
        until(lambda: not (shop / "a.txt").exists())
    agent.until(lambda now: "Files changed before" in (now["checkpointNotice"] or ""))
    finished(agent, 1)
    assert "Files changed before" in agent.call("undo", dryRun=True)["notices"][0]


def test_a_turn_that_a_person_types_is_saved(client, shop):
    agent = start(client)
    agent.call("input", data="run rm a.txt\r")
    assert finished(agent, 1)["files"] == 1
    agent.call("undo")
    assert (shop / "a.txt").exists()


@pytest.mark.parametrize(
    ("mode", "setting", "saves"),
    [("manual", None, True), ("unattended", False, False)],
)
def test_a_known_cli_has_them_in_every_mode_unless_the_setting_says_no(
    client, shop, home, mode, setting, saves
):
    agent = start(client, mode, {"checkpoints": setting})
    agent.call("send", text="sh rm a.txt")
    agent.until(lambda now: now["attention"] == "done")
    assert (home / "checkpoints").exists() == saves


def test_a_task_with_no_checkpoint_goes_on_and_then_needs_you(client, shop, home):
    write(home, {"checkpoints": "a file where the folder should be"})
    agent = start(client)
    agent.call("send", text="sh rm a.txt")
    done = agent.until(lambda now: now["attention"] == "stalled")
    assert "could not be made" in done["checkpointNotice"]
    assert "It has no checkpoint" in done["findings"][0]["text"]
    assert not (shop / "a.txt").exists()


def test_damage_stops_the_queue_before_its_next_task_and_an_undo_takes_it_back(client, shop, home):
    agent = start(client)
    agent.call("send", text="start rm -r a.txt src")
    agent.call("send", text="sh touch next", queue=True)
    agent.call("diff")
    with slow_checkpoints(home):
        agent.call("input", data="say done\r")
        agent.until(lambda now: "changes" in (now["queue"]["reason"] or ""))
    stopped = agent.until(lambda now: now["queue"]["stopped"])
    (damage,) = (each for each in stopped["findings"] if each["needsYou"])
    assert damage["text"] == "It deleted 2 of the project's 2 files"
    assert damage["command"] == f"unstuck undo {stopped['name']} --task 1"
    agent.call("undo")
    agent.until(lambda now: not any(each["needsYou"] for each in now["findings"]))
    assert sorted(contents(shop)) == ["a.txt", "src", "src/b.txt"]


def test_an_agent_in_its_home_gets_no_checkpoints_and_is_told(client, shop, home):
    agent = start(client, env={"HOME": str(shop)})
    agent.call("send", text="sh rm a.txt")
    assert "your home" in agent.until(lambda now: now["attention"] == "done")["checkpointNotice"]
    assert "your home" in agent.error("undo").message
    assert not (home / "checkpoints").exists()


def test_after_a_crash_and_a_resume_and_with_no_agent_left(home, shop):
    before = contents(shop)
    with Client(home, cwd=shop) as client:
        agent = start(client, name="night")
        turn(agent, "rm a.txt", 1)
        client.process.kill()
    with Client(home, cwd=shop) as client:
        (resumed,) = client.call("agent/resume", names=["night"])["agents"]
        assert resumed["changes"]["turn"] == 1
        agent = type(agent)(client, resumed)
        assert turn(agent, "rm -rf src .git", 2)["task"] == 2
        agent.call("remove")
    with Client(home) as client:
        assert client.call("agent/diff", name="night", all=True)["fileCount"] == 2
        client.call("agent/undo", name="night", turn=1)
        assert client.error("agent/diff", name="day").code == Code.UNKNOWN_AGENT
    assert contents(shop) == before


def test_a_checkpoint_ends_with_its_server_and_an_undo_finishes(client, shop, home, tmp_path):
    agent = start(client)
    turn(agent, "rm a.txt", 1)
    write(tmp_path, {"bin/git": f"#!/bin/sh\necho $$ > {tmp_path}/pid\nexec sleep 600\n"})
    (tmp_path / "bin/git").chmod(0o755)
    server = psutil.Process(client.process.pid)
    with slow_checkpoints(home):
        earlier = set(server.children())
        client.start("agent/undo", agentId=agent.id)
        until(lambda: set(server.children()) - earlier, "the undo's child")
        other = repository(tmp_path / "other", {"a": "a"})
        start(client, cwd=str(other), env={"PATH": f"{tmp_path}/bin:{os.defpath}"})
        pid = int(until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
        slow = [identity_of(pid), identity_of(psutil.Process(pid).ppid())]
        client.process.kill()
        until(lambda: not any(map(is_running, slow)), "the end of the checkpoint and of its git")
    until((shop / "a.txt").exists, "the undo")


def test_an_earlier_turn_is_not_undone_in_place_of_one_with_no_checkpoint(client, shop):
    agent = start(client)
    turn(agent, "rm a.txt", 1)
    agent.call("configure", config={"checkpoints": False})
    agent.call("send", text="sh rm -r src")
    assert agent.call("wait", until="done")["changes"] is None
    assert "Task 2 has no checkpoint" in agent.error("undo").message


def test_checkpoints_that_begin_or_stop_in_the_middle_of_a_turn(client, shop):
    agent = start(client, config={"checkpoints": False})
    agent.call("send", text="start rm a.txt")
    until(lambda: not (shop / "a.txt").exists())
    agent.call("configure", config={"checkpoints": True})
    assert "in the middle of the turn" in agent.call("diff")["notices"][0]
    agent.call("configure", config={"checkpoints": False})
    write(shop, {"late.txt": "made once they were off\n"})
    agent.call("kill")
    assert finished(agent, 1)["files"] == 1


def test_tasks_are_numbered_on_through_a_resume_without_checkpoints(home, shop):
    with Client(home, cwd=shop) as client:
        agent = start(client, config={"checkpoints": False}, name="night")
        agent.call("send", text="sh true")
        agent.call("wait", turn=1)
        client.process.kill()
    with Client(home, cwd=shop) as client:
        agent = type(agent)(client, client.call("agent/resume")["agents"][0])
        agent.call("send", text="sh true")
        assert [(each["number"], each["task"]) for each in agent.call("turns")["turns"]] == [(2, 2)]


def test_a_task_is_named_in_only_one_way(client, shop):
    agent = start(client)
    for method, other in (("diff", {"turn": 1}), ("diff", {"all": True}), ("undo", {"redo": True})):
        assert agent.error(method, task=1, **other).code == Code.INVALID_PARAMS


def test_a_script_that_shows_no_turn_counts_as_one(client, shop, home):
    agent = client.spawn(
        "sh", "-c", "until [ -e ../go ]; do sleep 0.05; done; rm a.txt", mode="auto"
    )
    until(lambda: list(home.glob("checkpoints/*.json")))
    (shop.parent / "go").touch()
    agent.until_state("exited")
    agent.call("undo")
    assert (shop / "a.txt").exists()


def test_an_agent_in_its_own_worktree(client, shop):
    before = contents(shop)
    first, agent = start(client), start(client, worktree="fix", attach=True)
    root = Path(agent.first["project"]["root"])
    assert (agent.first["project"]["branch"], agent.first["folderNotice"]) == ("fix", None)
    assert "Puppet" in agent.output
    turn(agent, "rm -r src", 1)
    assert contents(shop) == before
    assert "not committed" in agent.call("worktree")["keep"]
    assert first.call("worktree")["path"] is None
    agent.call("undo")
    second = start(client, worktree="fix")
    assert agent.first["name"] in second.first["folderNotice"]
    assert agent.error("remove", removeWorktree=True).code == Code.CONFLICT
    second.until(lambda now: now["folderNotice"] is None)
    second.call("remove", removeWorktree=True)
    assert not root.exists()
    assert git(shop, "branch") == b"* main\n"


def test_a_worktree_that_cannot_be_made_starts_nothing(client):
    error = client.error("agent/spawn", command=["true"], worktree="fix")
    assert (error.code, client.call("agent/list")["agents"]) == (Code.COULD_NOT_START, [])
