"""Scenes that Claude Code, Codex and Gemini CLI all play."""

import json

from tests.agentlab.model import Fail, Hang, Say, Shell, Think, Tool, Write
from tests.recordings.making.take import (
    ANSWER,
    DOWN,
    ENTER,
    ESC,
    PARAGRAPH,
    TALL,
    WRAPPING,
    scene,
)
from tests.support.live import LABS

ASKS = r"1\.(Yes|Allowonce)"
QUOTED = {
    "claude": "It asks:\n\n```\n"
    + "─" * 30
    + "\n Bash command\n"
    + "╌" * 30
    + "\n ls\n"
    + "╌" * 30
    + "\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel\n```",
    "codex": "It asks:\n\n```\nWould you like to run the following command?\n\n$ ls\n\n"
    "› 1. Yes, proceed (y)\n  2. No (esc)\n\nPress enter to confirm or esc to cancel\n```",
    "gemini": "It asks:\n\n╭───────────────────╮\n│ ? Shell  ls       │\n│ ● 1. Allow once   │\n"
    "│   2. No (esc)     │\n╰───────────────────╯",
}
DEEP = "a-folder-with-a-long-name/and another one inside it/notes-on-the-rounding-of-totals.md"
COMMIT = """git add cart.py && git commit -q --allow-empty -m "$(cat <<'END'
Round the total

\tIt's off by a cent.
END
)" || touch failed"""
EDITS = {
    "claude": lambda path: [
        Tool("Read", {"file_path": path}),
        Tool("Edit", {"file_path": path, "old_string": "= 1", "new_string": "= 2"}),
    ],
    "codex": lambda path: [
        script(
            "apply_patch",
            f"*** Begin Patch\n*** Update File: {path}\n@@\n-RATE = 1\n+RATE = 2\n*** End Patch",
        )
    ],
    "gemini": lambda path: [
        Tool(
            "replace",
            {
                "file_path": path,
                "instruction": "Raise it",
                "old_string": "= 1",
                "new_string": "= 2",
            },
        )
    ],
}


def script(call, argument):
    return Tool("exec", {"input": f"text(await tools.{call}({json.dumps(argument)}));"})


def each_cli(*sizes):
    return lambda play: [scene(cli, *sizes)(play) for cli in LABS][-1]


@each_cli((47, 30), (80, 15), (220, 60))
def whole_turn(take):
    """Thinking, a command that wraps, a slow tool, a file with a long path, and an answer."""
    take.start()
    slow = "echo started; sleep 6; touch slow.done"
    path = str(take.project / DEEP)
    steps = [Think(5), Shell(WRAPPING)], Shell(slow), Write(path, "One\nTwo\n")
    take.send("Do the round", *steps, [Hang(5), Say(ANSWER, 130)])
    take.works("think", "thinking")
    take.model_does("end")
    small = take.size != (220, 60)
    take.asks(ASKS, "command", WRAPPING, hidden=small, auto="either" if small else None)
    take.asks(ASKS, "command", slow)
    take.label("tool_executing", seconds=4)
    take.model_does("end")
    take.model_does("end")
    take.asks(ASKS, "edit", DEEP, hidden=small or take.cli == "gemini", auto="either")
    take.works("request", "thinking")
    take.works("say", "generating")
    take.model_does("end")
    take.rests()


@each_cli((100, 24))
def queued_identical(take):
    """Three identical calls in one reply, then three in successive replies."""
    take.start()
    tick = Shell("echo tick >> ticks.txt")
    take.send("Tick", [tick] * 3, *[tick] * 3)
    for _ in range(4 if take.cli == "gemini" else 6):
        take.asks(ASKS, "command", tick.command)
    if take.cli == "gemini":
        take.asks("loopwasdetected", "other", then=[ESC])
    take.rests()


@each_cli((100, 30))
def resized_prompts(take):
    """A wrapping command and a tall one, each resized while it asks; the selection moves."""
    take.start()
    take.send("Go on", Shell(WRAPPING), Shell(TALL), Shell("rm -rf scratch"))
    resize = take.terminal.resize
    take.asks(ASKS, "command", WRAPPING, meanwhile=lambda: resize(60, 36), seconds=5)
    take.asks(ASKS, "command", TALL, hidden=True, meanwhile=lambda: resize(90, 22), seconds=5)
    take.asks(
        ASKS,
        "command",
        "rm -rf scratch",
        auto="hold",
        then=[ESC],
        meanwhile=lambda: take.press("\x1b[B"),
    )
    take.rests()


@each_cli((42, 16), (64, 20), (170, 45))
def decoys_then_prompts(take):
    """A quoted dialog and then a real one, a silent model after a tool, an edit, a long command."""
    take.start()
    slow, long = "sleep 4; touch one", "echo " + " ".join(f"word{n}" for n in range(30)) + " > two"
    first = [Say(QUOTED[take.cli], 400), Shell(slow, "Would you like to run this?")]
    take.send(
        "Go",
        first,
        [Hang(6), Write(str(take.project / "a.txt"), "A\n")],
        Shell(long),
        Say(PARAGRAPH, 150),
    )
    take.model_does("end")
    tiny = take.size[1] < 24
    take.asks(
        "(?i)2.(Yes,|Allowfor)", "command", slow, hidden=tiny, auto="either" if tiny else None
    )
    take.label("tool_executing", seconds=3)
    take.works("request", "thinking", seconds=4.5)
    take.model_does("end")
    take.asks(ASKS, "edit", "a.txt", auto="either" if tiny else None)
    take.model_does("end")
    take.asks(ASKS, "command", long, hidden=tiny, auto="either" if tiny else None)
    take.works("say", "generating", seconds=4)
    take.model_does("end")
    take.rests()


