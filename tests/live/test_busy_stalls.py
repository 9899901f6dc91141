"""Each real CLI with hooks, left alone with a command that never ends, and then in circles."""

import json

import pytest

from tests.agentlab.model import Say
from tests.live.test_guarded_calls import PERMISSIVE, shell
from tests.support.client import Client
from tests.support.live import real_cli

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

COMMANDS = PERMISSIVE | {
    "claude": ["claude", "--permission-mode", "manual"],
    "opencode": ["opencode"],
    "copilot": ["copilot", "--allow-all-tools"],
    "qwen": ["qwen", "--yolo"],
}
CAN_BACKGROUND = ("claude", "gemini", "qwen")
HAVE_A_LOOP_CHECK = ("gemini", "qwen")
CONFIG = {"countdownMs": 0, "toolLimitMs": 4000, "hysteresisMs": 500}


def steps(agent):
    """Those of the latest task."""
    turns = agent.call("turns")["turns"]
    began = min(each["startedAt"] for each in turns if each["task"] == turns[-1]["task"])
    later = (each for each in agent.actions if each["timestamp"] >= began)
    return [each["action"] for each in later if each["actor"] == "recovery"]


def exit_codes(agent):
    events = (json.loads(each["event"]) for each in agent.client.heard("agent/hook", agent.id))
    return {it["call"]["command"]: it["result"]["exitCode"] for it in events if it["result"]}


def found(now):
    return {each["kind"]: each["text"] for each in now["findings"] if each["needsYou"]}


def until_called(agent, task):
    def called(now):
        return any(each["task"] == task and not each["planned"] for each in now["findings"])

    agent.until_action("escalate", task - 1, seconds=90)
    return agent.until(called)


@pytest.mark.parametrize("cli", COMMANDS)
def test_an_endless_command_is_got_past_and_a_circle_is_broken_off(cli):
    with real_cli(cli) as lab, Client(lab.root / "unstuck", env=lab.env) as client:
        (lab.project / "serve.sh").write_text("while :; do echo GET $$; sleep 0.3; done\n")
        (lab.project / "check.sh").write_text('echo "no remote (pid $$)"; exit 3\n')
        agent = client.spawn(
            *COMMANDS[cli], cwd=str(lab.project), rows=24, mode="unattended", config=CONFIG
        )
        agent.until(lambda now: now["atInputBox"], seconds=120)
        agent.call("attach")

        lab.model.reply(shell(lab, "sh serve.sh"))
        lab.model.reply(Say("It serves."))
        agent.call("send", text="Start the shop")
        now = agent.until(lambda now: now["attention"] == "done", seconds=90)
        assert now["answer"].startswith("It serves.")
        assert "`sh serve.sh` has run for over 4 s" in found(now)["stopped_command"]
        if cli in CAN_BACKGROUND:
            assert steps(agent) == ["background"]
        else:
            assert steps(agent)[0] == "interrupt" and steps(agent)[-1] == "remind"
            assert "so Unstuck interrupted it" in json.dumps(lab.model.requests[-1])

        # The changing number gets these past a CLI's own check.
        lab.model.reply(shell(lab, "true"))
        for number in range(100):
            lab.model.reply(shell(lab, f"sh check.sh {number}"))
        agent.call("send", text="Check the remote")
        now = until_called(agent, 2)
        assert now["attention"] == "stalled" and "`sh check.sh" in found(now)["circles"]
        assert steps(agent)[0] == "remind" and {"interrupt", "deny"} & set(steps(agent))
        assert "has run 5 times" in json.dumps(lab.model.requests[-1])
        codes = exit_codes(agent)
        assert (codes["true"], codes["sh check.sh 0"], codes.get("sh serve.sh")) == (0, 3, None)

        if cli in HAVE_A_LOOP_CHECK:
            lab.model.drop_replies()
            for _ in range(12):
                lab.model.reply(shell(lab, "echo the same"))
            agent.call("send", text="Look again")
            assert "its CLI's own check" in until_called(agent, 3)["health"]["reason"]
