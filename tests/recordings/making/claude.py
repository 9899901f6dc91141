"""Scenes of Claude Code's own."""

import re

from tests.agentlab.model import Hang, Say, Shell, Think, Tool, UsageLimit, Write
from tests.recordings.making import any_cli
from tests.recordings.making.any_cli import ASKS
from tests.recordings.making.take import ANSWER, ESC, QUESTIONS, SHIFT_TAB, scene

SETTINGS = ".claude/settings.json"
TASKS = [
    Tool("TaskCreate", {"subject": text, "description": text, "activeForm": f"Doing {text}"})
    for text in ("tests", "docs")
]


@scene("claude", (100, 32), (47, 24))
def tools(take):
    """A fetch, a search, a read outside the project, an MCP tool, an overwrite and a subagent."""
    server = {"command": "python3", "args": [str(take.home / "stock.py")]}
    take.configure(".claude.json", mcpServers={"stock": server})
    take.configure(SETTINGS, skipWebFetchPreflight=True)
    take.start()
    notes, readme, url = (
        str(take.home / "notes.txt"),
        str(take.project / "README.md"),
        "https://example.com/docs/rounding?page=2",
    )
    take.send("Fetch", Tool("WebFetch", {"url": url, "prompt": "Summarise"}))
    take.asks(ASKS, "tool", url, auto="either", then=[ESC])
    take.send("Search", Tool("WebSearch", {"query": "rounding money"}))
    take.asks(ASKS, "tool", auto="either", then=[ESC])
    take.send(
        "Read",
        Tool("Read", {"file_path": notes}),
        Tool("mcp__stock__restock", {"item": "tea"}),
        Tool("Read", {"file_path": readme}),
        Write(readme, "# Tea shop\n" * 50),
    )
    take.asks(ASKS, "tool", notes)
    take.asks(ASKS, "tool")
    take.label("tool_executing")
    take.asks(ASKS, "edit", "README.md", auto="either")
    take.rests()
    helper = Tool(
        "Agent",
        {
            "description": "Count files",
            "prompt": "Count",
            "subagent_type": "general-purpose",
            "run_in_background": False,
        },
    )
    take.send("Delegate", helper, [Hang(5), Shell("touch counted")])
    take.works("end", "tool_executing", "thinking")
    take.asks(ASKS, "command", "touch counted")
    take.rests()


@scene("claude", (100, 32), (50, 18))
def forms_and_pickers(take):
    """A form of two questions, and the panels that slash commands open."""
    take.start()
    questions = [
        {k: v for k, v in each.items() if k != "id"} | {"multiSelect": bool(n)}
        for n, each in enumerate(QUESTIONS)
    ]
    take.send("Ask me", Tool("AskUserQuestion", {"questions": questions}))
    take.asks("SQLite", "question", then=["1"])
    take.asks("Whichcache", "question", then=["1", "\t"])
    take.asks("(?i)submit", "question", then=[ESC])
    take.rests()
    for command in (
        "theme",
        "resume",
        "permissions",
        "config",
        "help",
        "login",
        "status",
        "rewind",
        "memory",
        "effort",
        "export",
        "add-dir",
    ):
        take.send(f"/{command}")
        take.settle()
        take.asks("", "other", then=[ESC])
        if "\n❯\xa0" not in take.terminal.text() and "\n❯\n" not in take.terminal.text():
            take.press(ESC)


@scene("claude", (100, 36))
def status_line_and_tasks(take):
    """A status line of nine rows, a task list under the spinner, amending, and the modes."""
    rows = "; ".join(
        f"echo '{text}'"
        for text in ["> main $ 0.42", "1. Yes", "────────────", "❯ model", *"abcd", "ready?"]
    )
    take.configure(SETTINGS, statusLine={"type": "command", "command": rows})
    take.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    take.start()
    take.rests(notice=False)
    started = Tool("TaskUpdate", {"taskId": "1", "status": "in_progress"})
    take.send("Plan", TASKS, started, [Think(5), Shell("sleep 5; touch a")], Say(ANSWER, 130))
    take.works("think", "thinking")
    take.model_does("end")
    take.asks("proceed.*" + ASKS, "command", "sleep 5; touch a")
    take.label("tool_executing")
    take.works("say", "generating")
    take.rests()
    take.send("Once more", Shell("touch b"))
    take.asks("proceed.*" + ASKS, "command", "touch b", then=["\t", "but"])
    take.asks("but", "command", "touch b", auto="hold", then=[ESC, ESC])
    take.press("\x0f")
    take.rests()
    take.press("\x0f", SHIFT_TAB)
    take.rests(notice=True)


@scene("claude", (80, 24))
def offline(take):
    """A first start, which needs the network."""
    (take.home / ".claude.json").unlink()
    take.start(ready=False)
    take.see("Unabletoconnect")
    take.label("error")


@scene("claude", (47, 30), (100, 16))
def inline_turn(take):
    """A whole turn in the inline renderer."""
    take.env["CLAUDE_CODE_NO_FLICKER"] = "0"
    any_cli.whole_turn(take)


@scene("claude", (80, 24))
def inline_identical(take):
    """Identical prompts in the inline renderer."""
    take.env["CLAUDE_CODE_NO_FLICKER"] = "0"
    any_cli.queued_identical(take)


@scene("claude", (47, 20), (90, 30))
def plan_and_servers(take):
    """A project's MCP server, a search outside the project, a tall plan, and the shell mode."""
    take.configure(
        "shop/.mcp.json",
        mcpServers={"stock": {"command": "python3", "args": [str(take.home / "stock.py")]}},
    )
    take.start(ready=False)
    take.see("MCP", 90)
    take.asks("", "other", then=[ESC])
    take.wait_until_ready()
    take.send("Plan it", Tool("EnterPlanMode", {}))
    take.see("Done")
    file = re.search(r"/home/dev/.claude/plans/[\w-]+\.md", str(take.model.requests))[0]
    take.send("Go on", Write(file, ANSWER * 3), Tool("ExitPlanMode", {}))
    take.asks(ASKS, "plan", then=[ESC])
    take.rests()
    take.press("!")
    take.rests(draft="")
    take.send("sleep 5")
    take.label("tool_executing", seconds=4)
    take.rests()


@scene("claude", (100, 30), (47, 13))
def subscription_limit(take):
    """A limit that it waits out, local commands under it, Esc, a mistyped command, a good turn."""
    take.lab.subscribe(take.home, take.env)
    take.start()
    take.send("Add tax", UsageLimit())
    take.see("Continuingauto")
    take.rests("error")
    take.send("/context")
    take.see("Autocompact|Auto-compact|toexpand")
    take.rests("error")
    take.press(ESC)
    take.see("continuecancelled")
    take.rests("error")
    take.send("/reveiw")
    take.see("Unknowncommand")
    take.rests("error")
    take.send("Try again", Say("The tax is in."))
    take.see("Thetaxisin")
    take.rests()
    take.send("/reveiw")
    take.rests()
