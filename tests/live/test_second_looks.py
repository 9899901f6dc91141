"""Tall commands and a person's objection, on the real CLIs."""

import pytest

from tests.agentlab.model import Say, Shell

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def test_commands_around_the_height_of_the_screen_get_one_key_each(lab, start):
    heights = (12, 13, 14, 15, 16, 40) if lab.cli == "claude" else (15, 40)
    commands = ["\n".join(f"echo {n} >> out{height}" for n in range(height)) for height in heights]
    for command in commands:
        lab.model.reply(Shell(command))
    lab.model.reply(Say("All written."))
    agent = start(mode="auto", cols=100, rows=24, config={"countdownMs": 300})

    agent.call("send", text="Write the files")
    assert agent.until(lambda now: now["attention"], seconds=120)["attention"] == "done"
    approved = [each for each in agent.actions if each["keys"]]
    assert [each["subject"] for each in approved] == commands
    for height in heights:
        assert len((lab.project / f"out{height}").read_text().split()) == height


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_a_key_in_the_countdown_outlasts_the_transcript_view(lab, start):
    lab.model.reply(Shell("touch proof"))
    agent = start(mode="auto", config={"stuckAfterMs": 12_000})
    agent.call("send", text="Touch it")
    first = agent.until_prompt(phase="countdown")

    agent.call("input", data="\x1b[B")
    agent.until_shown("❯ 2.")
    agent.call("input", data="\x0f")
    agent.until_prompt(other_than=first["id"])
    agent.call("input", data="\x0f")
    agent.until(lambda now: now["prompt"] and now["prompt"]["kind"] == "command")
    back = agent.until(lambda now: now["health"]["reason"] == "Needs you" or agent.keys)
    assert (agent.keys, back["prompt"]["hold"]) == ([], "A person has typed at it")
