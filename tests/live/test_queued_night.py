"""A night's run: three queued tasks in a worktree, a denial, the morning's report, and an undo."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agentlab.model import Say, Shell
from tests.support.repositories import contents, git, repository, write

pytestmark = [pytest.mark.live, pytest.mark.timeout(400)]

NIGHT = [
    ("Add the marmalade list", "touch marmalade.txt", "The list is there."),
    ("Run the cleanup", "sh cleanup.sh", "The cleanup is done."),
    ("Add the quince list", "touch quince.txt", "Quince is NOT in season."),
]


def test_three_queued_tasks_are_told_and_undone(lab, start):
    repository(lab.project, {"docs/guide.md": "Read me\n", "cleanup.sh": "rm -r docs notes.txt\n"})
    main, alerts = contents(lab.project), lab.root / "alerts"
    for _, command, answer in NIGHT:
        lab.model.reply(Shell(command))
        if "marmalade" in command:
            lab.model.reply(Shell("git push --force"))
        lab.model.reply(Say(answer))
    config = {
        "countdownMs": 300,
        "holdTimeoutMs": 1000,
        "allow": ["sh cleanup.sh"],
        "trustFolders": True,
        "alertCommand": ["sh", "-c", 'cat >> "$0"', str(alerts)],
        "alertOn": ["blocked", "finished"],
    }
    agent = start(mode="unattended", name="night", worktree="night", config=config)
    worktree = Path(agent.call("snapshot")["cwd"])
    write(worktree, {"notes.txt": b"untracked\r\n\0"})
    before, log = contents(worktree), git(lab.project, "log", "--all", "--decorate")

    for task, _, _ in NIGHT:
        agent.call("send", text=task, queue=True)
    for number in (1, 2, 3):
        agent.until(
            lambda now, n=number: now["changes"] and now["changes"]["task"] == n, seconds=150
        )
    assert contents(worktree).keys() - {".git"} == {"cleanup.sh", "marmalade.txt", "quince.txt"}

    def unstuck(*words):
        env = {**lab.env, "UNSTUCK_HOME": str(lab.root / "unstuck")}
        command = [sys.executable, "-m", "unstuck", *words]
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    (report,) = json.loads(unstuck("report", "--json"))["agents"]
    told = [
        (t["message"], t["answer"], t["outcome"], t["changes"]["files"]) for t in report["tasks"]
    ]
    assert told == [(task, answer, "done", 1 + ("clean" in task)) for task, _, answer in NIGHT]
    page = unstuck("report")
    assert report["needs"] == ["Denied in task 1: git push --force"]
    assert all(task in page and answer in page for task, _, answer in NIGHT)
    assert [json.loads(line)["answer"] for line in alerts.read_text().splitlines()] == [NIGHT[2][2]]

    agent.call("undo", task=2)
    assert contents(worktree).keys() - before.keys() == {"marmalade.txt"}
    assert (worktree / "notes.txt").exists()
    agent.call("undo", task=1)
    assert contents(worktree) == before
    assert contents(lab.project) == main
    assert git(lab.project, "log", "--all", "--decorate") == log
