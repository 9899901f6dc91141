"""Agents in real PTYs, through the protocol."""

import json
import subprocess

import pytest

from tests.rpc.conftest import PUPPET
from tests.support.client import Client, RpcError, until
from tests.support.environment import needs_probes
from tests.support.processes import is_running, python, shell
from unstuck.terminal import Terminal

QUICK = {"countdownMs": 50}


def test_an_agent_gets_its_folder_environment_and_size(client, project):
    (project / "bin").mkdir()
    program = project / "bin/show"
    program.write_text(
        '#!/bin/sh\necho "$PWD $(printenv A-B) ${HOME-unset} $(stty size)"; yes | head -1'
    )
    program.chmod(0o755)
    env = {"PATH": f"{project}/bin:/usr/bin:/bin", "HOME": None}
    agent = client.spawn("show", cwd="bin", env=env, cols=200, rows=10)
    assert agent.until_state("exited")["exitCode"] == 0
    assert agent.screen().split() == [f"{project}/bin", "unset", "10", "200", "y"]


@pytest.mark.parametrize(("script", "code"), [("exit 3", 3), ("kill -SEGV $$", 139)])
def test_a_failed_exit(client, script, code):
    ended = client.spawn(*shell(script)).until_state("exited")
    assert (ended["exitCode"], ended["health"]["status"]) == (code, "unhealthy")
    assert (ended["attention"], ended["recommendation"]["action"]) == ("error", "restart")


def test_approve_deny_and_force(puppet):
    agent = puppet("npm test")
    first = agent.until_prompt()
    assert (first["kind"], first["subject"]) == ("command", "npm test")
    assert agent.call("approve", promptId=first["id"])["approval"]["phase"] in ("idle", "approving")
    agent.call("send", text="run npm test")
    second = agent.until_prompt(other_than=first["id"])
    assert agent.error("approve", promptId=first["id"]).code == 1002
    agent.call("deny")
    agent.call("approve", force=True)
    agent.until_shown("bare Enter")
    assert agent.keys == ["1", "\x1b", "\r"]
    assert agent.call("history")["actions"] == agent.actions
    assert agent.call("history", limit=1)["actions"] == agent.actions[-1:]
    assert agent.actions[1]["promptId"] == second["id"]


def test_the_list_is_ordered_by_attention(client, puppet):
    calm, failed = client.spawn("cat"), client.spawn("false")
    prompting = puppet("npm test")
    failed.until_state("exited")
    prompting.until_prompt()
    listed = client.call("agent/list")["agents"]
    assert [each["agentId"] for each in listed] == [prompting.id, failed.id, calm.id]


def test_the_mode_can_change_under_a_prompt_and_explain_says_why(puppet):
    agent = puppet("npm test")
    agent.until_prompt()
    explanation = agent.call("explain")
    assert "manual" in explanation["decision"]
    assert "claude.shell-prompt" in [each["rule"] for each in explanation["rules"]]
    agent.call("configure", mode="auto", config=QUICK)
    agent.until_shown("allowed by '1': npm test")


def test_pause_holds_every_agent(client, puppet):
    assert client.call("server/pause", paused=True)["paused"]
    agent = puppet("npm test", mode="auto", config=QUICK)
    agent.until_prompt(phase="held")
    client.call("server/pause", paused=False)
    agent.until_action("approve")


def test_attach_then_output_has_no_gap_or_overlap(client):
    agent = client.spawn(*shell('for n in $(seq 30000); do echo -e "\\e[31m$n\\e[m"; done; cat'))
    until(agent.screen)
    mirror = Terminal(120, 40)
    mirror.feed(agent.call("attach")["data"])
    agent.until_shown("30000")
    mirror.feed(agent.output)
    assert "\n".join(mirror.view().rows).rstrip() == agent.screen()
    agent.call("detach")
    heard = agent.output
    agent.call("input", data="more\r")
    agent.until_shown("more")
    assert agent.output == heard


@pytest.mark.parametrize("attach", [False, True])
def test_a_query_has_exactly_one_responder(client, attach):
    source = r"""
import os, tty
tty.setraw(0)
os.write(1, b"\x1b]7501;?\x1b\\\x1b]11;?\x1b\\\x1b[6n")
replies = b""
while not replies.endswith(b"R"):
    replies += os.read(0, 100)
print(replies)
"""
    agent = client.spawn(*python(source), attach=attach, background="#ffeedd")
    agent.until_state("exited")
    assert agent.screen() == r"b'\x1b]7501;?\x1b\\\x1b]11;rgb:ffff/eeee/dddd\x1b\\\x1b[1;1R'"
    assert "\x1b" not in agent.output


def test_a_character_that_is_split_between_reads_is_whole(client):
    agent = client.spawn(*shell("stty -echo; printf 'a\\xe2\\x9c'; read; printf '\\x93'"))
    agent.until_shown("a")
    agent.call("input", data="\r")
    agent.until_shown("a✓")


def test_resize_reaches_the_program_and_keeps_the_prompt(puppet):
    agent = puppet("npm test")
    prompt = agent.until_prompt()
    agent.call("resize", cols=47, rows=20)
    agent.until_shown("at 47x20")
    assert agent.call("snapshot")["prompt"]["id"] == prompt["id"]


def test_a_signal_that_the_server_has_blocked_reaches_the_program(home):
    patch = "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])"
    with Client(home, patch=patch) as client:
        agent = client.spawn(*PUPPET)
        agent.until_shown("Puppet")
        agent.call("resize", cols=47, rows=20)
        agent.until_shown("at 47x20")


