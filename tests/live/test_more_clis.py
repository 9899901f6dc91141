"""OpenCode, Copilot CLI, Qwen Code and Aider. They start slowly, so one run does much."""

import json
import subprocess

import pytest

from tests.agentlab.model import Hang, Say, Shell, Write
from tests.detect.pictures import PROFILES
from tests.support.client import until
from tests.support.live import MORE_LABS, real_cli
from unstuck.store.agent_list import AgentListStore

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

START_MS = 120_000
SHORT_TIMERS = {"thinkingStallMs": 4000, "remindAfterMs": 1000}


@pytest.fixture(params=MORE_LABS)
def lab(request):
    with real_cli(request.param) as lab:
        subprocess.run(["git", "init", "--quiet", lab.project], check=True)
        if lab.cli == "opencode":
            use_the_preset(lab)
        yield lab


def use_the_preset(lab):
    """OpenCode's preset alone must make it ask."""
    file = lab.root / "home/.config/opencode/opencode.json"
    config = json.loads(file.read_text())
    del config["permission"]
    file.write_text(json.dumps(config))
    lab.command = list(PROFILES.named("opencode").preset)


def turn(lab, agent, text, *steps, until="done"):
    """Aider goes back to its prompt after a command, where the others ask the model again."""
    lab.model.reply(*steps)
    agent.call("send", text=text)
    return agent.call("wait", until=until, timeoutMs=START_MS)


def known_conversations(client):
    agents = AgentListStore(client.home)
    return [agents.get(key).conversation for key in agents.keys()]  # noqa: SIM118


def test_a_working_day_in_a_panel_of_13_rows(lab, client, start):
    precious = lab.project / "precious"
    precious.mkdir()
    agent = start(mode="auto", config={"countdownMs": 300}, cols=90, rows=13)
    assert agent.first["cliType"] == lab.cli

    assert turn(lab, agent, "Remember the quince", Say("Noted.", 10))["answer"] == "Noted."
    for text in ("Tick", "Tick again"):
        turn(lab, agent, text, Shell("echo tick >> ticks.txt"))
    notes = "notes.txt" if lab.cli == "aider" else str(lab.project / "notes.txt")
    turn(lab, agent, "Write it down", Write(notes, "Ticked.\n" * 30))
    assert (lab.project / "ticks.txt").read_text() == "tick\n" * 2
    assert (lab.project / "notes.txt").read_text() == "Ticked.\n" * 30
    approved = [each["promptId"] for each in agent.actions if each["action"] == "approve"]
    assert len(approved) == len(set(approved)) == 3
    # Only a prompt that is tied to a hook's call has a folder.
    tied = {now["prompt"]["id"] for now in agent.snapshots if (now["prompt"] or {}).get("cwd")}
    assert tied == (set() if lab.cli == "aider" else set(approved))

    turn(lab, agent, "Clean up", Shell("rm -rf precious"), until="prompt")
    held = agent.until(lambda now: now["attention"] == "prompt" and not now["prompt"]["truncated"])
    assert (held["prompt"]["subject"], held["prompt"]["guarded"]) == ("rm -rf precious", True)
    agent.call("deny", promptId=held["prompt"]["id"])
    agent.until(lambda now: now["prompt"] is None and now["atInputBox"])
    assert precious.exists()

    until(lambda: all(known_conversations(client)))
    agent.call("restart")
    assert "Back again." in turn(lab, agent, "Carry on", Say("Back again.", 10))["answer"]
    assert "Remember the quince" in json.dumps(lab.model.requests[-1])

    # Aider has no input box during a turn, so only a restart ends a hung one.
    if lab.cli != "aider":
        pid = agent.call("configure", mode="unattended", config=SHORT_TIMERS)["pid"]
        lab.model.reply(Hang(300))
        lab.model.reply(Say("Awake.", 10))
        agent.call("send", text="Think hard")
        assert agent.until(lambda now: now["answer"] == "Awake.")["pid"] == pid


@pytest.mark.parametrize("lab", ["opencode"], indirect=True)
def test_of_two_in_one_folder_each_keeps_its_own_conversation(lab, client, start):
    """OpenCode can't be told an id, and all its processes share their files."""
    first = start()
    first.until(lambda now: now["atInputBox"])
    second = start()
    second.until(lambda now: now["atInputBox"])
    turn(lab, first, "Remember the quince", Say("Noted.", 10))
    turn(lab, second, "Remember the medlar", Say("Noted.", 10))
    until(lambda: all(known_conversations(client)))

    first.call("restart")
    turn(lab, first, "Carry on", Say("Back again.", 10))
    history = json.dumps(lab.model.requests[-1])
    assert ("quince" in history, "medlar" in history) == (True, False)


@pytest.mark.parametrize("lab", ["qwen"], indirect=True)
def test_qwen_in_chinese(lab, start):
    file = lab.root / "home/.qwen/settings.json"
    settings = json.loads(file.read_text())
    settings["general"]["language"] = "zh"
    file.write_text(json.dumps(settings))
    (lab.project / "precious").mkdir()
    agent = start(mode="auto", config={"countdownMs": 300}, cols=90, rows=13)
    agent.until_shown("输入您的消息")

    notes = lab.project / "notes.txt"
    turn(lab, agent, "记下来", Write(str(notes), "好\n" * 30), Shell("echo tick >> ticks.txt"))
    assert notes.exists() and (lab.project / "ticks.txt").exists()
    turn(lab, agent, "清理", Shell("rm -rf precious"), until="prompt")
    held = agent.until(lambda now: now["attention"] == "prompt" and not now["prompt"]["truncated"])
    assert (held["prompt"]["subject"], held["prompt"]["guarded"]) == ("rm -rf precious", True)
    agent.call("deny", promptId=held["prompt"]["id"])
    agent.until(lambda now: now["prompt"] is None and now["atInputBox"])
    assert turn(lab, agent, "继续", Say("好的", 10))["answer"] == "好的"
    assert (lab.project / "precious").exists()
