"""A person's last choices for an agent survive its exit, a stop, a crash and a full disk."""

import json
import os
import resource
import signal

import psutil
import pytest

from tests.support.client import until
from tests.support.processes import is_running, shell
from tests.support.servers import kill_with_keeper
from unstuck.store.secrets import masked_command

STUBBORN = shell("trap 'touch asked' HUP TERM; echo ready; while :; do sleep 0.1; done")


def set_disk_full(client, full):
    most = 10 if full else resource.RLIM_INFINITY
    server = psutil.Process(client.call("server/info")["pid"])
    server.rlimit(resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))


def stored(sandbox):
    return [json.loads(path.read_text()) for path in sandbox.home.glob("agents/*.json")]


def resumed_controls(sandbox):
    [agent] = sandbox.json("resume")["agents"]
    return agent["approval"]["mode"], agent["approval"]["paused"]


def test_an_exited_agents_mode_and_pause_are_kept(own_sandbox):
    agent = own_sandbox.client().spawn("cat", mode="unattended", config={"maxRestarts": 0})
    os.kill(agent.pid, signal.SIGKILL)
    agent.until_state("exited")
    own_sandbox.out("mode", "cat", "manual")
    own_sandbox.out("pause")
    own_sandbox.out("stop")
    assert resumed_controls(own_sandbox) == ("manual", True)


def test_an_agent_that_has_been_in_auto_stays_guarded_through_resumes(own_sandbox):
    client = own_sandbox.client()
    client.spawn("cat", name="once", mode="auto").call("configure", mode="manual")
    client.spawn("cat", name="never")
    for _ in range(2):
        own_sandbox.out("stop")
        own_sandbox.out("resume", "once", "never")
        guarded = {each["name"]: each["wasAutomatic"] for each in stored(own_sandbox)}
        assert guarded == {"once": True, "never": False}


def test_a_change_is_stored_once_the_disk_has_room_again(own_sandbox):
    client = own_sandbox.client()
    agent = client.spawn("cat", mode="unattended")
    set_disk_full(client, True)
    agent.call("configure", mode="auto")
    set_disk_full(client, False)
    until(lambda: stored(own_sandbox)[0]["mode"] == "auto", "the record", seconds=20)
    kill_with_keeper(client)
    assert resumed_controls(own_sandbox) == ("auto", False)


def test_after_a_change_that_was_never_stored_an_agent_comes_back_held(own_sandbox):
    client = own_sandbox.client()
    client.spawn("cat", mode="unattended")
    set_disk_full(client, True)
    own_sandbox.out("pause")
    own_sandbox.out("stop")
    assert resumed_controls(own_sandbox) == ("manual", True)


def test_resume_on_a_full_disk_says_so_and_keeps_the_agent(own_sandbox):
    own_sandbox.client().spawn("cat", name="worker", mode="auto")
    own_sandbox.out("stop")
    client = own_sandbox.client()
    set_disk_full(client, True)
    done = own_sandbox.run("resume")
    assert (done.returncode, done.stdout) == (1, "")
    assert "worker: " in done.stderr
    set_disk_full(client, False)
    assert resumed_controls(own_sandbox) == ("auto", False)
    assert len(stored(own_sandbox)) == 1


def test_an_agent_that_is_killed_just_before_a_crash_stays_away(own_sandbox):
    client = own_sandbox.client()
    agent = client.spawn(*STUBBORN)
    agent.until_shown("ready")
    client.start("agent/kill", agentId=agent.id)
    until((own_sandbox.project / "asked").exists)
    kill_with_keeper(client)
    if is_running(agent.pid):
        os.kill(agent.pid, signal.SIGKILL)
    assert own_sandbox.out("resume") == "Nothing to resume.\n"


def test_a_restart_during_a_removal_is_refused(own_sandbox):
    client, second = own_sandbox.client(), own_sandbox.client()
    agent = client.spawn(*STUBBORN)
    agent.until_shown("ready")
    keeper = psutil.Process(second.call("server/info")["keeperPid"])
    others = [each for each in keeper.children() if each.pid != agent.pid]
    removal = client.start("agent/remove", agentId=agent.id)
    until((own_sandbox.project / "asked").exists)
    assert "being removed" in second.error("agent/restart", agentId=agent.id).message
    client.result(removal)
    assert (keeper.children(), stored(own_sandbox)) == (others, [])


