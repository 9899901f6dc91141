"""Each real CLI goes on through a kill and a reload of the shared server."""

import pytest

from tests.agentlab.model import Say, Shell
from tests.cli.sandbox import Sandbox
from tests.live.test_guarded_calls import PERMISSIVE, shell
from tests.support.client import until
from tests.support.servers import follow, kill_server

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def through_a_kill_and_a_reload(sandbox, agent):
    """Yields the agent as each new server has it."""
    kill_server(agent.client)
    yield follow(agent, sandbox.client())
    sandbox.out("reload")
    yield follow(agent, sandbox.client())


def test_during_a_running_tool_and_at_a_held_prompt(lab):
    (lab.project / "data").mkdir()
    (lab.project / "Makefile").write_text(
        "all:\n\ttouch began; until test -e go; do sleep 0.1; done; echo ran >> ran.txt\n"
    )
    lab.model.reply(Shell("make"))
    lab.model.reply(Shell("rm -r data && echo ran >> deleted.txt"))
    lab.model.reply(Say("All tidy."))
    with Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
        config = {"countdownMs": 300, "guardCalls": False, "allow": ["make"]}
        first = sandbox.client().spawn(*lab.command, mode="auto", config=config, rows=13)
        first.call("send", text="Build and tidy")
        until((lab.project / "began").exists, "the tool")
        for agent in through_a_kill_and_a_reload(sandbox, first):
            assert agent.pid == first.pid
            agent.until_state("tool_executing", "thinking")

        (lab.project / "go").touch()
        held = agent.until(lambda now: now["attention"] == "prompt")["prompt"]
        assert held["guarded"]
        for after in through_a_kill_and_a_reload(sandbox, agent):
            assert after.until_prompt(phase="held") == held
        assert (lab.project / "data").exists()

        after.call("approve", promptId=held["id"])
        assert "All tidy." in after.until(lambda now: now["attention"] == "done")["answer"]
        for name in ("ran.txt", "deleted.txt"):
            assert (lab.project / name).read_text() == "ran\n"
        keyed = [each for each in after.call("history")["actions"] if each["keys"]]
        assert [each["actor"] for each in keyed] == ["countdown", "person"]
        turns = after.call("turns")["turns"]
        assert [(each["message"], each["answer"]) for each in turns] == [
            ("Build and tidy", "All tidy.")
        ], turns
        assert (sandbox.home / "server.log").read_text() == ""


def test_at_a_call_that_its_hook_holds(lab):
    for name in ("data", "precious"):
        (lab.project / name).mkdir()
    lab.model.reply(shell(lab, "rm -r data"))
    lab.model.reply(shell(lab, "rm -r precious"))
    with Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
        first = sandbox.client().spawn(*PERMISSIVE[lab.cli], mode="auto", cols=106, rows=13)
        first.call("send", text="Tidy up")
        held = first.until(lambda now: now["attention"] and now["prompt"] and now["prompt"]["cwd"])
        for agent in through_a_kill_and_a_reload(sandbox, first):
            assert agent.until_prompt(phase="held") == held["prompt"]
            assert agent.first["approval"]["coverage"] == "calls"
        assert (lab.project / "data").exists()
        agent.call("approve", promptId=held["prompt"]["id"])
        until(lambda: not (lab.project / "data").exists(), "the approved call")

        # The new server hears the hooks, or this would run unasked.
        assert agent.until_prompt(held["prompt"]["id"], "held")["subject"] == "rm -r precious"
        assert (lab.project / "precious").exists()
