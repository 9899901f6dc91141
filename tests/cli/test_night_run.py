"""The queue, the report and quiet alerts, against the real shared server."""

import json
import sys

import pytest

from tests.cli.sandbox import Sandbox
from tests.cli.scenes import dialog
from tests.support.client import until
from tests.support.repositories import repository
from tests.support.servers import kill_server, stored_text

CHAT = r"""
import os, sys, time
def show(*rows, footer="? for shortcuts"):
    box = ["─" * 60, "❯\xa0", "─" * 60, "  " + footer]
    print("\x1b[?25l\x1b[H\x1b[2J", *rows, "", *box, sep="\n", end="", flush=True)
show()
for message in sys.stdin:
    with open(sys.argv[1] + "/heard", "a") as heard:
        heard.write(message)
    show("❯ " + message, "✻ Musing… (1s · thinking)", footer="esc to interrupt")
    while "slow" in message and not os.path.exists(sys.argv[1] + "/go"):
        time.sleep(0.02)
    reply = "∷ API Error: 401 Invalid key" if "fail" in message else "● Did " + message
    show("❯ " + message, reply)
"""
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        alert = json.dumps(["sh", "-c", 'cat >> "$0"', str(tmp_path / "alerts")])
        quiet = f'alertCommand = {alert}\nalertOn = ["blocked", "finished"]\n'
        sandbox.configure(f"hysteresisMs = 500\n{quiet}")
        yield sandbox


def chat(box, folder, *tasks, **params):
    (folder / "chat.py").write_text(CHAT)
    box.out("run", "-d", "--name", "anchor", "--", "cat")
    command = (sys.executable, folder / "chat.py", folder)
    agent = box.client().spawn(*command, name="chat", cliType="claude", **params)
    for task in tasks:
        agent.call("send", text=task, queue=True)
    return agent


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def alerts(folder):
    return [
        (each["attention"], each["reason"]) for each in map(json.loads, lines(folder / "alerts"))
    ]


def test_each_task_is_sent_once_through_a_kill_and_a_reload(box, tmp_path):
    agent = chat(box, tmp_path, "slow one", "never")
    agent.until(lambda now: now["activity"]["state"] == "thinking" and now["queue"]["length"] == 1)
    kill_server(agent.client)
    assert box.out("send", "chat", "--queue", "use", SECRET).startswith("2 tasks queued")
    box.out("reload")
    assert box.out("queue", "chat", "--remove", "2").startswith(f"  3  use {SECRET}\n")
    assert box.run("queue", "chat", "--remove", "2").returncode == 2
    (tmp_path / "go").touch()

    assert [kind for kind, _ in until(lambda: alerts(tmp_path))] == ["done"]
    assert lines(tmp_path / "heard") == ["slow one", f"use {SECRET}"]
    (_, report) = json.loads(box.out("report", "--json"))["agents"]
    told = [(turn["message"], turn["answer"], turn["outcome"]) for turn in report["turns"]]
    assert told == [
        ("slow one", "Did slow one", "done"),
        ("use [masked]", "Did use [masked]", "done"),
    ]
    assert SECRET not in stored_text(box.home)


def test_a_wait_lasts_to_the_end_of_the_queue(box, tmp_path):
    chat(box, tmp_path, "one", "two", "three")
    assert json.loads(box.out("wait", "chat", "--until", "done", "--json"))["queue"] is None
    assert lines(tmp_path / "heard") == ["one", "two", "three"]


def test_a_reload_repeats_no_alert(box, tmp_path, puppet):
    box.out("run", "-d", "--name", "anchor", "--", "cat")

    def block(name):
        puppet(name, dialog("git reset --hard")).spawn(box.client(), mode="auto")
        until(lambda: any(json.loads(each)["name"] == name for each in lines(tmp_path / "alerts")))

    block("first")
    box.out("reload")
    block("second")
    assert [json.loads(each)["name"] for each in lines(tmp_path / "alerts")] == ["first", "second"]


def test_an_undo_is_refused_when_the_next_task_is_due(box, tmp_path):
    repository(tmp_path / "shop", {"a": "one"})
    agent = chat(box, tmp_path, "one", mode="auto", cwd=str(tmp_path / "shop"))
    agent.until(lambda now: now["changes"] and now["attention"] == "done")
    agent.call("configure", config={"hysteresisMs": 60_000})
    agent.call("send", text="two", queue=True)
    assert "about to get its next task" in box.run("undo", "chat", "--yes").stderr
    box.out("pause")
    assert "changes no file" in box.out("undo", "chat", "--yes")


def test_a_resume_goes_on_with_the_tasks_that_were_not_sent(box, tmp_path):
    agent = chat(box, tmp_path, "slow one", "two")
    agent.until(lambda now: now["activity"]["state"] == "thinking" and now["queue"]["length"] == 1)
    box.out("stop", "--yes")
    assert "1 task left in its queue" in box.out("report", "chat")
    box.out("resume", "chat")
    assert box.out("queue", "chat").startswith("  2  two\n")
    box.out("queue", "chat", "--resume")
    until(lambda: "two" in lines(tmp_path / "heard"))
    assert lines(tmp_path / "heard") == ["slow one", "two"]


def test_an_error_that_needs_a_person_is_the_only_alert_and_opens_the_report(box, tmp_path):
    chat(
        box, tmp_path, "quince", "fail", "never", mode="unattended", config={"storeMessages": False}
    )
    assert [kind for kind, _ in until(lambda: alerts(tmp_path))] == ["error"]
    page = box.out("report", "chat")
    assert page.startswith("Needs you\n  chat  API Error: 401") and "1 task left" in page
    assert "task 1" in page and "quince" not in page
    assert box.out("queue", "chat", "--clear") == "The queue is empty.\n"


def test_a_prompt_raises_an_alert_only_if_it_will_wait_for_a_person(box, tmp_path, puppet):
    box.out("run", "-d", "--name", "anchor", "--", "cat")
    for mode in ("unattended", "auto"):
        agent = puppet(rows=dialog("git reset --hard")).spawn(box.client(), mode=mode)
        agent.until_prompt(phase="held")
    assert [json.loads(line)["mode"] for line in until(lambda: lines(tmp_path / "alerts"))] == [
        "auto"
    ]
