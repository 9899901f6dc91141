"""`send --wait`, against the real shared server."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.session import chrome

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


# It is slow to take the second message, so the first turn is over well before the next begins.
DENIED = r"""
import os, sys, time, tty
asks, empty, draft, works, done = sys.argv[1:]
def show(screen, until=b""):
    os.write(1, screen.encode())
    while until and until not in os.read(0, 4096):
        pass
tty.setraw(0)
show(empty, b"Tidy")
show(draft, b"\r")
show(asks, b"\x1b")
show(empty, b"denied")
show(draft, b"\r")
time.sleep(0.8)
show(works)
time.sleep(0.5)
show(done, b"never")
"""


@pytest.mark.parametrize("mode", ["unattended", "manual"])
def test_it_waits_through_a_denial_that_tells_the_agent_to_go_on(sandbox, observer, mode):
    screens = [
        chrome.command("rm -rf data"),
        chrome.box(),
        chrome.box(draft="A message"),
        chrome.thinking(),
        chrome.box("● All but that."),
    ]
    agent = observer.spawn(
        *(sys.executable, "-c", DENIED, *screens),
        name="chat",
        cliType="claude",
        cols=chrome.COLS,
        rows=30,
        mode=mode,
        config={"hysteresisMs": 1000, "holdTimeoutMs": 1000},
    )
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(sandbox.run, "send", "chat", "--wait", "Tidy")
        if mode == "manual":
            agent.call("deny", promptId=agent.until_prompt()["id"], message="Keep it")
    assert (reply.result().returncode, reply.result().stdout) == (0, "All but that.\n")
    latest = agent.call("turns")
    assert [each["outcome"] for each in latest["turns"]] == ["interrupted", "done"]
    assert [each["task"] for each in latest["turns"]] == [1, 1]
    assert not latest["followingUp"]
