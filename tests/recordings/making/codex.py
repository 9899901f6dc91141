"""Scenes of Codex's own."""

import json

from tests.agentlab.model import Fail, Hang, Say, Shell, Think, Tool
from tests.recordings.making import any_cli
from tests.recordings.making.any_cli import ASKS, script
from tests.recordings.making.take import ANSWER, ESC, QUESTIONS, SHIFT_TAB, scene

PATCH = """*** Begin Patch
*** Update File: cart.py
@@
-    return sum(items)
+    return round(sum(items), 2)
*** Add File: ../outside.txt
+Outside
*** Delete File: README.md
*** End Patch"""


@scene("codex", (100, 32), (47, 24))
def tools(take):
    """A patch of three files, an MCP tool, a sandboxed command, a reason that holds a command."""
    with (take.home / ".codex/config.toml").open("a") as config:
        config.write(f'[mcp_servers.stock]\ncommand = "python3"\nargs = ["{take.home}/stock.py"]\n')
    take.start()
    take.send("Patch", script("apply_patch", PATCH))
    take.asks(ASKS, "edit", "outside.txt", auto="hold", then=[ESC])
    take.send("Tidy", Shell("rm -rf scratch", "May I list the files?\n\n$ ls"))
    take.asks(ASKS, "command", "rm -rf scratch", auto="hold", then=[ESC])
    take.send(
        "Wait",
        script("exec_command", {"cmd": "sleep 5", "yield_time_ms": 9000}),
        [Hang(5), Say("Done.")],
    )
    take.works("end", "tool_executing")
    take.works("request", "thinking")
    take.model_does("end")
    take.rests()
    take.send("Restock", script("mcp__stock__restock", {"item": "tea"}))
    take.asks(r"1\.Allow", "tool")
    take.label("tool_executing")
    take.rests()
    take.send("More", Fail(429, "You have hit your usage limit."))
    take.model_does("fail")
    take.rests("error")


@scene("codex", (100, 32), (50, 18))
def forms_and_pickers(take):
    """A form of two questions, a plan, and the panels that slash commands open."""
    take.start()
    take.press(SHIFT_TAB)
    plan = Say("<proposed_plan>\n# Coupons\n\n1. Add a table.\n2. Use it.\n</proposed_plan>")
    take.send("Ask me", Tool("request_user_input", {"questions": QUESTIONS}), plan)
    take.asks("SQLite", "question", then=["1"])
    take.asks("Whichcache", "question", then=["1"])
    take.asks("Implementthisplan", "plan", then=[ESC])
    take.rests()
    for command in (
        "permissions",
        "resume",
        "theme",
        "review",
        "statusline",
        "experimental",
        "skills",
        "rename",
        "status",
    ):
        take.send(f"/{command}")
        take.settle()
        take.asks("", "other", then=[ESC])


@scene("codex", (80, 40))
def parallel_identical(take):
    """Six identical calls at once, which queue with no gap."""
    take.start()
    tick = {
        "cmd": "echo tick >> ticks.txt",
        "justification": "Tick",
        "sandbox_permissions": "require_escalated",
    }
    calls = ", ".join([f"tools.exec_command({json.dumps(tick)})"] * 6)
    take.send("Tick", Tool("exec", {"input": f"text(await Promise.all([{calls}]));"}))
    for _ in range(6):
        take.asks(ASKS, "command", tick["cmd"])
    take.rests()


@scene("codex", (44, 20))
def long_summaries(take):
    """Summaries of its reasoning that push the timer off the row."""
    take.start("-c", 'model_reasoning_summary="detailed"')
    take.send("Explain", [Think(9), Say(ANSWER, 130)])
    take.works("think", "thinking", seconds=8)
    take.works("say", "generating")
    take.model_does("end")
    take.rests()


@scene("codex", (80, 24))
def first_start(take):
    """The sign-in menu of a first start, and the field for a key."""
    (take.home / ".codex/config.toml").write_text("check_for_update_on_startup = false\n")
    take.start(ready=False)
    take.asks("Signin", "other", then=["3", "1"])
    take.asks("(?i)paste", "secret", then=[])


@scene("codex", (47, 30), (100, 16))
def inline_turn(take):
    """A whole turn without the alternate screen."""
    take.argv.append("--no-alt-screen")
    any_cli.whole_turn(take)


@scene("codex", (80, 24))
def inline_identical(take):
    """Identical prompts without the alternate screen."""
    take.argv.append("--no-alt-screen")
    any_cli.queued_identical(take)
