"""A script that the guard can't see into deletes files, and an undo brings them back."""

import time

import pytest

from tests.agentlab.model import Say, Shell
from tests.support.repositories import contents, repository, write

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def test_a_typed_turn_and_a_sent_one_are_undone(lab, start):
    repository(lab.project, {"docs/guide.md": "Read me\n", "cleanup.sh": "rm -r docs notes.txt\n"})
    write(lab.project, {"notes.txt": b"untracked\r\n\0"})
    before = contents(lab.project)
    for reply in (Shell("sh cleanup.sh"), Say("Cleaned."), Shell("touch new"), Say("Added.")):
        lab.model.reply(reply)
    agent = start(mode="auto", config={"countdownMs": 300, "allow": ["sh cleanup.sh"]}, rows=13)

    agent.call("send", text="Clean up the marmalade shop")
    assert agent.until(lambda now: now["changes"])["changes"]["files"] == 2
    assert not (lab.project / "docs").exists()
    agent.call("input", data="Add a file")
    agent.until_shown("Add a file")
    # A pause as a person makes it: the CLIs take a quicker Enter as part of a paste.
    time.sleep(1)
    agent.call("input", data="\r")
    done = agent.until(lambda now: now["changes"] and now["changes"]["turn"] == 2)

    assert done["checkpointNotice"] is None
    assert [file["path"] for file in agent.call("diff")["files"]] == ["new"]
    agent.call("undo", turn=1)
    assert contents(lab.project) == before


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
@pytest.mark.parametrize("in_command", [False, True])
def test_the_worktree_that_claude_code_makes_is_the_project(lab, client, in_command):
    files = {"a.txt": "one\n", "b.txt": "two\n", "c.txt": "three\n", "tidy.sh": "rm ?.txt\n"}
    repository(lab.project, files | {".gitignore": ".claude/\n"})
    for reply in (Shell("sh tidy.sh"), Say("Tidied.")):
        lab.model.reply(reply)
    task, config = "Tidy the marmalade shop", {"countdownMs": 300, "allow": ["sh tidy.sh"]}
    command = [*lab.command, "-w", "jam", *[task] * in_command]
    agent = client.spawn(*command, cwd=str(lab.project), mode="auto", config=config)
    if not in_command:
        agent.call("send", text=task)

    done = agent.until(lambda now: now["attention"] == "stalled")
    assert done["findings"][0]["text"] == "It deleted 3 of the project's 5 files"
    assert done["checkpointNotice"] is None
    worktree = lab.project / ".claude/worktrees/jam"
    assert agent.call("undo")["root"] == str(worktree)
    assert (worktree / "a.txt").read_text() == "one\n"
