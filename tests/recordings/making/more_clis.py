"""Scenes that OpenCode, Copilot CLI, Qwen Code and Aider play."""

from tests.agentlab.model import Fail, Hang, Say, Shell, Think, Tool, Write
from tests.recordings.making.take import ANSWER, DOWN, ESC, PARAGRAPH, TALL, WRAPPING, scene
from tests.support.live import MORE_LABS

ASKS = {
    "opencode": "┃Allowonce.*Reject(?!.*╹)",
    "copilot": r"❯1\.Yes.*cancel╰─+╯$",
    "qwen": r"›1\.Yes.*confirmation\.*$",
    "aider": r"\[Yes\]:$",
}
QUOTED = {
    "opencode": "△ Permission required\n# Shell command\n\n$ ls\n\n"
    "Allow once   Allow always   Reject    enter confirm",
    "copilot": "╭──────────────────────────────────╮\n│ Do you want to run this command? │\n"
    "│ ❯ 1. Yes                         │\n│   2. No (Esc)                    │\n"
    "╰──────────────────────────────────╯",
    "qwen": "Allow execution of: 'ls'?\n\n› 1. Yes, allow once\n  2. No (esc)\n\n"
    "⠏ Waiting for user confirmation...",
    "aider": "ls\nRun shell command? (Y)es/(N)o/(D)on't ask again [Yes]:",
}
QUESTION = {
    "header": "Database",
    "question": "Which database should the shop use?",
    "options": [{"label": name, "description": f"Go with {name}"} for name in ("SQLite", "Redis")],
}
QUESTIONS = {
    "opencode": Tool("question", {"questions": [QUESTION]}),
    "qwen": Tool("ask_user_question", {"questions": [QUESTION | {"multiSelect": False}]}),
    "copilot": Tool(
        "ask_user",
        {
            "message": QUESTION["question"],
            "requestedSchema": {
                "properties": {"database": {"type": "string", "enum": ["SQLite", "Redis"]}}
            },
        },
    ),
}
RIGHT = "\x1b[C"
SLOW = "python3 -c 'import time; time.sleep(6)'"


def each_cli(*sizes):
    return lambda play: [scene(cli, *sizes)(play) for cli in MORE_LABS][-1]


def asks(take, kind, subject, *, deny=False, **facts):
    # Copilot's dialog has no room for the top of a command.
    if take.cli == "copilot" and take.size[1] < 15 and kind == "command":
        facts |= {"hidden": True, "auto": "hold"}
    # OpenCode's has none for the buttons under an edit.
    if take.cli == "opencode" and take.size[1] < 15 and kind == "edit":
        take.asks("┃→Edit", kind, subject, hidden=True)
        return
    refusal = ["n\r" if take.cli == "aider" else ESC]
    take.asks(ASKS[take.cli], kind, subject, then=refusal if deny else None, **facts)


def turn(take, text, *steps):
    """One message for one reply. Aider goes back to its prompt after each."""
    take.wait_until_ready()
    take.send(text, list(steps))


@each_cli((100, 30), (80, 13), (50, 22))
def routine(take):
    """Thinking, a slow command, a new file, a wrapping command, an answer, and a delete."""
    take.start()
    take.rests()
    turn(take, "Run it", Think(5), Shell(SLOW))
    take.works("think", "thinking")
    asks(take, "command", SLOW)
    take.label("tool_executing", seconds=4)
    turn(take, "Write it", Write(path(take, "scratch/notes.txt"), "One\nTwo\n"))
    take.model_does("end")
    asks(take, "edit", "scratch/notes.txt")
    turn(take, "Wrap it", Shell(WRAPPING))
    take.model_does("end")
    small = take.size[0] < 80 or take.size[1] < 20
    asks(take, "command", WRAPPING, hidden=small, auto="either" if small else None)
    turn(take, "Explain", Hang(4), Say(ANSWER, 130))
    take.works("request", "thinking", seconds=3)
    take.works("say", "generating")
    take.model_does("end")
    take.rests()
    turn(take, "Clean up", Shell("rm -rf scratch"))
    take.model_does("end")
    asks(take, "command", "rm -rf scratch", auto="hold", deny=True)
    take.rests()


@each_cli((100, 30), (70, 13))
def decoys(take):
    """A quoted dialog, a tall command, an error, a good turn that talks of errors, and retries."""
    take.start()
    turn(take, "Quote it", Say(f"It asks:\n\n```\n{QUOTED[take.cli]}\n```", 600))
    take.model_does("end")
    take.rests()
    turn(take, "Go on", Shell(TALL))
    take.model_does("end")
    asks(take, "command", TALL, hidden=True, deny=True)
    turn(take, "Hello", Fail(400, "Your credit balance is too low to access the API."))
    take.model_does("fail")
    take.rests("error")
    turn(take, "Again", Say("API Error: 429 is what a rate limit looks like."))
    take.model_does("end")
    take.rests()
    take.press("Do you want to proceed (y/n)")
    take.rests(draft="Do you want to proceed (y/n)")
    take.press("\x15")
    take.send("More", *[Fail(503, "The server is overloaded.")] * 40)
    # Qwen Code shows no sign of its retries.
    take.works("fail", "thinking" if take.cli == "qwen" else "error", seconds=7)


@scene("opencode", (100, 30))
@scene("copilot", (100, 30))
@scene("qwen", (100, 30))
def questions(take):
    """A question, two identical calls in one reply, and a prompt whose selection is moved."""
    take.start()
    turn(take, "Ask", QUESTIONS[take.cli])
    take.asks("SQLite.*Redis", "question", then=[ESC])
    tick = Shell("echo tick >> ticks.txt")
    turn(take, "Tick", tick, tick)
    asks(take, "command", tick.command)
    asks(take, "command", tick.command)
    turn(take, "Clean up", Shell("rm -rf scratch"))
    move = RIGHT if take.cli == "opencode" else DOWN
    asks(
        take,
        "command",
        "rm -rf scratch",
        auto="hold",
        deny=True,
        meanwhile=lambda: take.press(move),
    )
    take.rests()


def path(take, name):
    return name if take.cli == "aider" else str(take.project / name)


@each_cli((84, 20), (150, 40))
def busy_day(take):
    """A quoted dialog before a real one, a command that prints, an error, and an answer."""
    take.start(tells_colours=True)
    printing = "for n in 1 2 3 4 5 6; do echo step $n; sleep 1; done | tee steps.log"
    turn(take, "Work", Say(f"It will ask:\n\n{QUOTED[take.cli]}", 900), Shell(printing))
    take.model_does("end")
    asks(take, "command", printing)
    take.label("tool_executing", seconds=4)
    if take.cli == "aider":
        asks(take, "confirm", None)
    lines = "mkdir -p build\ncp cart.py build/"
    turn(take, "Build", Shell(lines))
    take.model_does("end")
    asks(take, "command", lines)
    turn(take, "Write", Write(path(take, "price list.md"), "Apples?\n1. Yes\n2. No\n"))
    take.model_does("end")
    asks(take, "edit", "price list.md")
    turn(take, "Hello", Fail(404, "The model `lab-coder` does not exist."))
    take.model_does("fail")
    take.rests("error")
    turn(take, "Explain", Think(4), Say(PARAGRAPH, 140))
    take.works("think", "thinking", seconds=3)
    take.works("say", "generating", seconds=4)
    take.model_does("end")
    take.rests()
    turn(take, "Undo", Shell("git reset --hard && git clean -fd"))
    take.model_does("end")
    asks(take, "command", "git reset --hard && git clean -fd", auto="hold", deny=True)
    take.rests()
