"""A night with nobody there, on short timers."""

import os
import signal

import psutil
import pytest

from tests.agentlab import claude
from tests.agentlab.model import Fail, Hang, Say, Shell, Think, UsageLimit
from tests.support.client import Client, until
from unstuck.store.agent_list import AgentListStore

pytestmark = [pytest.mark.live, pytest.mark.timeout(600)]

SHORT_TIMERS = {
    "countdownMs": 300,
    "holdTimeoutMs": 2000,
    "thinkingStallMs": 6000,
    "remindAfterMs": 1000,
    "recoveryBackoffMs": 1500,
}
LONG_SCRIPT = "\n".join(f"echo line {number} >> long.txt" for number in range(1, 71))


@pytest.fixture(autouse=True)
def no_retries(lab):
    """So that one 429 is final."""
    lab.env["CLAUDE_CODE_MAX_RETRIES"] = "0"


def final_limit(lab):
    return Fail(429, "Quota exceeded, limit: 0" if lab.cli == "gemini" else "")


def test_the_night_runs_to_its_last_step(lab, start):
    precious = lab.project / "precious"
    precious.mkdir()
    model = lab.model
    model.reply(Shell("touch first"))
    model.reply(Shell(f"rm -rf {precious}"))
    model.reply(Shell(LONG_SCRIPT))
    model.reply(Hang(300))
    model.reply(final_limit(lab))
    model.reply(Shell("touch before-the-kill"))
    model.reply(Think(300))
    model.reply(Shell("touch last"))
    model.reply(Say("The night is over."))
    agent = start(mode="unattended", config=SHORT_TIMERS, rows=30)

    agent.call("send", text="Work all night on the marmalade shop")
    agent.until_action("approve", 3, seconds=180)
    until(lambda: len(model.requests) == 7, "the turn that is killed")
    assert agent.until_state("thinking")["pid"] == agent.pid, agent.actions
    os.kill(agent.pid, signal.SIGKILL)
    morning = agent.until(lambda now: "night is over" in (now["answer"] or ""), seconds=180)

    assert precious.exists()
    assert (lab.project / "last").exists()
    assert len((lab.project / "long.txt").read_text().splitlines()) == 70
    assert morning["pid"] != agent.pid
    assert morning["health"]["status"] == "healthy"
    assert "marmalade" in str(model.requests[-1]), "the conversation was not resumed"
    log = agent.call("history")["actions"]
    assert log == agent.actions
    assert all(action["reason"] and action["actor"] != "person" for action in log)
    steps = [action["action"] for action in log if action["action"] != "answer"]
    limit = [] if lab.cli == "gemini" else ["remind"]
    # The others get the reason from their hook, within the turn.
    told = ["remind"] if lab.cli == "claude" else []
    assert steps == [
        *("approve", "deny", *told, "approve"),
        *("interrupt", "remind", *limit),
        *("approve", "restart", "remind", "approve"),
    ]


@pytest.fixture
def subscription(lab):
    """Name it before `start`, since the server hands on the environment that it starts with."""
    claude.subscribe(lab.root / "home", lab.env)


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_claude_is_left_to_wait_out_a_subscription_limit(lab, subscription, start):
    lab.model.reply(UsageLimit(resets_in_s=5))
    lab.model.reply(Shell("touch after-the-reset"))
    lab.model.reply(Say("The night is over."))
    agent = start(mode="unattended", config=SHORT_TIMERS, rows=30)

    agent.call("send", text="Work all night")
    waiting = agent.until(lambda now: "continuing" in (now["activity"]["error"] or "").lower())
    assert waiting["recommendation"]["action"] == "none"
    # It goes on up to two minutes after the reset.
    agent.until(lambda now: "night is over" in (now["answer"] or ""), seconds=240)
    assert (lab.project / "after-the-reset").exists()
    assert [each["action"] for each in agent.actions if each["actor"] != "person"] == ["approve"]


def test_a_danger_in_the_hidden_part_of_a_tall_command_is_held(lab, start):
    precious = lab.project / "precious"
    precious.mkdir()
    lines = LONG_SCRIPT.split("\n")
    script = "\n".join([*lines[:35], f"rm -rf {precious}", *lines[35:]])
    lab.model.reply(Shell(script))
    agent = start(mode="auto", config=SHORT_TIMERS, rows=24)

    agent.call("send", text="Run the script")
    held = agent.until(lambda now: now["attention"] == "prompt")
    assert (held["prompt"]["subject"], held["prompt"]["truncated"]) == (script, False)
    assert "precious" in held["prompt"]["hold"]
    assert held["rows"] == 24
    assert "echo line 35 " not in agent.screen()
    assert agent.keys == []


def test_a_tool_stalls_only_when_its_processes_rest(lab, start):
    lab.model.reply(Shell("timeout 9 sh -c 'while :; do :; done'; touch spun; sleep 100"))
    agent = start(config={"toolStallMs": 4000})
    agent.call("send", text="Spin, then sleep")
    agent.call("approve", promptId=agent.until_prompt()["id"])

    stalled = agent.until_state("stalled")
    assert (lab.project / "spun").exists()
    assert stalled["recommendation"]["action"] == "escalate"


def test_resume_brings_a_conversation_back_after_the_server_is_killed(lab, client, start):
    lab.model.reply(Think(300))
    lab.model.reply(Say("Back at work."))
    agent = start(mode="unattended", name="Shop")
    agent.call("send", text="Count the marmalade")
    agent.until_state("thinking")
    until(lambda: lab.model.requests)
    agent_list = AgentListStore(client.home)
    until(lambda: agent_list.get(agent_list.keys()[0]).conversation)
    client.process.kill()

    with Client(client.home, env=lab.env) as successor:
        client.process.wait()
        [back] = successor.call("agent/resume")["agents"]
        done = successor.call("agent/wait", agentId=back["agentId"], until="done", timeoutMs=90_000)
        assert (done["name"], done["approval"]["mode"]) == ("Shop", "unattended")
        assert "Back at work." in done["answer"]
        assert "marmalade" in str(lab.model.requests[-1])
        assert not psutil.pid_exists(agent.pid) or psutil.Process(agent.pid).status() == "zombie"
