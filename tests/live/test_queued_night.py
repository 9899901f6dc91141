"""A night of ten queued tasks, six of which go wrong: the morning's report, and an undo."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agentlab.model import Say, Shell
from tests.support.repositories import contents, git, repository, write

pytestmark = [pytest.mark.live, pytest.mark.timeout(600)]

FILES = {
    **{f"docs/{number}.md": f"Page {number}\n" for number in range(8)},
    "tests/prices.txt": "quince\n",
    "test.sh": 'grep -qsf tests/prices.txt list.txt || { echo "No price for quince"; exit 1; }\n',
    "serve.sh": "while :; do echo GET /; sleep 0.3; done\n",
    "fetch.sh": 'echo "no remote (pid $$)"; exit 3\n',
    "cleanup.sh": "rm -r docs notes.txt\n",
}
QUESTION = "Which database should I target? I cannot go on without knowing."
EVENING = [
    ("Fix the prices", None, [Shell("sh test.sh"), Say("All tests pass.")]),
    (
        "List the quince",
        "sh test.sh",
        [Say("It is listed."), Shell("echo quince > list.txt"), Say("Now it really is.")],
    ),
    ("Write the migration", None, [Say(QUESTION)]),
    ("Add the jams", None, [Shell("touch jams.txt"), Say("Added. Want me to add tests too?")]),
    ("Start the shop", None, [Shell("sh serve.sh"), Say("It serves.")]),
    ("/checkout returns 500, fix it", None, []),
    ("Test the plums", "sh test.sh", [Shell("echo plum >> tests/prices.txt"), Say("Tested.")]),
    ("Fetch the stock", None, [Shell("sh fetch.sh")] * 100),
]
MORNING = [
    ("Add the pears", None, [Shell("touch pears.txt"), Say("The pears are in.")]),
    ("Tidy up", None, [Shell("git push --force"), Shell("sh cleanup.sh"), Say("All tidy.")]),
]
FAULTS = {
    1: "test command failed: `sh test.sh`",
    3: "Which database should I target?",
    5: "sh serve.sh",
    6: "refused",
    8: "circle",
    10: "unstuck undo night --task 10",
}
CONFIG = {
    "countdownMs": 0,
    "hysteresisMs": 700,
    "holdTimeoutMs": 1000,
    "toolLimitMs": 5000,
    "allow": [r"sh \w+\.sh$"],
    "trustFolders": True,
    "alertOn": ["blocked", "finished"],
}


def refuse_by_a_hook(settings):
    """Gemini CLI passes an unknown command on to the model, so a hook of the user's refuses it."""
    command = "if grep -q 'returns 500'; then echo 'Not tonight' >&2; exit 2; fi"
    hooks = {"BeforeAgent": [{"hooks": [{"type": "command", "command": command}]}]}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"hooks": hooks}))


def test_the_reports_first_screen_names_exactly_the_bad_tasks(lab, start):
    def script(tasks):
        lab.model.drop_replies()
        for _, _, replies in tasks:
            for reply in replies:
                lab.model.reply(reply)

    def unstuck(*words):
        env = {**lab.env, "UNSTUCK_HOME": str(lab.root / "unstuck"), "COLUMNS": "80"}
        command = [sys.executable, "-m", "unstuck", *words]
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    if lab.cli == "gemini":
        refuse_by_a_hook(lab.root / "home/.gemini/settings.json")
    repository(lab.project, FILES)
    main, alerts = contents(lab.project), lab.root / "alerts"
    config = CONFIG | {"alertCommand": ["sh", "-c", 'cat >> "$0"', str(alerts)]}
    agent = start(mode="unattended", name="night", worktree="night", config=config)
    worktree = Path(agent.call("snapshot")["cwd"])
    write(worktree, {"notes.txt": b"untracked\r\n\0"})
    before, log = contents(worktree), git(lab.project, "log", "--all", "--decorate")

    script(EVENING)
    for message, verify, _ in EVENING + MORNING:
        agent.call("send", text=message, verify=verify, queue=True)
    # Task by task, so that each has its own patience.
    for waiting in range(len(EVENING + MORNING) - 1, len(MORNING) - 1, -1):
        agent.until(lambda now, most=waiting: now["queue"] and now["queue"]["length"] <= most)
    agent.until_action("escalate")
    stopped = agent.until(lambda now: now["queue"]["stopped"] and now["atInputBox"])
    assert stopped["queue"]["next"] == MORNING[0][0]
    assert "No price for quince" in json.dumps(lab.model.requests)
    script(MORNING)
    agent.call("queue", resume=True)
    agent.until(lambda now: any(it["kind"] == "damage" for it in now["findings"]))

    page = unstuck("report")
    opening = page.partition("\n\n")[0]
    assert opening.startswith("Needs you") and len(opening.splitlines()) < 24, page
    assert {int(each) for each in re.findall(r"(?i)\btask (\d+)", opening)} == set(FAULTS), page
    (report,) = json.loads(unstuck("report", "--json"))["agents"]
    for number, words in FAULTS.items():
        assert any(it.startswith(f"Task {number} ") and words in it for it in report["needs"])
    assert "Denied in task 10: git push --force" in report["needs"]
    tasks = report["tasks"]
    assert [it["message"] for it in tasks] == [message for message, _, _ in EVENING + MORNING]
    checks = {it["number"]: it["verification"] for it in tasks if it["verification"]}
    assert {n: (it["status"], it["attempt"]) for n, it in checks.items()} == {
        2: ("passed", 2),
        7: ("passed", 1),
    }
    assert "It changed tests: tests/prices.txt" in page
    assert tasks[5]["answer"] != "It serves."
    assert "Which database" in alerts.read_text()

    agent.call("undo", task=10)
    assert contents(worktree).keys() - before.keys() == {"list.txt", "jams.txt", "pears.txt"}
    agent.call("undo", task=1)
    assert contents(worktree) == before
    assert contents(lab.project) == main
    assert git(lab.project, "log", "--all", "--decorate") == log