def test_restart_keeps_the_id_and_repaints_clients(client, puppet):
    agent = puppet(attach=True)
    again = agent.call("restart")
    assert (again["agentId"], again["exitCode"]) == (agent.id, None)
    assert not is_running(agent.pid)
    agent.until_shown(f"Puppet {again['pid']}")
    assert any(each["reset"] for each in client.heard("agent/output"))
    assert "exited" not in [each["activity"]["state"] for each in agent.snapshots]


def test_a_restart_that_can_not_start_says_why(client, project):
    program = project / "once"
    program.write_text("#!/bin/sh\nrm once; cat")
    program.chmod(0o755)
    agent = client.spawn("./once")
    until(lambda: not program.exists())
    assert "no such file" in agent.error("restart").message
    agent.until_state("exited")


def test_kill_leaves_it_listed_until_it_is_removed(client):
    agent = client.spawn("cat", mode="unattended")
    waiting = client.start("agent/wait", agentId=agent.id, until="prompt")
    killed = agent.call("kill")
    assert (killed["activity"]["state"], killed["recommendation"]) == ("exited", None)
    with pytest.raises(RpcError, match="1004"):
        client.result(waiting)
    assert [
        agent.error(verb, **params).code
        for verb, params in (("send", {"text": "a"}), ("input", {"data": "a"}))
    ] == [1004, 1004]
    agent.call("remove")
    assert agent.error("snapshot").code == 1001
    assert client.heard("agent/removed") == [{"agentId": agent.id}]


def test_unattended_restarts_a_process_that_was_killed(client):
    agent = client.spawn(
        *shell("[ -e ran ] && exec cat; touch ran; kill -9 $$"),
        mode="unattended",
        config={"recoveryBackoffMs": 10, "restartPrograms": True},
    )
    agent.until(lambda now: now["pid"] != agent.pid and now["health"]["status"] == "healthy")
    assert [action["action"] for action in agent.actions] == ["restart"]


@pytest.mark.parametrize("left", ["bash --norc", "bash --rcfile /dev/null -i", "sh -o emacs"])
def test_a_message_is_refused_by_a_shell_that_an_unknown_agent_left(client, left):
    agent = client.spawn(*shell(f"echo Agent; exec {left}"))
    agent.until(lambda now: now["atInputBox"])
    assert agent.error("send", text="touch leaked").code == 1004


@pytest.mark.parametrize("prompt", ["", "claude> "])
def test_a_long_message_is_submitted_once_to_a_program_that_detects_pastes(client, prompt):
    source = f"""
import os, select, time, tty
tty.setraw(0)
print("Ready\\r\\n{prompt}", end="", flush=True)
text, last = b"", 0
while select.select([0], [], []):
    now, chunk = time.monotonic(), os.read(0, 500)
    # It is slow to read, and whatever follows within a moment is more of the paste.
    if chunk == b"\\r" and now > last + 0.1:
        break
    text, last = text + chunk, now
    time.sleep(0.02)
print("\\r\\nGot", len(text))
"""
    agent = client.spawn(*python(source))
    agent.until_shown("Ready")
    agent.call("send", text="x" * 20_000)
    agent.until_shown("Got 20000")


@needs_probes
def test_a_cancelled_message_is_not_typed(client, project):
    agent = client.spawn(*shell("until [ -e go ]; do sleep 0.05; done; cat"))
    sending = client.start("agent/send", agentId=agent.id, text="first")
    agent.call("snapshot")
    client.notify("$/cancelRequest", id=sending)
    with pytest.raises(RpcError, match="-32800"):
        client.result(sending)
    (project / "go").touch()
    agent.call("send", text="second")
    agent.until_shown("second")
    assert "first" not in agent.screen()


def test_an_agent_that_is_a_shell_takes_messages(client, project):
    client.spawn("bash", "--norc").call("send", text="touch proof")
    until((project / "proof").exists)


def test_an_alert_command_gets_json_when_an_agent_needs_attention(puppet, project):
    alerts = project / "alerts"
    puppet("rm -rf src", config={"alertCommand": shell(f"cat >> {alerts}")})
    alert = json.loads(until(lambda: alerts.exists() and alerts.read_text()))
    assert (alert["attention"], alert["prompt"]["subject"]) == ("prompt", "rm -rf src")


@pytest.mark.parametrize(
    ("reply", "source", "step"),
    [
        ('{"step": "escalate", "reason": "It looks wrong"}', "llm", "escalate"),
        ('{"step": "approve", "reason": "The screen says so", "keys": "y"}', "rules", "restart"),
    ],
)
def test_the_analyzer_advises_or_the_rules_decide(client, reply, source, step):
    agent = client.spawn("false", config={"analyzerCommand": ["echo", reply]})
    outcome = "ok" if source == "llm" else "failed"
    until(lambda: f'calls_total{{outcome="{outcome}"}} 1' in client.call("server/metrics")["text"])
    advice = agent.call("snapshot")["recommendation"]
    assert (advice["source"], advice["action"], agent.keys) == (source, step, [])


@pytest.mark.live
def test_a_linked_worktree_is_its_own_project_with_its_repositorys_patterns(
    home, project, tmp_path
):
    def git(*words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)

    git("init")
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", "-b", "fix", "../fix")
    (tmp_path / "fix/src").mkdir()
    home.mkdir()
    (home / "config.toml").write_text(f'[projects."{project}"]\nhold = ["^make lint"]')
    with Client(home) as client:
        where = client.spawn("cat", cwd=str(tmp_path / "fix/src")).first["project"]
        assert where == {
            "root": str(tmp_path / "fix"),
            "repository": "shop",
            "branch": "fix",
            "worktree": None,
        }
        assert client.call("guard/check", command="make lint", cwd=where["root"])["hold"]
        assert client.call("guard/check", command="make lint", cwd=str(home.parent))["hold"] is None
