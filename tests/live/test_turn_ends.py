"""Turns that are cut off, leave a shell behind, or follow a reminder."""

import pytest

from tests.agentlab.model import Fail, Hang, Say, Shell, Think, Tool
from tests.support.client import Client, until
from unstuck.store.agent_list import AgentListStore

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

UNTIL_TOLD = "while [ ! -e go ]; do sleep 0.2; done"
LOCAL_COMMANDS = {"claude": "/rename shop", "codex": "/ps", "gemini": "/stats"}
IN_BACKGROUND = {
    "claude": Tool("Bash", {"command": UNTIL_TOLD, "run_in_background": True}),
    "gemini": Tool("run_shell_command", {"command": UNTIL_TOLD, "is_background": True}),
}


def test_no_outcome_is_misread(lab, start):
    """Your own denial, a local command, an unknown one, and a task after a question."""
    lab.model.reply(Shell("touch proof"))
    agent = start(config={"hysteresisMs": 500})
    agent.call("send", text="Make the proof")
    agent.call("deny", promptId=agent.until_prompt()["id"])
    assert agent.call("wait", turn=1)["attention"] is None

    lab.model.reply(Say("Which database should I target? I cannot go on."))
    lab.model.reply(Say("Done."))
    unknown = [] if lab.cli == "gemini" else ["/checkout returns 500, fix it"]
    for task in (LOCAL_COMMANDS[lab.cli], "Migrate", *unknown, "Go ahead with the changelog"):
        agent.call("send", text=task, queue=True)
    last = agent.until(lambda now: now["answer"] == "Done.")
    outcomes = [turn["outcome"] for turn in agent.call("turns")["turns"]]
    assert outcomes == ["interrupted", "done", *["refused"] * len(unknown), "done"]
    assert [each["kind"] for each in last["findings"]] == ["question", *["refused"] * len(unknown)]
    assert "not a reply" in " ".join(agent.screen().split())


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_a_turn_cut_off_with_its_server_needs_attention(lab, client, start):
    lab.model.reply(Think(300))
    agent = start(mode="auto")
    agent.call("send", text="Count the marmalade")
    agent.until_state("thinking")
    agent_list = AgentListStore(client.home)
    until(lambda: agent_list.get(agent_list.keys()[0]).conversation)
    client.process.terminate()
    client.process.wait()

    with Client(client.home, env=lab.env) as between:
        between.call("agent/resume")
        between.process.terminate()
        between.process.wait()

    with Client(client.home, env=lab.env) as successor:
        [back] = successor.call("agent/resume")["agents"]
        idle = successor.call("agent/wait", agentId=back["agentId"], until="idle", timeoutMs=90_000)
        assert idle["attention"] == "stalled"
        assert idle["health"]["reason"] == "Its turn was cut off when the server stopped"


@pytest.mark.parametrize("lab", IN_BACKGROUND, indirect=True)
def test_a_turn_that_leaves_a_shell_stays_done(lab, start):
    lab.model.reply(IN_BACKGROUND[lab.cli])
    lab.model.reply(Say("Started it."))
    agent = start(mode="auto", config={"countdownMs": 300})
    agent.call("send", text="Start it")
    done = agent.until(lambda now: now["attention"] == "done")
    assert done["answer"].endswith("Started it. (1 background shell still running)")

    (lab.project / "go").touch()
    later = agent.until(
        lambda now: now["activity"]["state"] == "idle" and "shell" not in now["statusLine"]
    )
    assert later["attention"] == "done"


@pytest.mark.parametrize("lab", ["gemini"], indirect=True)
def test_a_reminder_that_works_is_not_escalated(lab, start):
    lab.model.reply(Fail(400, "Something odd happened"))
    lab.model.reply(Hang(2), Say("Back at work."))
    agent = start(mode="unattended", config={"recoveryBackoffMs": 1500})
    agent.call("send", text="Start it")
    agent.until(lambda now: "Back at work." in (now["answer"] or ""))
    [reminder] = agent.actions
    assert "Something odd happened" in reminder["reason"]


@pytest.mark.parametrize("lab", ["gemini"], indirect=True)
def test_a_local_command_does_not_hide_the_error(lab, start):
    lab.model.reply(Fail(400, "Something odd happened"))
    agent = start(mode="manual", rows=24)
    agent.call("send", text="Start it")
    agent.until_state("error")
    for command, output in (("/stats", "Model Usage"), ("/about", "CLI Version")):
        agent.call("input", data=command)
        until(lambda command=command: command in agent.screen())
        # An Enter that comes too soon after the text is taken for part of a paste.
        outlasts(agent, 1000)
        agent.call("input", data="\r")
        until(lambda output=output: output in agent.screen())
        assert outlasts(agent, 3000)


def outlasts(agent, ms):
    """Whether the error stands for this much longer."""
    end = agent.call("snapshot")["activity"]["duration"] + ms

    def settled():
        now = agent.call("snapshot")["activity"]
        return now["state"] != "error" or now["duration"] > end

    until(settled)
    return agent.call("snapshot")["activity"]["state"] == "error"
