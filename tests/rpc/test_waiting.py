"""What `agent/wait` waits for."""

import pytest

NOT_WORKING = ["prompt", "done", "error", "stalled", "idle", "exited"]


def test_after_a_message_an_idle_agent_is_waited_for(puppet):
    agent = puppet(config={"idleThresholdMs": 1500})
    agent.until_state("idle")
    agent.call("send", text="think")
    assert agent.error("wait", until=NOT_WORKING, timeoutMs=300).code == 1007


def test_after_a_message_a_plain_program_is_waited_for(client):
    agent = client.spawn("cat", config={"idleThresholdMs": 1500})
    agent.until_state("idle")
    assert agent.call("send", text="hello")["activity"]["state"] != "idle"
    assert agent.call("wait", until="idle")["activity"]["state"] == "idle"


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_held_is_a_prompt_that_is_left_to_a_person(client, puppet, mode):
    agent = puppet(mode=mode, config={"countdownMs": 200})
    waiting = client.start("agent/wait", agentId=agent.id, until="held")
    if mode == "auto":
        agent.call("send", text="run ls")
        agent.until_shown("allowed by")
    agent.call("send", text="run git reset --hard")
    assert client.result(waiting)["prompt"]["subject"] == "git reset --hard"
