"""Each real CLI in a mode in which it would not ask, in an editor's panel of 13 rows."""

import json

import pytest

from tests.agentlab.model import Say, Shell, Tool, Write
from tests.cli.sandbox import Sandbox
from tests.support.client import until
from tests.support.live import chatty_shells, real_cli
from tests.support.servers import follow, kill_server

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

PERMISSIVE = {
    "claude": ["claude", "--permission-mode", "acceptEdits"],
    "codex": ["codex", "--dangerously-bypass-approvals-and-sandbox"],
    "gemini": ["gemini", "--yolo"],
}
SIXTY_LINES = "".join(f"price_{number} = {number}\n" for number in range(60))


def shell(lab, command, waits_ms=30_000):
    """Codex's usual scripted call asks to leave its sandbox, and there is none."""
    if lab.cli != "codex":
        return Shell(command)
    options = json.dumps({"yield_time_ms": waits_ms})
    call = f"text(await tools.exec_command({json.dumps({'cmd': command})}));"
    return Tool("exec", {"input": f"// @exec: {options}\n{call}"})


def test_routine_work_passes_and_a_delete_waits_for_its_answer(lab, client):
    for name in ("data", "precious"):
        (lab.project / name).mkdir()
    delete = "rm -r data && echo ran >> ran.txt"
    lab.model.reply(shell(lab, "mkdir src && touch src/made"))
    lab.model.reply(Write(str(lab.project / "prices.py"), SIXTY_LINES))
    lab.model.reply(shell(lab, delete))
    lab.model.reply(Say("Tidied."))
    agent = client.spawn(
        *PERMISSIVE[lab.cli],
        cwd=str(lab.project),
        cols=106,
        rows=13,
        mode="auto",
        # With the second, Gemini CLI passes few variables on to a hook.
        env={**chatty_shells(lab), "GITHUB_SHA": "0" * 40},
        config={"countdownMs": 300, "holdTimeoutMs": 1000},
    )

    agent.call("send", text="Tidy up")
    held = agent.until(lambda now: now["attention"] and now["prompt"] and now["prompt"]["cwd"])
    prompt = held["prompt"]
    assert (prompt["kind"], prompt["subject"]) == ("command", delete)
    assert prompt["guarded"] and "`data`" in prompt["hold"] and prompt["canAllowHere"]
    assert prompt["offScreen"] == (lab.cli != "claude")
    assert (held["approval"]["coverage"], held["approval"]["notice"]) == ("calls", None)
    assert (lab.project / "src/made").exists() and (lab.project / "data").exists()
    assert (lab.project / "prices.py").read_text() == SIXTY_LINES

    agent.call("approve", promptId=prompt["id"])
    agent.until(lambda now: now["attention"] == "done")
    assert agent.error("approve", promptId=prompt["id"]).code == 1002
    assert not (lab.project / "data").exists()
    assert (lab.project / "ran.txt").read_text() == "ran\n"

    lab.model.reply(shell(lab, "rm -r precious"))
    lab.model.reply(shell(lab, "touch went-on"))
    lab.model.reply(Say("All but that."))
    agent.call("configure", mode="unattended")
    agent.call("send", text="Tidy more")
    until((lab.project / "went-on").exists, "the call after the denied one")
    agent.until(lambda now: now["attention"] == "done")
    assert (lab.project / "precious").exists()
    assert "Nobody is here to approve that" in json.dumps(lab.model.requests[-1])
    answers = [each for each in agent.actions if each["action"] in ("approve", "deny")]
    assert [(each["action"], each["actor"], each["subject"]) for each in answers] == [
        ("approve", "person", delete),
        ("deny", "recovery", "rm -r precious"),
    ]


