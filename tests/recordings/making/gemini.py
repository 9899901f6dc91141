"""Scenes of Gemini CLI's own."""

from tests.agentlab.model import Hang, Say, Shell, Think, Tool, Write
from tests.recordings.making import any_cli
from tests.recordings.making.any_cli import ASKS
from tests.recordings.making.take import ANSWER, ENTER, ESC, QUESTIONS, SHIFT_TAB, scene

SETTINGS = ".gemini/settings.json"


@scene("gemini", (100, 32), (47, 24))
def tools(take):
    """A fetch, an MCP tool, a tall overwrite, a todo list, a loud command, and the modes."""
    server = {"command": "python3", "args": [str(take.home / "stock.py")]}
    take.configure(SETTINGS, mcpServers={"stock": server})
    take.start()
    url = "https://example.com/docs/rounding?page=2"
    take.send("Fetch", Tool("web_fetch", {"prompt": f"Summarise {url}"}))
    take.asks(ASKS, "tool", url, auto="either", then=[ESC])
    todos = Tool(
        "write_todos", {"todos": [{"description": "Write the tests", "status": "in_progress"}]}
    )
    loud = "seq 1 200; sleep 6; touch loud.done"
    take.send(
        "Go",
        Tool("mcp_stock_restock", {"item": "tea"}),
        Write("README.md", "# Tea shop\n" * 50),
        todos,
        Shell(loud),
        [Hang(4), Think(4), Say(ANSWER, 130)],
    )
    take.asks(ASKS, "tool")
    take.label("tool_executing")
    take.asks(ASKS, "edit", "README.md")
    take.asks("seq.*" + ASKS, "command", loud)
    take.label("tool_executing", seconds=4)
    take.works("think", "thinking")
    take.works("say", "generating")
    take.model_does("end")
    take.rests(notice=False)
    take.press(SHIFT_TAB)
    take.rests(notice=True)
    take.press("\x19")
    take.rests(notice=True)


@scene("gemini", (100, 32), (50, 18))
def forms_and_pickers(take):
    """A form of two questions, and the panels that slash commands open."""
    take.start()
    questions = [
        {k: v for k, v in each.items() if k != "id"} | {"type": "choice"} for each in QUESTIONS
    ]
    take.send("Ask me", Tool("ask_user", {"questions": questions}))
    take.asks("SQLite", "question", then=["1"])
    take.asks("Whichcache", "question", then=["1"])
    take.asks("(?i)submit", "question", then=[ENTER])
    take.rests()
    for command in (
        "theme",
        "auth",
        "settings",
        "resume",
        "editor",
        "permissions trust",
        "rewind",
        "privacy",
    ):
        take.send(f"/{command}")
        take.settle()
        take.asks("", "other", then=[ESC])
    for command in ("help", "stats", "about"):
        take.send(f"/{command}")
        take.rests()


@scene("gemini", (80, 24))
def first_start(take):
    """The sign-in menu of a first start, and the field for a key."""
    take.configure(SETTINGS, security={})
    del take.env["GEMINI_API_KEY"], take.env["GOOGLE_GEMINI_BASE_URL"]
    take.start(ready=False)
    take.see("Signin|Login", 90)
    take.asks("", "other", then=["2"])
    take.asks("(?i)paste", "secret", then=[])


@scene("gemini", (100, 30))
def alternate_screen_turn(take):
    """A whole turn on the alternate screen, in 256 colours."""
    take.configure(SETTINGS, ui={"useAlternateBuffer": True})
    del take.env["COLORTERM"]
    any_cli.whole_turn(take)


@scene("gemini", (47, 20), (90, 30))
def plan_and_free_text(take):
    """A question that takes text, one that takes yes or no, entering plan mode, the shell mode."""
    take.start()
    asked = [
        {"header": "Name", "question": "What shall the shop be called?", "type": kind}
        for kind in ("text", "yesno")
    ]
    take.send(
        "Ask",
        *(Tool("ask_user", {"questions": [each]}) for each in asked),
        Tool("enter_plan_mode", {"reason": "Big"}),
    )
    take.asks("becalled", "question", then=["Tea", ENTER])
    take.asks("Yes", "question", then=["1"])
    take.asks(ASKS, "tool", then=[ESC])
    take.rests()
    take.press("!")
    take.rests(draft="")
