"""Neither a restart nor `agent/resume` gives a task twice."""

import os
import signal
from pathlib import Path

import pytest

from tests.rpc.conftest import PUPPET
from tests.support.client import Client, until

HASTY = {"mode": "unattended", "config": {"recoveryBackoffMs": 10, "checkpoints": False}}


@pytest.fixture
def starts(project):
    """Puts a stand-in at ./claude, and gives the arguments of each of its starts."""
    log = project / "starts"
    log.touch()
    script = f"""#!/bin/sh
        echo "$*" >> starts
        case "$*" in *-p\\ task*) exit 1;; esac
        exec {" ".join(PUPPET)}"""
    (project / "claude").write_text(script)
    (project / "claude").chmod(0o755)
    return lambda: log.read_text().splitlines()


def crash(client):
    client.process.kill()
    client.process.wait()


@pytest.mark.parametrize(
    "command", [("nice", "-n", "5", "./claude", "task"), ("sh", "-c", "./claude 'the task'")]
)
def test_a_restart_behind_a_launcher_leaves_out_the_task(client, starts, command):
    agent = client.spawn(*command)
    agent.until(lambda now: now["atInputBox"])
    agent.call("send", text="think")
    agent.until_state("thinking")
    assert not agent.call("restart")["restartRepeats"]
    until(lambda: len(starts()) == 2)
    assert ["task" in each for each in starts()] == [True, False]


def test_a_command_that_may_repeat_work_is_restarted_only_by_a_person(client, starts):
    agent = client.spawn("./claude", "-p", "task", **HASTY)
    assert "may repeat work" in agent.until_action("escalate")["reason"]
    assert [each.partition("hooks.json ")[2] for each in starts()] == ["-p task"]
    assert agent.call("snapshot")["restartRepeats"]
    agent.call("restart")
    until(lambda: len(starts()) == 2)


def test_a_wrapper_that_holds_the_task_is_restarted_only_by_a_person(client):
    source = (
        "from puppet import Puppet; import time\n"
        "puppet = Puppet(); puppet.obey('think', ''); puppet.draw(); time.sleep(600)"
    )
    env = {"PYTHONPATH": str(Path(PUPPET[1]).parent)}
    agent = client.spawn(PUPPET[0], "-c", source, cliType="claude", env=env, **HASTY)
    agent.until_state("thinking")
    os.kill(agent.pid, signal.SIGKILL)
    assert "may repeat work" in agent.until_action("escalate")["reason"]
    assert [action["action"] for action in agent.actions] == ["escalate"]


@pytest.mark.parametrize("command", [("./claude", "-p", "task"), ("true",), ("false",)])
def test_resume_leaves_out_a_one_shot_command_that_had_ended(home, client, starts, command):
    client.spawn(*command).until_state("exited")
    client.call("agent/list")
    crash(client)
    with Client(home) as second:
        resumed = second.call("agent/resume")
    assert (resumed["agents"], resumed["failures"]) == ([], [])


def test_resume_runs_a_command_that_may_repeat_work_only_by_name(home, client, starts):
    client.spawn("sh", "-c", "touch work && ./claude task", name="Shop").until_shown("Puppet")
    crash(client)
    with Client(home) as second:
        resumed = second.call("agent/resume")
        assert (resumed["agents"], len(starts())) == ([], 1)
        assert "may repeat work. `unstuck resume Shop`" in resumed["failures"][0]
        assert len(second.call("agent/resume", names=["Shop"])["agents"]) == 1


@pytest.mark.parametrize(
    ("now", "warnings"),
    [
        ({"SHOP_KEY": "hunter2", "STAGE": "test", "TMUX_PANE": "%2", "NEW": "1"}, []),
        ({"STAGE": "live"}, ["(missing: SHOP_KEY; changed: STAGE)"]),
    ],
)
def test_resume_says_what_an_environment_lacks(home, now, warnings):
    then = {"SHOP_KEY": "hunter2", "STAGE": "test", "TMUX_PANE": "%1"}
    with Client(home, env=os.environ | then, forks=True) as first:
        first.spawn("cat")
        crash(first)
    assert "hunter2" not in next(home.glob("agents/*.json")).read_text()
    with Client(home, env=os.environ | now, forks=True) as second:
        resumed = second.call("agent/resume")
    assert len(resumed["agents"]) == 1
    assert resumed["warnings"] == [f"cat: its environment is not as it was {w}" for w in warnings]