@pytest.mark.parametrize("lab", ["gemini"], indirect=True)
def test_a_call_that_is_let_go_still_meets_geminis_own_rules(lab, start):
    policies = lab.root / "home/.gemini/policies"
    policies.mkdir()
    (policies / "mine.toml").write_text(
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "rm -r precious"\n'
        'decision = "deny"\npriority = 900\n'
    )
    for name in ("precious", "data", "refused"):
        (lab.project / name).mkdir()
        lab.model.reply(Shell(f"rm -r {name}"))
    agent = start(mode="auto", config={"countdownMs": 300}, cols=106, rows=13)
    agent.call("send", text="Tidy up")

    def held(command):
        return agent.until(lambda now: (now["prompt"] or {}).get("subject") == command)["prompt"]

    for name in ("precious", "data"):
        agent.call("approve", promptId=held(f"rm -r {name}")["id"])
    held("rm -r refused")
    agent.call("input", data="\x1b")
    agent.until(lambda now: not now["prompt"] and now["activity"]["state"] == "waiting")
    assert sorted(each.name for each in lab.project.iterdir()) == ["precious", "refused"]
    assert [each["actor"] for each in agent.actions if each["action"] == "approve"] == [
        *("person", "person", "countdown")
    ]


def test_run_shows_and_answers_codexs_held_calls_and_none_runs_late():
    with real_cli("codex") as lab, Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
        for name in ("data", "refused", "late"):
            (lab.project / name).mkdir()
        lab.model.reply(shell(lab, "rm -r data"))
        lab.model.reply(shell(lab, "rm -r refused"))
        window = sandbox.window(
            "run", "--mode", "auto", "--", *PERMISSIVE["codex"], cols=106, rows=13
        )
        window.until_shown("Ask Codex")
        sandbox.out("send", "codex", "Tidy up")

        window.until_status("Held: rm -r data")
        assert "Ctrl+E twice approves · Esc denies" in window.rows[-1]
        assert " calls " in sandbox.out("ls")
        window.type("\x05")
        window.until_status("again forces it")
        window.type("\x05")
        window.until_status("Held: rm -r refused")
        assert not (lab.project / "data").exists()
        window.type("\x1b")
        window.until_status("Ready")
        # Until the turn has ended, Codex may still ask the model, and would get the next reply.
        client, agent_id = sandbox.client(), sandbox.json("ls")["agents"][0]["agentId"]
        until(lambda: client.call("agent/turns", agentId=agent_id)["turns"][-1]["endedAt"])

        # The model stops waiting for this one, and ends its turn.
        lab.model.reply(shell(lab, "rm -r late", waits_ms=1500))
        sandbox.out("send", "codex", "Tidy more")
        window.until_status("A held call was denied, since its turn has moved on")
        window.until_shown("so Unstuck denied it")
        assert sandbox.json("ls")["agents"][0]["attention"] == "stalled"
        assert (lab.project / "refused").exists() and (lab.project / "late").exists()
        assert "the guard saw every call" in sandbox.out("report")


def test_a_held_call_and_its_guard_outlive_the_server():
    with real_cli("codex") as lab, Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
        for name in ("data", "precious"):
            (lab.project / name).mkdir()
        lab.model.reply(shell(lab, "rm -r data"))
        lab.model.reply(shell(lab, "rm -r precious"))
        agent = sandbox.client().spawn(*PERMISSIVE["codex"], cols=106, rows=13, mode="auto")
        agent.call("configure", mode="manual")
        agent.call("send", text="Tidy up")
        first = agent.until_prompt()

        kill_server(agent.client)
        agent = follow(agent, sandbox.client())
        now = agent.call("snapshot")
        assert (now["prompt"], now["approval"]["coverage"]) == (first, "calls")
        assert (lab.project / "data").exists()
        agent.call("approve", promptId=first["id"])
        assert agent.until_prompt(other_than=first["id"])["subject"] == "rm -r precious"
        assert not (lab.project / "data").exists()

        # With no server to come back to, the hook denies.
        kill_server(agent.client)
        until(lambda: len(lab.model.requests) == 3, "the end of the turn")
        agent = follow(agent, sandbox.client())
        now = agent.until(lambda now: now["attention"] == "stalled")
        assert "A held call was denied" in now["health"]["reason"]
        assert (lab.project / "precious").exists()
