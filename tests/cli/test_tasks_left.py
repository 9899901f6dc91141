"""No queued task goes before a person has been shown its text."""

import pytest

from tests.cli.sandbox import Sandbox
from tests.support.client import Client, until
from tests.support.servers import stored_text
from unstuck.errors import Code
from unstuck.process.identity import identity_of, is_running

SECRET_TASK = "Log in with password=made-up-9"
UNTIL_ENTER = ("sh", "-c", "read line")


def with_tasks(client, *tasks, command=("cat",), **params):
    """A plain program has no input box, so its tasks wait."""
    agent = client.spawn(*command, name="shop", **params)
    for task in tasks:
        agent.call("send", text=task, queue=True)
    return agent


def test_removal_is_refused_with_the_text_until_it_is_asked_for(sandbox, observer):
    agent = with_tasks(observer, "Update the changelog")
    refusal = agent.error("remove")
    assert refusal.code == Code.TASKS_QUEUED and "Update the changelog" in refusal.message
    assert agent.call("snapshot")["exitCode"] is None

    done = sandbox.run("kill", "shop", "--remove")
    assert done.returncode == 1 and "Update the changelog" in done.stderr
    window = sandbox.window("kill", "shop", "--remove")
    window.until_shown("Drop these tasks? [y/N]")
    window.type("n\r")
    assert window.exit_code() == 1
    assert agent.call("snapshot")["queue"]["length"] == 1

    assert sandbox.run("kill", "shop", "--remove", "--discard-tasks").returncode == 0
    assert observer.call("agent/list")["agents"] == []
    assert not list(sandbox.home.glob("agents/*.json"))


@pytest.mark.parametrize("ending", ["exit", "kill", "close"])
def test_the_tasks_of_an_agent_that_has_ended_outlast_its_server(own_sandbox, ending):
    box = own_sandbox
    with Client(box.home, env=box.env, cwd=box.project, forks=True) as client:
        agent = with_tasks(client, "Update the changelog", command=UNTIL_ENTER)
        if ending == "exit":
            agent.call("input", data="\r")
            agent.until_state("exited")
        elif ending == "kill":
            agent.call("kill")
    assert "Queued as 1: Update the changelog" in box.out("report")
    with Client(box.home, env=box.env, cwd=box.project, forks=True) as client:
        refusal = client.error("agent/resume", forget=True)
        assert refusal.code == Code.TASKS_QUEUED and "Update the changelog" in refusal.message
        if ending == "exit":
            assert "may repeat work" in client.call("agent/resume")["failures"][0]
        (back,) = client.call("agent/resume", names=["shop"])["agents"]
        assert (back["queue"]["next"], back["queue"]["stopped"]) == ("Update the changelog", True)
        client.call("agent/kill", agentId=back["agentId"])
        client.call("agent/queue", agentId=back["agentId"], clear=True)
        assert not list(box.home.glob("agents/*.json"))


def test_a_task_that_is_not_stored_is_told_of_when_it_is_queued_and_at_a_stop(own_sandbox):
    box = own_sandbox
    client = box.client()
    agent = with_tasks(client)
    assert "not stored" in box.out("send", "shop", "--queue", SECRET_TASK)
    assert "not stored" not in box.out("send", "shop", "--queue", "Fix the bug where token=null")
    assert SECRET_TASK in client.error("server/stop").message
    agent.call("kill")

    done = box.run("stop", "--yes")
    assert (done.returncode, SECRET_TASK in done.stderr) == (0, True)
    assert "made-up-9" not in stored_text(box.home)
    assert 'task 1 "Log in with password=[masked]"' in box.run("resume").stderr
    assert box.out("queue", "shop").startswith("  2  Fix the bug where token=null\n")


def test_an_idle_server_stays_only_for_a_task_that_is_not_stored(tmp_path):
    def left_alone(box, task, idle_ms):
        box.configure(f"serverIdleMs = {idle_ms}\n")
        with box.cleanup_scope():
            client = box.client()
            with_tasks(client, task).call("kill")
            return identity_of(client.call("server/info")["pid"])

    with Sandbox(tmp_path, home="a") as staying, Sandbox(tmp_path, home="b") as leaving:
        left_alone(staying, SECRET_TASK, 500)
        server = left_alone(leaving, "Update the changelog", 1000)
        until(lambda: not is_running(server))
        assert SECRET_TASK in staying.out("queue", "shop")
        assert "Update the changelog" in leaving.out("report")


def test_without_store_messages_no_words_of_a_person_reach_the_disk(own_sandbox):
    box = own_sandbox
    (box.project / "claude").write_text("#!/bin/sh\nexec cat\n")
    (box.project / "claude").chmod(0o755)
    client = box.client()
    agent = with_tasks(client, "Pick the quince", command=("./claude", "Plant a quince"))
    assert "quince" in stored_text(box.home)
    now = agent.call("configure", config={"storeMessages": False})
    assert now["queue"]["unstored"] == [1]
    asker = client.spawn(
        "sh", "-c", "printf 'What is the fruit? '; read x", config={"storeMessages": False}
    )
    asker.until_prompt()
    asker.call("answer", text="quince")
    assert box.json("log")["actions"][0]["keys"] == "[masked]\r"
    assert "quince" not in stored_text(box.home)
    assert "Pick the quince" in client.error("server/stop").message
