"""`diff`, `undo` and `run --worktree`, against the real shared server."""

import sys
from pathlib import Path

from tests.support.client import until
from tests.support.repositories import contents, git, repository
from tests.support.servers import follow, kill_server

WORKER = ("--cli", "claude", "--", sys.executable, Path(__file__).parents[1] / "support/worker.py")


def test_a_night_in_a_worktree_is_read_and_undone_next_morning(own_sandbox):
    sandbox = own_sandbox
    sandbox.configure("hysteresisMs = 50\n")
    shop = repository(sandbox.project, {"a.txt": "one\r\n\ttwo\n", "\x1b[2Jb": "\x1b[2J\n"})
    before, tree = contents(shop), shop.with_name(f"{shop.name}.worktrees") / "night"
    start = ("run", "--detach", "--mode", "auto", "--worktree", "night")
    sandbox.out(*start, *WORKER)
    second = sandbox.run(*start, "--name", "other", *WORKER)
    assert "night works in this folder too" in second.stderr
    sandbox.run("kill", "other", "--remove")
    sandbox.out("send", "night", "sh rm -- *")
    sandbox.out("wait", "night", "--until", "done")
    assert "-\ttwo\n" in (patch := sandbox.run("diff", "night").stdout)
    assert "\x1b" not in patch + sandbox.run("diff", "night", "--stat").stdout
    assert "not committed" in sandbox.run("kill", "night", "--remove").stderr
    sandbox.out("stop", "--yes")

    unasked = sandbox.run("undo", "night")
    assert (unasked.returncode, contents(tree).keys()) == (2, {".git"})
    assert "bring back  a.txt" in unasked.stdout
    (tree / "a.txt").write_text("mine")
    assert "has changed since" in sandbox.run("undo", "night", "--yes").stdout
    assert "--redo" in sandbox.out("undo", "night", "--yes", "--force")
    assert (git(tree, "status", "--porcelain"), contents(shop)) == (b"", before)
    assert "undo" in sandbox.out("log")
    assert sandbox.run("undo", "nobody").returncode == 3


def test_a_turn_keeps_its_first_checkpoint_through_a_kill_of_the_server(own_sandbox):
    own_sandbox.configure("hysteresisMs = 50\n")
    shop = repository(own_sandbox.project, {"a.txt": "one\n", "b.txt": "two\n"})
    client = own_sandbox.client()
    first, agent = (client.spawn(*WORKER[3:], cliType="claude", mode="auto") for _ in range(2))
    agent.call("send", text="start rm a.txt")
    until(lambda: not (shop / "a.txt").exists())
    agent.call("diff")
    kill_server(client)
    client = own_sandbox.client()
    first, agent = follow(first, client), follow(agent, client)
    assert agent.call("snapshot")["folderNotice"]
    first.call("kill")
    agent.call("input", data="say Done\r")
    done = agent.until(lambda now: now["changes"])
    assert (done["changes"]["turn"], done["changes"]["files"]) == (1, 1)
    assert (done["checkpointNotice"], done["folderNotice"]) == (None, None)
    agent.call("undo")
    assert (shop / "a.txt").exists()
