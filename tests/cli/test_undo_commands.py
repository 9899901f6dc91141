"""`diff`, `undo` and `run --worktree`, against the real shared server."""

import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.client import UNSTUCK, until
from tests.support.repositories import contents, git, repository, write
from tests.support.servers import follow, kill_server

WORKER = ("--cli", "claude", "--", sys.executable, Path(__file__).parents[1] / "support/worker.py")


def test_run_says_that_an_agent_in_the_home_gets_no_checkpoints(own_sandbox):
    sandbox = own_sandbox
    start = ("run", "--detach", "--mode", "auto", *WORKER)
    assert "No checkpoints" in sandbox.run(*start, env={"HOME": str(sandbox.project)}).stderr


def test_a_night_in_a_worktree_is_read_and_undone_next_morning(own_sandbox):
    sandbox = own_sandbox
    sandbox.configure("hysteresisMs = 50\n")
    shop = repository(sandbox.project, {"a.txt": "one\r\n\ttwo\n", "\x1b[2Jb": "\x1b[2J\n"})
    before, tree = contents(shop), shop.with_name(f"{shop.name}.worktrees") / "night"
    start = ("run", "--detach", "--mode", "auto", "--worktree", "night")
    assert "It has no hooks" in sandbox.run(*start, *WORKER).stderr
    second = sandbox.run(*start, "--name", "other", *WORKER)
    assert "night works in this folder too" in second.stderr
    sandbox.run("kill", "other", "--remove")
    sandbox.out("send", "night", "sh rm -- *")
    sandbox.out("wait", "night", "--until", "done")
    assert "-\ttwo\n" in sandbox.run("diff", "night").stdout
    assert "\x1b" not in sandbox.run("diff", "night", "--stat").stdout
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


def test_a_saved_patch_is_exact_and_only_a_terminal_gets_escapes(own_sandbox, tmp_path):
    sandbox = own_sandbox
    first = {"crlf": "a\r\n", "gone": "x\n"}
    shop, copy = (repository(tmp_path / name, first) for name in ("shop", "copy"))
    changed = {
        "a-control": b"\x1b[2J\f\n",
        "crlf": b"\xef\xbb\xbfa\r\nb\r",
        "latin1": b"caf\xe9",
        "image": random.Random(0).randbytes(1_200_000),
    }
    write(tmp_path / "new", changed)
    client, config = sandbox.client(), {"hysteresisMs": 50}
    agent = client.spawn(*WORKER[3:], cliType="claude", mode="auto", cwd=str(shop), config=config)
    agent.call("send", text="sh cp ../new/* .; rm gone; ln -s crlf link; chmod +x latin1")
    agent.until(lambda now: now["changes"])
    with (tmp_path / "patch").open("wb") as patch:
        subprocess.run([*UNSTUCK, "diff", agent.id], env=sandbox.env, stdout=patch, check=True)
    git(copy, "apply", tmp_path / "patch")
    assert contents(copy) == contents(shop)

    window = sandbox.window("diff", agent.id, rows=60)
    assert (window.exit_code(), b"\x1b[2J" in window.bytes) == (0, False)
    assert "exists" in agent.error("diff", patchFile=str(shop / "crlf")).message
    assert "absolute" in agent.error("diff", patchFile="patch").message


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


def test_a_task_and_the_wait_for_it_last_through_a_reload_with_no_journal(own_sandbox, tmp_path):
    box = own_sandbox
    box.configure("hysteresisMs = 50\n")
    shop = repository(box.project, {"a.txt": "one\n"})
    box.run("run", "--detach", "--name", "night", "--mode", "auto", *WORKER)
    (tmp_path / "sitecustomize.py").write_text(
        "import unstuck.agents.stored.state as s\ns.VERSION += 1\n"
    )
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(
            box.run, "send", "night", "--wait", "--timeout", "30s", "start rm a.txt"
        )
        until(lambda: not (shop / "a.txt").exists())
        box.out("reload", env={"PYTHONPATH": str(tmp_path)})
        assert not reply.done()
        box.client().call("agent/input", agentId="a1", data="say Gone\r")
    assert reply.result().returncode == 0 and "Gone" in reply.result().stdout
    assert "task 1 of night" in box.out("undo", "night", "--task", "1", "--yes", "--force")
    assert (shop / "a.txt").exists()


def test_a_turn_that_ended_while_no_server_ran_takes_no_later_file(own_sandbox):
    own_sandbox.configure("hysteresisMs = 50\n")
    shop = repository(own_sandbox.project, {"a.txt": "one\n"})
    client = own_sandbox.client()
    agent = client.spawn(*WORKER[3:], cliType="claude", mode="auto", name="web")
    agent.call("send", text="start rm a.txt")
    until(lambda: not (shop / "a.txt").exists())
    agent.until_state("thinking")
    agent.call("diff")
    info, pid = client.call("server/info"), agent.first["pid"]
    os.kill(info["keeperPid"], signal.SIGSTOP)
    try:
        os.kill(info["pid"], signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)
        (shop / "mine").write_text("written while nothing watched")
    finally:
        os.kill(info["keeperPid"], signal.SIGCONT)
    own_sandbox.run("wait", "web", "--until", "exited")
    assert "whose end was not seen" in own_sandbox.run("undo", "web", "--yes").stdout
    assert (shop / "mine").exists()


def test_a_script_keeps_its_first_checkpoint_through_a_reload_until_all_are_deleted(own_sandbox):
    sandbox = own_sandbox
    shop = repository(sandbox.project, {"a.txt": "one\n", "b.txt": "two\n"})
    script = "w() { until [ -e ../$1 ]; do sleep 0.05; done; }; w go; rm a.txt b.txt; w end"
    sandbox.run("run", "-d", "--name", "job", "--mode", "auto", "--", "sh", "-c", script)
    until(lambda: list(sandbox.home.glob("checkpoints/*.json")))
    (shop.parent / "go").touch()
    until(lambda: not (shop / "b.txt").exists())
    sandbox.out("reload")
    (shop.parent / "end").touch()
    until(lambda: "deleted 2 of the project's 2 files" in sandbox.out("report"))
    sandbox.out("undo", "job", "--yes")
    assert (shop / "a.txt").exists()
    assert "before task 1" in sandbox.out("checkpoints")
    assert sandbox.run("checkpoints", "--delete").returncode == 2
    assert sandbox.run("checkpoints", "--delete", "--yes").returncode == 0
    assert "has no checkpoints" in sandbox.out("checkpoints")


def test_send_wait_names_damage_and_deleted_tests_but_exits_with_0(own_sandbox):
    own_sandbox.configure("hysteresisMs = 50\n")
    repository(own_sandbox.project, {"a.txt": "one\n", "test_a.py": "two\n"})
    own_sandbox.run("run", "--detach", "--name", "night", "--mode", "auto", *WORKER)
    reply = own_sandbox.run("send", "night", "--wait", "sh rm a.txt test_a.py")
    assert reply.returncode == 0 and "Run `unstuck undo night --task 1`" in reply.stderr
    assert "It deleted tests" in reply.stderr
