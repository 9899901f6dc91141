"""`verify` with real checks, through a kill of the server and a resume."""

import time

from tests.session import chrome
from tests.support.client import until
from tests.support.processes import is_running, python
from tests.support.servers import kill_server
from unstuck.agents.rule_watcher import SETTLE_S

NOTES_EACH_MESSAGE = r"""
import os, sys, time, tty
draft, works, done = (each.encode() for each in sys.argv[1:4])
tty.setraw(0)
while os.write(1, done):
    message = os.read(0, 65536)
    os.write(1, draft)
    while b"\r" not in message:
        message += os.read(0, 65536)
    with open("messages", "ab") as file:
        file.write(message)
    os.write(1, works)
    time.sleep(0.2)
"""
SCREENS = (chrome.box(draft="A message"), chrome.thinking(), chrome.box("● Done"))


def test_a_projects_check_decides_through_a_kill_and_a_resume(own_sandbox):
    box, project = own_sandbox, own_sandbox.project
    box.configure("hysteresisMs = 100")
    client = box.client()
    command = (*python(NOTES_EACH_MESSAGE), *SCREENS)
    client.spawn(*command, name="web", cliType="claude", mode="auto", env={"WORD": "tax"})
    box.configure(
        f"verify = 'false'\n[projects.'{project}']\n"
        """verify = 'echo "$WORD is off"; grep -q "tax is off" messages'\n"""
    )
    # A file that was changed a moment ago may be half saved, and is not taken yet.
    until(lambda: time.time() > (box.home / "config.toml").stat().st_ctime + SETTLE_S)
    mended = box.run("send", "web", "--wait", "One")
    assert (mended.returncode, "passed at attempt 2" in mended.stderr) == (0, True)

    def pids():
        return [int(each) for each in (project / "pids").read_text().split()]

    (project / "pids").touch()
    box.out("mode", "web", "manual")
    waits = "echo $$ >> pids; [ -e go ] || sleep 600; exit 3"
    box.out("send", "web", "--queue", "--verify", waits, "Two")
    box.out("send", "web", "--queue", "Three")
    until(pids)
    kill_server(client)
    box.out("ls")
    until(lambda: len(pids()) == 2 and not is_running(pids()[0]))
    box.run("stop")
    until(lambda: not is_running(pids()[1]))
    (project / "go").touch()
    box.configure("hysteresisMs = 100")
    box.run("resume", "web")
    until(lambda: box.json("queue", "web")["status"]["stopped"])
    assert b"Three" not in (project / "messages").read_bytes()
    assert "Task 2 (Two): Its check failed" in box.out("report")
    assert box.run("send", "web", "--wait", "--verify", "false", "Four").returncode == 1


def test_a_program_that_exits_is_checked_before_run_returns(sandbox):
    done = sandbox.run("run", "--verify", "exit 4", "--", "true")
    assert (done.returncode, "`exit 4` exited with 4" in done.stderr) == (1, True)