def test_a_restart_during_a_kill_follows_it(own_sandbox):
    client = own_sandbox.client()
    agent = client.spawn(*STUBBORN)
    agent.until_shown("ready")
    killing = client.start("agent/kill", agentId=agent.id)
    until((own_sandbox.project / "asked").exists)
    pid = agent.call("restart")["pid"]
    client.result(killing)
    assert is_running(pid)
    assert not is_running(agent.pid)
    assert len(stored(own_sandbox)) == 1


def test_no_secret_is_stored_and_resume_says_what_that_costs(own_sandbox):
    url = "postgres://ada:hunter2@db/shop"
    env = {"DATABASE_URL": url, "GH_PAT": "hunter2", "SHOP_PATH": "/srv/shop"}
    config = {"analyzerUrl": "http://ada:hunter2@localhost:1/v1", "countdownMs": 5}
    asks = shell('read -p "Connect to $DATABASE_URL? [y/N] "')
    client = own_sandbox.client()
    client.spawn(*asks, "--password", "hunter2", name="db", env=env, config=config).until_prompt()
    own_sandbox.out("stop")
    [record] = stored(own_sandbox)
    assert (record["env"], record["config"]) == ({"SHOP_PATH": "/srv/shop"}, {"countdownMs": 5})
    timeline = (own_sandbox.home / "timeline.jsonl").read_text()
    assert "ada:[masked]@db" in timeline
    assert "hunter2" not in json.dumps(record) + timeline
    assert "db: Its command held a secret, which was not stored" in own_sandbox.run("resume").stderr
    assert stored(own_sandbox) == [record]


def test_resume_names_a_setting_that_held_a_secret(own_sandbox):
    config = {"alertCommand": ["true", "--token", "hunter2"]}
    own_sandbox.client().spawn("cat", config=config)
    own_sandbox.out("stop")
    assert "hunter2" not in json.dumps(stored(own_sandbox))
    done = own_sandbox.run("resume", "cat")
    assert done.returncode == 0
    assert "cat: its alertCommand held a secret, and was not stored" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "aider --api-key hunter2",
        "aider --openai-api-key=hunter2",
        "env GH_PAT=hunter2 claude",
        "env GH_TOKEN=hunter2 claude",
        "psql postgres://ada:hunter2@db/shop",
        "mysql -u ada -phunter2",
        "curl -u ada:hunter2 localhost",
    ],
)
def test_a_secret_argument_is_masked(command):
    masked = masked_command(command.split())
    assert "hunter2" not in " ".join(masked)
    assert len(masked) == len(command.split())


@pytest.mark.parametrize(
    "command",
    [
        "claude --session-id 0b1f8c1e-5f0a-4c57-9d0e-3f6a2b7c8d9e --model opus",
        'codex -c model_providers.own.env_key="OWN_API_KEY"',
        "tool --ssh-key ~/.ssh/id_ed25519 --token $TOKEN",
        "env PATH=/usr/bin:/bin claude --add-dir /tmp/aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE",
    ],
)
def test_other_arguments_are_stored_as_they_are(command):
    assert list(masked_command(command.split())) == command.split()


@pytest.mark.parametrize(
    "command",
    ["env HTTPS_PROXY=u:hunter2@proxy:80 a", "env GITHUBPAT=hunter2 a", "redis-cli -a hunter2"],
)
def test_a_secret_is_masked_as_a_word_and_in_a_script(command):
    assert "hunter2" not in str([masked_command(command.split()), masked_command(shell(command))])


@pytest.mark.parametrize(
    "command", ["deno run npm:pkg@next", "docker run node:22@sha256:ab", "env COMPAT=1 PATH=bin a"]
)
def test_what_only_looks_like_a_secret_is_kept(command):
    assert masked_command(command.split()) == tuple(command.split())


@pytest.mark.parametrize(("verb", "name"), [("log", "audit.jsonl"), ("report", "timeline.jsonl")])
def test_a_record_that_can_not_be_read_is_named(own_sandbox, verb, name):
    own_sandbox.home.mkdir(exist_ok=True)
    os.mkfifo(own_sandbox.home / name)
    result = own_sandbox.run(verb)
    assert result.returncode
    assert f"{name}: is not a regular file" in result.stderr
