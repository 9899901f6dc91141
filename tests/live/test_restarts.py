"""A real CLI with an opening prompt, behind a launcher or a shell, is killed and comes back."""

import json
import shlex

import pytest

from tests.agentlab.model import Say
from tests.support.client import until
from unstuck.store.agent_list import AgentListStore

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

WAYS = {
    "nice": lambda command: ["nice", "-n", "5", *command],
    "shell": lambda command: ["/bin/sh", "-c", f"cd . && {shlex.join(command)}"],
}


@pytest.mark.parametrize("way", WAYS)
def test_the_opening_prompt_is_given_once(lab, client, way):
    lab.model.reply(Say("Noted."))
    command = WAYS[way]([*lab.command, "remember the quince"])
    agent = client.spawn(*command, cwd=str(lab.project))
    agent.until_shown("Noted.")
    agent_list = AgentListStore(client.home)
    until(lambda: all(agent_list.get(key).conversation for key in agent_list.keys()))  # noqa: SIM118

    lab.model.reply(Say("Back again."))
    agent.call("restart")
    agent.until_shown("remember the quince")
    agent.call("send", text="carry on")
    assert "Back again." in agent.call("wait", until="done", timeoutMs=60_000)["answer"]
    assert len(lab.model.requests) == 2
    assert json.dumps(lab.model.requests[-1]).count("remember the quince") == 1
