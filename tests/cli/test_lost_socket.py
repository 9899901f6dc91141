"""The shared server stays reachable, or holds prompts, when its socket file is lost."""

import os
import shutil
import signal

import pytest

from tests.cli.scenes import dialog
from tests.support.client import until
from tests.support.processes import is_running
from tests.support.servers import delete_folder, follow, kill, suspended


@pytest.fixture
def client(own_sandbox):
    # A checkpoint would write into the state folder while a test deletes it.
    own_sandbox.configure("checkpoints = false\n")
    client = own_sandbox.client()
    client.pid = client.call("server/info")["pid"]
    yield client
    # `unstuck stop` may not reach it.
    if is_running(client.pid):
        os.kill(client.pid, signal.SIGTERM)


def test_pause_and_stop_reach_it_at_once_after_its_socket_is_deleted(own_sandbox, client):
    agent = client.spawn("cat", mode="auto")
    delete_folder(own_sandbox.home, client.pid)
    until((own_sandbox.home / "run/server.sock").exists, "a new socket")
    # From here the commands must do the waiting.
    delete_folder(own_sandbox.home / "run", client.pid)
    assert own_sandbox.json("pause")["pid"] == client.pid
    (own_sandbox.home / "run/server.sock").unlink()
    assert own_sandbox.json("stop") == {"stopped": True}
    assert not is_running(agent.pid)


def test_it_pauses_while_it_can_have_no_socket(own_sandbox, client):
    agent = client.spawn("cat", mode="auto")
    with suspended(client.pid):
        shutil.rmtree(own_sandbox.home / "run")
        (own_sandbox.home / "run").touch()
    agent.until(lambda now: now["approval"]["paused"], "the pause")
    assert "no client can reach this server" in (own_sandbox.home / "server.log").read_text()
    (own_sandbox.home / "run").unlink()
    assert own_sandbox.json("pause", "--off")["pid"] == client.pid


def test_it_pauses_and_leaves_the_socket_to_a_server_that_took_it(own_sandbox, client):
    agent = client.spawn("cat", mode="auto")
    with suspended(client.pid):
        shutil.rmtree(own_sandbox.home)
        second = own_sandbox.client().call("server/info")["pid"]
    agent.until(lambda now: now["approval"]["paused"], "the pause")
    assert own_sandbox.json("pause")["pid"] == second
    os.kill(second, signal.SIGTERM)
    until(lambda: not is_running(second), "the second server's end")
    until(lambda: own_sandbox.json("ls")["agents"], "the first server's return")


def test_a_server_that_is_killed_without_its_folder_is_replaced(own_sandbox, client):
    agent = client.spawn("cat")
    os.kill(client.pid, signal.SIGSTOP)
    shutil.rmtree(own_sandbox.home)
    kill(client.pid)
    until((own_sandbox.home / "run/server.sock").exists, "a new socket")
    after = follow(agent, own_sandbox.client()).first
    assert (after["pid"], after["approval"]["paused"]) == (agent.pid, False)
    assert own_sandbox.json("reload")["reloaded"]


def test_the_successor_of_a_displaced_server_types_nothing_and_stop_ends_it(
    own_sandbox, client, puppet
):
    front = puppet()
    agent = front.spawn(client, mode="auto", config={"countdownMs": 0})
    os.kill(client.pid, signal.SIGSTOP)
    shutil.rmtree(own_sandbox.home)
    second = own_sandbox.client().spawn("cat")
    front.show(dialog("npm test"))
    kill(client.pid)
    log = own_sandbox.home / "server.log"
    until(lambda: "belongs to another server" in log.read_text(), "the pause")
    own_sandbox.out("stop")
    assert not is_running(agent.pid) and not is_running(second.pid)
    assert front.keys == b""


def test_resume_right_after_stop_finds_the_agents_though_a_client_does_not_read(
    own_sandbox, client
):
    agent = client.spawn("cat", name="worker", cols=1000, rows=1000)
    agent.call("input", data=("x" * 999 + "\r") * 100)
    until(lambda: agent.screen().count("x") > 100_000, "a full screen")
    client.reading.clear()
    for _ in range(20):
        client.start("agent/snapshot", agentId=agent.id, screen=True)
    own_sandbox.out("stop")
    assert own_sandbox.out("resume").startswith("worker: resumed")
