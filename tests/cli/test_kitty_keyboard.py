"""An agent is offered the kitty keyboard protocol only where the person's terminal has it."""

import sys

import pytest

from tests.support.client import until

ASK = (
    "import os, time, tty; tty.setraw(0); os.write(1, b'\\33[?u\\33[c');"
    "print('offered' if b'u' in os.read(0, 99) else 'withheld', flush=True); time.sleep(600)"
)


@pytest.mark.parametrize(("has_it", "verdict"), [(True, "offered"), (False, "withheld")])
def test_run_passes_on_what_its_terminal_can_do(sandbox, has_it, verdict):
    window = sandbox.window("run", "--", sys.executable, "-c", ASK, kitty_keyboard=has_it)
    window.until_shown(verdict)


def test_it_is_offered_again_to_the_one_namesake_that_is_brought_back(own_sandbox):
    client = own_sandbox.client()
    for origin in ("one", "two"):
        command = [sys.executable, "-c", ASK]
        client.call("agent/spawn", command=command, name="api", origin=origin, kittyKeyboard=True)
    own_sandbox.out("stop", "--yes")
    client = own_sandbox.client()
    ids = {each["origin"]: each["id"] for each in client.call("agent/resumable")["agents"]}
    (agent,) = client.call("agent/resume", names=[ids["two"]])["agents"]
    assert agent["origin"] == "two"
    assert [each["id"] for each in client.call("agent/resumable")["agents"]] == [ids["one"]]

    def screen():
        return client.call("agent/snapshot", agentId=agent["agentId"], screen=True)["screen"]

    until(lambda: "offered" in screen()[0], "the offer")
