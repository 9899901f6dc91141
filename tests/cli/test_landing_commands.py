"""`run --worktree`, `land` and `discard`, against the real shared server."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.project.worktrees import GIT_CONFIG
from tests.support.client import until
from tests.support.environment import needs_probes
from tests.support.repositories import contents, git, repository, write
from unstuck.errors import Code

WORKER = ("--cli", "claude", "--", sys.executable, Path(__file__).parents[1] / "support/worker.py")


@pytest.fixture
def morning(own_sandbox):
    write(own_sandbox.folder, {".gitconfig": GIT_CONFIG})
    repository(own_sandbox.project, {"a.txt": "one\n", ".gitignore": ".env\n"})
    write(own_sandbox.project, {".env": "KEY=1\n"})
    return own_sandbox


def start(sandbox, name, files):
    started = sandbox.run("run", "-d", "--worktree", f"{name}-branch", "--name", name, *WORKER)
    assert started.returncode == 0, started
    root = sandbox.folder / f"shop.worktrees/{name}-branch"
    write(root, files)
    return root, started.stderr


def test_two_land_at_once_and_one_is_offered_its_mending_and_discarded(morning):
    morning.configure('[projects."~/shop"]\nsetup = "grep -q KEY .env"\nverify = "test -f .env"\n')
    assert "Setting up" in start(morning, "web", {"a.txt": "web\n"})[1]
    start(morning, "api", {"api": ""})
    root, _ = start(morning, "clash", {"a.txt": "clash\n"})
    unasked = morning.run("land", "web")
    assert (unasked.returncode, "`test -f .env`" in unasked.stdout) == (2, True)
    morning.run("kill", "api", "--remove")
    with ThreadPoolExecutor() as pool:
        landed = pool.map(lambda name: morning.run("land", name, "--yes"), ("web", "api"))
    assert [each.returncode for each in landed] == [0, 0]
    assert contents(morning.project).keys() == {".env", ".gitignore", "a.txt", "api"}

    stopped = morning.run("land", "clash", "--yes")
    assert stopped.returncode == 1
    assert "conflicts with main in a.txt" in stopped.stderr
    assert "`unstuck land clash --mend`" in stopped.stderr
    morning.out("pause")
    morning.out("land", "clash", "--mend")
    assert "git rebase main" in morning.run("land", "clash", "--yes").stderr

    morning.run("stop", "--yes")
    files, said = contents(root), morning.out("discard", "clash", "--yes")
    assert "Drop 1 queued task" in said
    assert (root.exists(), git(morning.project, "branch")) == (False, b"* main\n")
    assert morning.client().call("agent/resumable") == {"agents": []}
    morning.out(*said.split("`")[-2].split()[1:])
    assert contents(root) == files


@needs_probes
def test_a_silent_script_is_at_work_until_its_closing_sleep(morning):
    os.mkfifo(gate := morning.folder / "gate")
    script = f"sleep 600 & echo $! > {gate}; wait; touch whole; sleep 601"
    morning.run("run", "-d", "--worktree", "job", "--", "sh", "-c", script)
    sleeper = int(gate.read_text())
    assert "is at work" in morning.run("land", "job", "--yes").stderr
    os.kill(sleeper, signal.SIGTERM)
    until(lambda: "uncommitted" in morning.run("land", "job", "-n").stdout)


def test_a_check_with_a_secret_is_reported_and_neither_stored_nor_passed_over(morning):
    line = "API_TOKEN=hunter2 true"
    morning.run("run", "-d", "--worktree", "job", "--verify", line, "--", "touch", "new")
    until(lambda: morning.json("report")["agents"][0]["overview"]["check"] == "passed")
    morning.run("kill", "job", "--remove")
    assert "held a secret" in morning.run("land", "job", "--yes").stderr
    assert not any(b"hunter2" in it.read_bytes() for it in morning.folder.rglob("worktrees/*.json"))


def test_a_client_that_leaves_cancels_its_landing(morning):
    morning.configure('verify = "exec sleep 600"')
    root, _ = start(morning, "web", {"new": ""})
    write(morning.project, {"moved": ""})
    git(morning.project, "add", "moved")
    git(morning.project, "commit", "-m", "Moved")
    lander, other = morning.client(), morning.client()
    lander.start("agent/land", name="web")
    until((root / "moved").exists)
    assert other.error("agent/send", agentId="a1", text="More").code == Code.CONFLICT
    assert other.error("agent/discard", agentId="a1").code == Code.CONFLICT
    lander.process.kill()
    until(lambda: not (root / "moved").exists())
    assert b"new" not in git(morning.project, "ls-files")
