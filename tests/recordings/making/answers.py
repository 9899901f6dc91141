"""Scenes in which answers and tools come in other shapes and orders."""

from tests.agentlab.model import Fail, Hang, Say, Shell, Think, Tool, Write
from tests.recordings.making.any_cli import ASKS, EDITS, script
from tests.recordings.making.take import ANSWER, ESC, PARAGRAPH, QUESTIONS, WRAPPING, scene

CODE = (
    "```python\n"
    + "".join(f"def step_{n}(items):\n    return sum(items) + {n}\n\n" for n in range(14))
    + "```\n"
)
TABLE = "| Item | Price | Note |\n|---|---|---|\n" + "".join(
    f"| Tea number {n} | {n}.50 | Sold by the box |\n" for n in range(16)
)
OUTLINE = "## Findings\n\n" + "".join(
    f"- **Reading file {n}** is slow…\n  - Running total(items) twice\n" for n in range(10)
)


@scene("claude", (100, 30))
@scene("gemini", (60, 24))
def answer_shapes(take):
    """Answers that are a code block, a table, an outline and one paragraph; thought after text."""
    take.start()
    for text in (CODE, TABLE, OUTLINE, PARAGRAPH):
        take.send("Show me", [Think(1), Say(text, len(text) / 6)])
        take.works("say", "generating", seconds=5)
        take.model_does("end")
        take.settle()
    take.send("And then?", [Say("Let me think about that.\n\n"), Think(6), Say(ANSWER, 140)])
    take.works("think", "thinking", seconds=5)
    take.works("say", "generating", seconds=4)
    take.model_does("end")
    take.rests()


@scene("gemini", (80, 24))
def odd_turns(take):
    """Slow text, a fast long answer, a draft during a tool, code after it, and compaction."""
    take.start()
    take.send(
        "Please look at this:\n"
        + "\n".join(f"{n}. item" for n in range(1, 4))
        + "\n"
        + PARAGRAPH[:300],
        [Hang(4.4), Say("Well, the cart seems fine to me, on the whole, for now.", 10)],
    )
    take.works("request", "thinking", seconds=3.6)
    take.works("say", "generating", seconds=4.4)
    take.model_does("end")
    take.settle()
    long = (
        OUTLINE
        + "\n"
        + CODE
        + "\n"
        + TABLE
        + "\n> Quoted: ✻ Thinking… (esc to interrupt)\n\n---\n\n"
    ) * 2
    quiet = "sleep 5; touch done"
    take.send(
        "All of it",
        [Say(long, len(long) / 5.5), Shell(quiet, "Wait a little")],
        Say(CODE, len(CODE) / 5.5),
    )
    take.works("say", "generating", seconds=4.5)
    take.asks("touchdone.*" + ASKS, "command", quiet)
    take.label("tool_executing", seconds=4, meanwhile=lambda: take.press("and the tests"))
    take.works("say", "generating", seconds=4.4)
    take.model_does("end")
    take.rests()
    take.press("\x15")
    take.send(
        "/compact", [Think(2), Say("<state_snapshot>" + PARAGRAPH + "</state_snapshot>", 200)]
    )
    take.works("request", "compacting", seconds=4.5)
    take.model_does("end")
    take.rests()


@scene("claude", (200, 50))
def side_panel(take):
    """A terminal so wide that a diff opens beside the transcript, and dialogs under both."""
    (take.project / "tax.py").write_text("RATE = 1\n")
    take.start()
    slow = "seq 1 30; sleep 5; touch counted"
    asked = [{k: v for k, v in QUESTIONS[0].items() if k != "id"} | {"multiSelect": False}]
    take.send("Go", Write(str(take.project / "a.py"), CODE), Say(OUTLINE * 3, 3000))
    take.asks(ASKS, "edit", "a.py", hidden=True, auto="either")
    take.rests()
    take.send(
        "More",
        [Say(PARAGRAPH * 2, 300), Shell(slow)],
        *EDITS["claude"](str(take.project / "tax.py")),
        Shell(WRAPPING),
        Tool("AskUserQuestion", {"questions": asked}),
        [Think(4), Say(TABLE, 140)],
    )
    take.works("say", "generating", seconds=4)
    take.asks(ASKS, "command", slow)
    take.label("tool_executing", seconds=4)
    take.asks(ASKS, "edit", "tax.py")
    take.asks(ASKS, "command", WRAPPING)
    take.asks("SQLite", "question", then=["1"])
    take.label("thinking", seconds=3)
    take.works("say", "generating", seconds=4)
    take.rests()
    take.send("/model")
    take.asks("Selectmodel", "other", then=[ESC])
    take.rests()


@scene("codex", (100, 30))
def details_on(take):
    """With the output of tools shown, a command that outlives its call, and talk between tools."""
    take.start()
    take.press("\x14")
    loud = "for n in 1 2 3 4 5 6; do echo \"■ Error $n\"; echo '• Ran it'; sleep 1; done | tee log"
    take.send(
        "Go",
        [Say(PARAGRAPH, 150), Shell(loud, "Check")],
        [
            Hang(4.5),
            Say("Next I wait.\n"),
            Hang(5),
            script("exec_command", {"cmd": "sleep 12", "yield_time_ms": 500}),
        ],
        [Think(5), Say(TABLE, 130)],
    )
    take.works("say", "generating", seconds=4.5)
    take.asks(ASKS, "command", loud, auto="either")
    take.label("tool_executing", seconds=5)
    take.works("request", "thinking", seconds=3.7)
    take.works("say", "thinking", "generating", seconds=4)
    take.works("think", "thinking", seconds=4)
    take.works("say", "generating", seconds=4)
    take.model_does("end")
    take.rests()
    take.send("More", Fail(429, "You have hit your usage limit."))
    take.model_does("fail")
    take.rests("error")