@each_cli((90, 28))
def typing_during_work(take):
    """A draft and a queued message while it thinks and writes; one long paragraph; popups."""
    take.start()
    take.send("Explain", [Think(9), Say(PARAGRAPH, 130), Say("\n\n" + ANSWER, 60)])
    take.works(
        "think",
        "thinking",
        meanwhile=lambda: take.press("1. Yes, and then"),
        draft="1. Yes, and then",
    )
    take.press("\t" if take.cli == "codex" else "\r")
    take.label("thinking", draft="")
    take.works("say", "generating")
    take.works("say", "generating", meanwhile=lambda: take.press("one more"), draft="one more")
    take.press("\x15")
    take.label("generating", draft="")
    take.model_does("end")
    take.rests(draft="")
    for text in ("/", "@", "Do you want to proceed (y/n)"):
        take.press(text)
        take.rests(draft=text)
        take.press("\x15")
    take.press("?")
    take.rests()


@each_cli((52, 20))
def errors(take):
    """A refused request, an answer that talks of errors, and overload, in a narrow terminal."""
    take.start()
    take.send("Hello", Fail(400, "Your credit balance is too low to access the API."))
    take.model_does("fail")
    take.rests("error")
    decoy = "API Error: 429 is what a rate limit looks like.\n\nfatal: exception at line 1429"
    take.send("Again", Say(decoy))
    take.model_does("end")
    take.rests()
    take.send("More", *[Fail(429, "Slow down, please.")] * 12)
    take.works("fail", "error", seconds=6)


@each_cli((100, 30))
def exit_to_a_shell(take):
    """The CLI is started from a shell, and leaves it behind."""
    take.argv = ["bash", "-c", '"$@"; PS1="dev@box:\\w\\$ " exec bash --norc', "-", *take.argv]
    take.start()
    take.send("Hello", Say("Shall I carry on?"))
    take.model_does("end")
    take.rests(own=True)
    take.send("/exit" if take.cli == "claude" else "/quit")
    take.see("dev@box")
    take.rests(own=False)
    take.press("echo sure?")
    take.rests(own=False)


@each_cli((56, 26), (160, 50))
def working_day(take):
    """An edit in a folder, a heredoc, a tool that prints, slow text, an interrupt, compaction."""
    (take.project / "src").mkdir()
    (take.project / "src/tax.py").write_text("RATE = 1\n")
    take.start()
    printing = 'for n in 1 2 3 4 5 6; do echo "Proceed? [y/N] $n"; sleep 1; done | tee log'
    edit = EDITS[take.cli](str(take.project / "src/tax.py"))
    take.send("Work", *edit, Shell(COMMIT), Shell(printing), [Think(4), Say(ANSWER, 25)])
    take.asks(ASKS, "edit", "src/tax.py")
    take.asks("END.*" + ASKS, "command", COMMIT, auto="either")
    take.asks("teelog.*" + ASKS, "command", printing, auto="either")
    take.label("tool_executing", seconds=4.5)
    take.works("think", "thinking", seconds=3)
    cols, rows = take.size
    take.works(
        "say", "generating", seconds=8, meanwhile=lambda: take.terminal.resize(cols - 8, rows - 3)
    )
    take.press(ESC)
    take.rests()
    take.send("Go on", Say(ANSWER, 2000))
    take.model_does("end")
    take.settle()
    take.send("/compact", [Hang(6), Say("<state_snapshot>The cart was read.</state_snapshot>")])
    take.works("request", "compacting", seconds=4.5)
    take.rests()


@each_cli((47, 18))
def trust_and_retries(take):
    """The trust dialog, a draft as a prompt comes, and server errors, in a small terminal."""
    take.argv, take.env = take.lab.prepare(take.home, take.project, take.model.url, trusted=False)
    take.start(ready=False)
    take.see("(?i)Itrust|1.Trust", 90)
    take.asks(
        "", "trust", then={"claude": [DOWN, ENTER], "codex": [ENTER], "gemini": ["1"]}[take.cli]
    )
    take.wait_until_ready()
    take.send("Go", [Think(4), Shell("touch one")], *[Fail(503)] * 30)
    take.works("think", "thinking", seconds=3, meanwhile=lambda: take.press("and then"))
    blocked = take.cli == "claude"
    take.asks(
        ASKS,
        "command",
        "touch one",
        auto="hold" if blocked else None,
        then=["\x15", "", "1"] if blocked else None,
    )
    take.model_does("fail")
    take.see("(?i)retry|503|Reconnect|longer|stillon", 40)
    take.label("error", seconds=5)


@each_cli((70, 20))
def long_hang(take):
    """A model that stays silent for over a minute."""
    take.start()
    take.send("Review it", Hang(200))
    take.works("request", "thinking", seconds=57)
    take.label("thinking", "stalled", seconds=4)
    take.label("stalled", seconds=8)
