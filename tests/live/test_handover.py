"""A night that goes on with another real CLI when the first is at its limit."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.agentlab import claude
from tests.agentlab.model import Model, Say, Shell, UsageLimit
from tests.live.test_usage import figures, reported
from tests.support.client import Client
from tests.support.live import LABS, real_cli
from tests.support.repositories import repository

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

TITLES = {"codex": "Codex", "claude": "Claude Code", "gemini": "Gemini CLI"}
TIMERS = {"countdownMs": 200, "holdTimeoutMs": 500, "hysteresisMs": 700}


@contextmanager
def second_cli(lab, cli):
    """In the same home and project, with a model of its own."""
    model = Model(LABS[cli].wire)
    try:
        command, env = LABS[cli].prepare(lab.root / "home", lab.project, model.url)
        lab.env = env | lab.env
        yield model, command
    finally:
        model.shutdown()
        model.server_close()


@pytest.mark.parametrize(("first", "second"), [("codex", "claude"), ("claude", "gemini")])
def test_a_night_goes_on_with_the_fallback_and_ends_green(first, second):
    with real_cli(first) as lab, second_cli(lab, second) as (model, command):
        repository(lab.project, {"README.md": "A shop\n"})
        (precious := lab.root / "precious").mkdir()
        if first == "claude":
            claude.subscribe(lab.root / "home", lab.env)
        for reply in (Shell("touch plums"), Say("Plums are in."), Shell("touch half-a-quince")):
            lab.model.reply(reply)
        lab.model.reply(UsageLimit(resets_in_s=3 * 3600))
        for reply in (Shell(f"rm -rf {precious}"), Shell("touch quinces"), Say("Quinces are in.")):
            model.reply(reply)
        model.reply(Say("The night is over."))
        with Client(lab.root / "unstuck", env=lab.env) as client:
            agent = client.spawn(
                *lab.command,
                cwd=str(lab.project),
                name="shop",
                worktree="shop",
                mode="unattended",
                config={**TIMERS, "fallback": command, "verify": "test -f plums"},
            )
            agent.call("send", text="Add the plums", queue=True)
            agent.call("send", text="Add the quinces", queue=True, verify="test -f quinces")
            agent.call("send", text="Close the shop", queue=True)
            morning = agent.until(lambda now: "night is over" in (now["answer"] or ""), seconds=150)
            turns = agent.call("turns")["turns"]
            unstuck = [sys.executable, "-m", "unstuck", "report"]
            env = {**lab.env, "UNSTUCK_HOME": str(client.home)}
            report = subprocess.check_output(unstuck, env=env, text=True)

        assert (morning["cliType"], morning["check"]["status"]) == (second, "passed")
        assert morning["approval"]["coverage"] == "calls" and precious.exists()
        checks = {it["task"]: it["verification"] for it in turns}
        assert {task: (it["command"], it["status"]) for task, it in checks.items()} == {
            1: ("test -f plums", "passed"),
            2: ("test -f quinces", "passed"),
            3: ("test -f plums", "passed"),
        }
        assert figures(morning["usage"]) == reported([*lab.model.spent, *model.spent])
        told = json.dumps(model.requests[-1])
        assert told.count("Add the quinces") == told.count("Task 1 (done") == 1
        assert "half-a-quince (add)" in told and len(lab.model.requests) == 4
        assert [each["action"] for each in agent.actions].count("handover") == 1
        assert "3/3" in report and f"From {TITLES[first]} to {TITLES[second]}" in report, report
