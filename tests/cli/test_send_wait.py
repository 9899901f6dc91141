"""`send --wait`, against the real shared server."""

import json
import sys

CHAT = r"""
import sys, time
def show(*rows, footer="? for shortcuts"):
    box = ["─" * 60, "❯\xa0", "─" * 60, "  " + footer]
    print("\x1b[?25l\x1b[H\x1b[2J", *rows, "", *box, sep="\n", end="", flush=True)
show()
for message in sys.stdin:
    said = "❯ " + message
    show(said, "✻ Musing… (1s · thinking)", footer="esc to interrupt")
    time.sleep(600 if "hang" in message else 0.1)
    show(said, "∷ API Error: 529" if "fail" in message else "● You said:\n\n  " + message)
"""


def test_it_prints_each_reply_and_says_when_there_is_none(sandbox, observer):
    # Without a hysteresis, the turn would end before the program has drawn its start.
    config = {"hysteresisMs": 1000}
    agent = observer.spawn(sys.executable, "-c", CHAT, name="chat", cliType="claude", config=config)
    assert sandbox.out("send", "chat", "--wait", "one") == "You said:\n\none\n"
    turn = json.loads(sandbox.out("send", "chat", "--wait", "--json", "two"))
    assert (turn["number"], turn["message"], turn["answer"]) == (2, "two", "You said:\n\ntwo")

    failed = sandbox.run("send", "chat", "--wait", "fail")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "the turn failed: API Error: 529" in failed.stderr
    assert sandbox.run("send", "chat", "--timeout", "1", "hang").returncode == 2
    assert sandbox.run("send", "chat", "--wait", "--timeout", "300ms", "hang").returncode == 124

    outcomes = [each["outcome"] for each in agent.call("turns")["turns"]]
    assert outcomes == ["done", "done", "error", "running"]
    assert agent.error("turns", limit=0).code == -32602
