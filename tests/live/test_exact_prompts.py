"""Each real CLI in a mode in which it asks, in an editor's panel of 13 rows."""

import json
import subprocess

import pytest

from tests.agentlab.model import Say, Shell, Tool, Write
from tests.support.client import Client
from tests.support.live import real_cli

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

PANEL = {"cols": 106, "rows": 13, "mode": "auto"}
QUICK = {"countdownMs": 300}
SIXTY_LINES = "".join(f"price_{number} = {number}\n" for number in range(60))
TALL = "\n".join(f"echo line {number} >> lines.txt" for number in range(30))


def answered(agent):
    """Each approval, with its prompt as it was last shown."""
    prompts = {each["prompt"]["id"]: each["prompt"] for each in agent.snapshots if each["prompt"]}
    approvals = (each for each in agent.actions if each["action"] == "approve")
    return [(each, prompts[each["promptId"]]) for each in approvals]


def test_routine_work_passes_with_exact_prompts_and_a_whole_answer(lab, start):
    prices, answer = lab.project / "prices.py", "\n".join(f"- Point {n}" for n in range(40))
    for step in (Shell("touch made"), Shell(TALL), Write(str(prices), SIXTY_LINES)):
        lab.model.reply(step)
    lab.model.reply(Say(answer, chars_per_s=2000))
    agent = start(**PANEL, config=QUICK)

    agent.call("send", text="Do the round")
    done = agent.until(lambda now: now["attention"], seconds=120)
    assert (done["attention"], done["answer"].split("\n")) == ("done", answer.split("\n")[-8:])
    assert {each["attention"] for each in agent.snapshots} == {None, "done"}
    assert (prices.read_text(), (lab.project / "lines.txt").read_text().count("\n")) == (
        SIXTY_LINES,
        30,
    )

    (_, short), (logged, tall), (written, edit) = answered(agent)
    assert (short["subject"], tall["subject"], logged["subject"]) == ("touch made", TALL, TALL)
    assert {(each["cwd"], each["truncated"]) for each in (short, tall, edit)} == {
        (str(lab.project), False)
    }
    [change] = edit["changes"]
    assert (change["path"], change["kind"], written["paths"]) == (str(prices), "add", [str(prices)])
    assert change["diff"].count("\n+price_") == 60
    [turn] = agent.call("turns")["turns"]
    assert (turn["message"], turn["answer"].strip(), turn["outcome"]) == (
        "Do the round",
        answer,
        "done",
    )


def test_duplicated_and_made_up_events_cause_no_wrong_key(lab, start):
    """The scripted commands are told to the agent's own hook again, and then a harmless twin."""
    (lab.project / "data").mkdir()
    dangerous = f"{TALL}\nrm -r data\n{TALL}"
    lab.model.reply(Shell("echo once >> once.txt"))
    lab.model.reply(Shell(dangerous))
    agent = start(**PANEL | {"mode": "manual"}, config=QUICK | {"guardCalls": False})
    agent.call("attach")
    agent.call("send", text="Go")

    first = agent.until(lambda now: now["prompt"] and now["prompt"]["cwd"])["prompt"]
    tell_again(lab, agent, first["subject"])
    agent.call("configure", mode="auto")
    second = agent.until(lambda now: now["prompt"] and now["prompt"]["subject"] == dangerous)
    tell_again(lab, agent, f"{TALL}\n{TALL}")
    agent.call("configure", config={"stuckAfterMs": 8000})
    held = agent.until(lambda now: now["health"]["reason"] == "Needs you")["prompt"]
    assert (held["id"], held["guarded"]) == (second["prompt"]["id"], True)
    assert (len(agent.keys), (lab.project / "once.txt").read_text()) == (1, "once\n")
    assert (lab.project / "data").exists()


def tell_again(lab, agent, command):
    def calls_heard():
        events = (json.loads(each["event"]) for each in agent.client.heard("agent/hook", agent.id))
        return [each for each in events if each["call"] and each["call"]["command"] == command]

    conversation = json.loads(agent.client.heard("agent/hook", agent.id)[-1]["event"])[
        "conversation"
    ]
    if lab.cli == "gemini":
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        asked = {
            "notification_type": "ToolPermission",
            "details": {"type": "exec", "command": command},
        }
        events = {"BeforeTool": call, "Notification": asked}
    else:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        events = {"PreToolUse": call | {"tool_use_id": "again"}, "PermissionRequest": call}
    [hook], before = (lab.root / "unstuck").glob("run/hooks-*/hook"), len(calls_heard())
    for role, (name, fields) in zip(("gate", "tell"), events.items(), strict=True):
        event = {"hook_event_name": name, "session_id": conversation, "cwd": str(lab.project)}
        text = json.dumps(event | fields)
        subprocess.run(["sh", hook, role], input=text, text=True, check=True, timeout=30)
    agent.client.wait(lambda: len(calls_heard()) >= before + 2, "both events")


def test_a_codex_patch_shows_and_logs_every_file():
    with real_cli("codex") as lab, Client(lab.root / "unstuck", env=lab.env) as client:
        paths = [lab.project / name for name in ("one.txt", "two.txt")]
        # With no other files, deleting the two would be damage.
        for path in (*paths, lab.project / "three.txt", lab.project / "four.txt"):
            path.write_text("old\n")
        deletes = "".join(f"*** Delete File: {path.name}\n" for path in paths)
        patch = json.dumps(f"*** Begin Patch\n{deletes}*** End Patch")
        lab.model.reply(Tool("exec", {"input": f"text(await tools.apply_patch({patch}));"}))
        agent = client.spawn(*lab.command, cwd=str(lab.project), **PANEL | {"mode": "manual"})

        agent.call("send", text="Delete both")
        prompt = agent.until(lambda now: now["prompt"] and now["prompt"]["changes"])["prompt"]
        shown = [
            (each["path"], each["kind"], "\n-old" in each["diff"]) for each in prompt["changes"]
        ]
        assert shown == [(str(path), "delete", True) for path in paths]
        agent.call("approve", promptId=prompt["id"])
        agent.until(lambda now: now["attention"] == "done")
        [logged] = agent.call("history")["actions"]
        assert logged["paths"] == list(map(str, paths))
        assert not any(path.exists() for path in paths)
