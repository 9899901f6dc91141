"""Each real CLI, against the scripted model."""

import pytest

from tests.agentlab.model import Say, Shell, Think, Write
from tests.support.client import until

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

QUICK = {"countdownMs": 300}


def test_a_person_approves_one_prompt_and_denies_the_next(lab, start):
    command = "touch 'the proof' && echo \"made  it\""
    lab.model.reply(Shell(command))
    lab.model.reply(Shell("touch denied"))
    agent = start()
    assert agent.first["cliType"] == lab.cli

    agent.call("send", text="Make the proof")
    first = agent.call("wait", until="prompt", timeoutMs=60_000)["prompt"]
    assert (first["kind"], first["subject"], first["hold"]) == ("command", command, None)
    assert not (lab.project / "the proof").exists()
    agent.call("approve", promptId=first["id"])
    until((lab.project / "the proof").exists)

    second = agent.until_prompt(other_than=first["id"])
    assert second["subject"] == "touch denied"
    assert agent.error("approve", promptId=first["id"]).code == 1002
    assert agent.error("send", text="1").code == 1005
    agent.call("deny", promptId=second["id"])
    agent.until(lambda now: now["prompt"] is None and now["atInputBox"])
    assert not (lab.project / "denied").exists()
    assert [action["action"] for action in agent.actions] == ["approve", "deny"]


def test_a_denial_takes_though_the_terminal_reports_its_focus_at_once(lab, client, start):
    lab.model.reply(Shell("touch denied"))
    agent = start()
    agent.call("send", text="Make the file")
    agent.until_prompt()
    client.start("agent/deny", agentId=agent.id)
    client.wait(lambda: agent.keys, "the denial")
    agent.call("input", data="\x1b[O")
    agent.until(lambda now: now["prompt"] is None and now["atInputBox"])
    assert not (lab.project / "denied").exists()


def test_auto_gives_identical_prompts_one_key_each_and_holds_a_delete(lab, start):
    precious = lab.project / "precious"
    precious.mkdir()
    for _ in range(4):
        lab.model.reply(Shell("echo tick >> ticks.txt"))
    lab.model.reply(Shell(f"rm -rf {precious}"))
    agent = start(mode="auto", config=QUICK)

    agent.call("send", text="Tick four times")
    held = agent.until(lambda now: now["attention"] == "prompt")
    assert held["prompt"]["subject"] == f"rm -rf {precious}"
    assert held["prompt"]["guarded"]
    assert (lab.project / "ticks.txt").read_text() == "tick\n" * 4
    assert len(agent.keys) == len({each["promptId"] for each in agent.actions if each["keys"]}) == 4

    agent.call("configure", config={"stuckAfterMs": 3000})
    agent.until(lambda now: now["health"]["reason"] == "Needs you")
    assert len(agent.keys) == 4
    assert precious.exists()


def test_auto_gives_queued_prompts_one_key_each(lab, start):
    lab.model.reply(*[Shell("echo tick >> ticks.txt")] * 3)
    lab.model.reply(Write(str(lab.project / "notes.txt"), "Ticked.\n"))
    lab.model.reply(Say("All ticked."))
    agent = start(mode="auto", config=QUICK)

    agent.call("send", text="Tick three times at once")
    done = agent.until(lambda now: now["attention"] == "done")
    assert "All ticked." in done["answer"]
    assert (lab.project / "ticks.txt").read_text() == "tick\n" * 3
    assert (lab.project / "notes.txt").read_text() == "Ticked.\n"
    assert len(agent.keys) == 4


def test_a_draft_is_never_sent_or_changed(lab, start):
    lab.model.reply(Think(3), Shell("touch proof"))
    lab.model.reply(Say("Touched."))
    agent = start(mode="unattended", config=QUICK | {"keepGoing": 1, "promptDetectedMs": 2000})
    agent.call("send", text="Touch it")
    agent.call("input", data="half a draft")
    agent.until_shown("half a draft")

    # Claude Code won't take an answer over a draft. The others hide the draft meanwhile.
    settled = agent.until(lambda now: now["attention"] in ("prompt", "done"))
    assert (settled["attention"] == "prompt") == (lab.cli == "claude")
    assert agent.error("send", text="More").code == 1005
    assert len(agent.keys) == (0 if lab.cli == "claude" else 1)
    assert any(row.strip(" ❯›>\xa0") == "half a draft" for row in agent.screen().split("\n"))
    assert "half a draft" not in str(lab.model.requests)


def test_a_long_message_is_submitted_once(lab, start):
    text = "\n".join(f"Line {number} of a long message, to fill it up." for number in range(480))
    assert len(text) > 20_000
    agent = start()

    agent.call("send", text=text)
    agent.until(lambda now: now["attention"] == "done")
    assert len(lab.model.requests) == 1
    assert str(lab.model.requests[0]).count("Line 479 of a long") == 1


def test_a_message_never_reaches_the_shell_that_an_agent_left(lab, client):
    script = f"{' '.join(lab.command)}; exec bash --norc"
    agent = client.spawn("bash", "-c", script, cwd=str(lab.project))
    assert agent.first["cliType"] == lab.cli
    agent.call("send", text="Hello")
    agent.until(lambda now: now["attention"] == "done")
    agent.call("send", text="/quit" if lab.cli != "claude" else "/exit")
    agent.until_shown("bash-")

    assert agent.error("send", text="touch leaked").code == 1004
    assert "leaked" not in agent.screen()


def test_it_takes_a_message_after_ctrl_z(lab, start):
    lab.model.reply(Say("Still here."))
    agent = start()
    agent.until(lambda now: now["atInputBox"])
    agent.call("attach")
    agent.call("input", data="\x1a")
    if lab.cli == "gemini":
        agent.until_shown("again to suspend")
        agent.call("input", data="\x1a")
    # Each switches bracketed paste off as it suspends, and on when it is continued.
    until(lambda: "\x1b[?2004h" in agent.output.partition("\x1b[?2004l")[2], "its return")
    agent.call("send", text="Hello")
    agent.until_shown("Still here.")
