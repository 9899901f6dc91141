"""Agents outlive the shared server, and the next one goes on with them."""

import os
import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.cli.sandbox import Sandbox
from tests.cli.scenes import BOX, dialog
from tests.support.client import PATIENCE_S, UNSTUCK, until
from tests.support.processes import is_running, python, shell
from tests.support.servers import follow, kill, kill_server, suspended

QUICK = {"countdownMs": 0, "approvingMs": 300}


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("kept")) as sandbox:
        sandbox.configure("hysteresisMs = 0\ncheckpoints = false\n")
        # With no agent, the keeper would leave with a killed server.
        sandbox.out("run", "-d", "--name", "anchor", "--", "cat")
        yield sandbox


@pytest.fixture
def box(kept):
    with kept.cleanup_scope():
        yield kept
        client = kept.client()
        client.call("server/pause", paused=False)
        for agent in client.call("agent/list")["agents"]:
            if agent["name"] != "anchor":
                client.call("agent/remove", agentId=agent["agentId"])
    assert (kept.home / "server.log").read_text() == ""


def after_a_kill(box, agent):
    kill_server(agent.client)
    return follow(agent, box.client())


def test_an_alert_that_has_not_arrived_is_sent_by_the_next_server(own_sandbox):
    with socket.create_server(("127.0.0.1", 0)) as service:
        service.settimeout(PATIENCE_S)
        url = f"json://127.0.0.1:{service.getsockname()[1]}/hush"
        own_sandbox.configure(f'alertUrls = ["{url}"]\nalertOn = ["error"]\ncheckpoints = false')
        own_sandbox.out("run", "-d", "--", "sh", "-c", "exit 3")
        with service.accept()[0]:
            kill_server(own_sandbox.client())
        with service.accept()[0] as again, again.makefile("rb") as request:
            assert request.readline().startswith(b"POST /hush ")


def test_an_agent_keeps_what_it_is_and_what_was_set_for_it(box, puppet):
    front = puppet(rows=dialog("make docs"))
    agent = front.spawn(box.client(), origin="here", cols=90, rows=30)
    agent.call("configure", mode="auto", until="04:00", config={"hold": ["make docs"]})
    agent.call("resize", cols=100, rows=20)
    agent.client.call("server/pause", paused=True)
    agent.until_prompt(phase="held")
    before = agent.call("snapshot", screen=True)

    after = after_a_kill(box, agent).call("snapshot", screen=True)
    same = ("agentId", "pid", "name", "origin", "cols", "rows", "approval", "prompt", "screen")
    assert {name: after[name] for name in same} == {name: before[name] for name in same}
    assert (after["attention"], after["prompt"]["guarded"]) == ("prompt", True)
    assert front.keys == b""


def test_ids_never_repeat(box, puppet):
    old = puppet("old", dialog("npm test")).spawn(box.client())
    ids = (old.id, old.until_prompt()["id"])
    old.call("remove")
    kill_server(old.client)
    new = puppet("new", dialog("npm test")).spawn(box.client())
    for was, now in zip(ids, (new.id, new.until_prompt()["id"]), strict=True):
        assert int(now[1:]) > int(was[1:])


def test_a_prompt_that_has_had_its_key_gets_no_other(box, puppet):
    front = puppet(rows=dialog("npm test"))
    agent = front.spawn(box.client(), mode="auto", config={"countdownMs": 0, "approvingMs": 1500})
    front.until_keys(b"1")
    agent = after_a_kill(box, agent)
    assert "key was sent" in agent.until_prompt(phase="held")["hold"]
    assert front.keys == b"1"
    front.show(dialog("npm run lint"))
    until(lambda: front.keys.startswith(b"11"), "a key for the next prompt")


@pytest.mark.parametrize(
    ("verb", "params", "hold"),
    [
        ("cancelCountdown", {}, "cancelled"),
        ("deny", {}, "cancelled|refused"),
        ("input", {"data": "\x1b"}, "refused"),
    ],
)
def test_a_refusal_holds_for_the_same_request_after_a_kill(box, puppet, verb, params, hold):
    front = puppet(rows=dialog("npm test"))
    agent = front.spawn(box.client(), mode="auto", config={"countdownMs": 600_000})
    agent.until_prompt(phase="countdown")
    agent.call(verb, **params)
    agent = after_a_kill(box, agent)
    agent.call("configure", config=QUICK)
    front.show(BOX)
    agent.until(lambda now: now["prompt"] is None)
    front.show(dialog("npm test"))
    reason = agent.until_prompt(phase="held")["hold"]
    assert any(word in reason for word in hold.split("|"))
    assert b"1" not in front.keys


def test_output_waits_for_the_next_server_and_modes_come_back(box, tmp_path):
    go = tmp_path / "go"
    script = (
        rf"printf '\e[?1049h\e[?2004h\e[?1000hbefore \xe2\x82'; until [ -e {go} ]; do sleep 0.02;"
        rf" done; printf '\xac after'; touch {go}.done; exec cat"
    )
    agent = box.client().spawn(*shell(script))
    agent.until_shown("before")
    server = agent.client.call("server/info")["pid"]
    os.kill(server, signal.SIGSTOP)
    go.touch()
    until(go.with_suffix(".done").exists)
    kill(server)
    agent = follow(agent, box.client())
    agent.until_shown("before € after")
    repaint = agent.call("attach")["data"]
    assert all(f"\x1b[?{mode}h" in repaint for mode in (1049, 2004, 1000))


def test_the_screen_is_whole_after_much_output(box):
    script = "for n in $(seq 40); do seq 1500; sleep 0.02; done; echo the end; exec cat"
    agent = box.client().spawn(*shell(script))
    agent.until_shown("the end")
    before = agent.screen()
    assert after_a_kill(box, agent).screen() == before


def test_exit_codes_are_kept_whether_or_not_a_server_saw_them(box, tmp_path):
    client, go = box.client(), tmp_path / "go"
    seen = client.spawn(*shell("echo last words; exit 3"))
    unseen = client.spawn(*shell(f"until [ -e {go} ]; do sleep 0.02; done; echo bye; exit 4"))
    ended = client.spawn("cat")
    ended.call("kill")
    seen.until_state("exited")
    server = client.call("server/info")["pid"]
    os.kill(server, signal.SIGSTOP)
    go.touch()
    until(lambda: not is_running(unseen.pid))
    kill(server)
    client = box.client()
    seen, unseen, ended = (follow(each, client) for each in (seen, unseen, ended))
    assert (seen.until_state("exited")["exitCode"], seen.screen()) == (3, "last words")
    assert (unseen.until_state("exited")["exitCode"], unseen.screen()) == (4, "bye")
    assert [each.call("snapshot")["attention"] for each in (seen, ended)] == ["error", None]
    assert is_running(ended.call("restart")["pid"])


def test_a_removal_that_the_kill_cut_short_is_finished(box):
    stubborn = shell("trap 'echo asked' HUP TERM; echo ready; while :; do sleep 0.05; done")
    agent = box.client().spawn(*stubborn)
    agent.until_shown("ready")
    agent.client.start("agent/remove", agentId=agent.id)
    agent.until_shown("asked")
    kill_server(agent.client)
    until(lambda: [each["name"] for each in box.json("ls")["agents"]] == ["anchor"])
    assert not is_running(agent.pid)


def test_run_top_and_wait_reconnect_after_a_kill_and_a_reload(box, puppet):
    front = puppet()
    run = box.window("run", *front.run_words)
    run.until_shown("Ready.")
    top, wait = box.window("top"), box.window("wait", "front", "--until", "prompt")
    top.until_shown("front")
    before = box.client().call("server/info")
    kill(before["pid"])
    assert box.json("reload")["reloaded"]
    after = box.client().call("server/info")
    assert after["keeperPid"] == before["keeperPid"]
    run.type("x")
    run.until(lambda: front.keys == b"x", "the key")
    front.show(dialog("npm test"))
    run.until_shown("Do you want to proceed?")
    top.until_shown("npm test")
    assert wait.exit_code() == 0


def test_a_reason_in_top_is_typed_on_through_a_kill(box, puppet):
    front = puppet(rows=dialog("rm -rf src"))
    agent = front.spawn(box.client())
    agent.until_prompt()
    top = box.window("top")
    top.until_shown("D deny, saying why")
    top.type("Dkeep ")
    top.until_shown("saying why: keep")
    after_a_kill(box, agent)
    top.type("quiet")
    top.until_shown("saying why: keep quiet")


def test_an_agent_takes_after_the_client_that_starts_it(box, tmp_path):
    (tmp_path / "work").mkdir()
    wrapper = ["nice", "-n", "3", "sh", "-c", 'umask 027; ulimit -Sn 321; exec "$@"', "sh"]
    client = box.client(command=[*wrapper, *UNSTUCK], env=box.env | {"HOME": str(tmp_path)})
    source = (
        "import os, resource; files, _ = resource.getrlimit(resource.RLIMIT_NOFILE); "
        "print(oct(os.umask(0)), files, os.nice(0)); input()"
    )
    agent = client.spawn(*python(source), cwd="~/work")
    agent.until_shown(f"0o27 321 {min(os.nice(0) + 3, 19)}")
    assert agent.first["cwd"] == str(tmp_path / "work")
    agent = after_a_kill(box, agent)
    agent.call("restart")
    agent.until_shown("0o27 321")
    other = box.client().spawn(*python(source))
    other.until_shown(f" {os.nice(0)}")
    assert "0o27 321" not in other.screen()


def test_a_stopped_keeper_holds_up_only_a_spawn(box, puppet):
    client, front = box.client(), puppet()
    agent = front.spawn(client, mode="auto", config={"countdownMs": 0})
    keeper = client.call("server/info")["keeperPid"]
    with suspended(keeper):
        spawn = client.start("agent/spawn", command=["sh", "-c", "exit 3"], name="late")
        agent.call("resize", cols=100, rows=20)
        client.call("server/pause", paused=False)
        front.show(dialog("npm test"))
        front.until_keys(b"1")
        assert client.call("server/info")["keeperPid"] == keeper
    late = client.result(spawn)["agentId"]
    assert client.call("agent/wait", agentId=late, until=["exited"])["exitCode"] == 3


def test_what_is_saved_while_the_keeper_is_stopped_reaches_the_next_server(box, puppet):
    client, front = box.client(), puppet()
    agent = front.spawn(client, mode="auto", config={"countdownMs": 0, "approvingMs": 60_000})
    with suspended(client.call("server/info")["keeperPid"]):
        for cols in (100, 90):
            agent.call("resize", cols=cols, rows=20)
        front.show(dialog("npm test"))
        front.until_keys(b"1")
        client.call("server/pause", paused=False)
        client.call("server/pause", paused=True)
        kill_server(client)
    agent = follow(agent, box.client())
    assert agent.client.call("server/info")["paused"]
    agent.client.call("server/pause", paused=False)
    agent.call("configure", config=QUICK)
    assert "key was sent" in agent.until_prompt(phase="held")["hold"]
    assert (agent.first["cols"], front.keys) == (90, b"1")


def processes_of(client):
    keeper = psutil.Process(client.call("server/info")["keeperPid"])
    return [keeper.pid, *(each.pid for each in keeper.children(recursive=True))]


def until_gone(pids):
    until(lambda: not any(map(is_running, pids)), "the end of every process")


@pytest.mark.parametrize("ending", ["stop", "keeper", "server"])
def test_a_stop_or_a_sigterm_ends_everything_and_leaves_agents_to_resume(own_sandbox, ending):
    client = own_sandbox.client()
    client.spawn("cat", name="worker")
    pids, info = processes_of(client), client.call("server/info")
    if ending == "stop":
        own_sandbox.out("stop")
    else:
        os.kill(info["keeperPid" if ending == "keeper" else "pid"], signal.SIGTERM)
    until_gone(pids)
    assert "brings back worker" in own_sandbox.out("ls")


def test_the_keeper_leaves_with_a_killed_server_that_has_no_agent(own_sandbox):
    client = own_sandbox.client()
    pids = processes_of(client)
    kill_server(client)
    until_gone(pids)


def test_after_the_keeper_is_killed_the_server_goes_on_alone(own_sandbox, puppet):
    client, front = own_sandbox.client(), puppet()
    agent, cat = front.spawn(client, mode="auto", config={"countdownMs": 0}), client.spawn("cat")
    pids = processes_of(client)
    kill(pids[0])
    client.wait(lambda: client.heard("server/changed"))
    assert client.call("server/info")["keeperPid"] is None
    front.show(dialog("npm test"))
    front.until_keys(b"1")
    assert own_sandbox.out("resume") == "Nothing to resume.\n"
    cat.call("input", data="\x04")
    assert cat.until_state("exited")["exitCode"] == 255
    assert client.spawn(*shell("exit 3")).until_state("exited")["exitCode"] == 3
    refusal = own_sandbox.run("reload")
    assert refusal.returncode == 1
    assert "`unstuck stop`, then `unstuck resume`" in refusal.stderr
    assert agent.call("snapshot")["exitCode"] is None
    own_sandbox.out("stop")
    until_gone(pids)


def test_a_server_that_outlives_its_keeper_repeats_no_id_and_passes_on_a_umask(own_sandbox, puppet):
    old = puppet("old", dialog("npm test")).spawn(own_sandbox.client())
    old_prompt = old.until_prompt()
    old = after_a_kill(own_sandbox, old)
    kill(processes_of(old.client)[0])
    old.client.wait(lambda: old.client.heard("server/changed"))
    client = own_sandbox.client(command=["sh", "-c", 'umask 027; exec "$@"', "sh", *UNSTUCK])
    new = puppet("new", dialog("npm test")).spawn(client)
    assert new.id != old.id
    assert new.until_prompt()["id"] != old_prompt["id"]
    client.spawn(*shell("umask; cat")).until_shown("0027")


@pytest.fixture
def breakable(tmp_path):
    """An installation in which every server crashes as it starts, while `broken` exists."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        f"if '--keeper' in sys.orig_argv and os.path.exists({str(tmp_path / 'broken')!r}):\n"
        "    print('a broken installation', file=sys.stderr, flush=True)\n"
        "    os._exit(1)\n"
    )
    return {"PYTHONPATH": str(tmp_path)}


def test_agents_live_through_a_server_that_crashes_at_every_start(own_sandbox, breakable, tmp_path):
    agent = own_sandbox.client(env=own_sandbox.env | breakable).spawn("cat")
    (tmp_path / "broken").touch()
    failed = own_sandbox.run("reload", env=breakable)
    assert failed.returncode == 1
    assert "the new server can't start: a broken installation" in failed.stderr
    kill_server(agent.client)
    listed = own_sandbox.run("ls")
    assert listed.returncode == 1
    assert "can't start: a broken installation" in listed.stderr
    assert is_running(agent.pid)

    (tmp_path / "broken").unlink()
    until(lambda: own_sandbox.run("ls").returncode == 0, "the keeper's next try")
    client = own_sandbox.client()
    pids = processes_of(client)
    assert agent.pid in pids

    (tmp_path / "broken").touch()
    own_sandbox.run("reload", env=breakable)
    kill_server(client)
    own_sandbox.out("stop")
    until_gone(pids)


def test_a_reload_that_fails_in_the_takeover_goes_back_to_the_old_program(own_sandbox, tmp_path):
    agent = own_sandbox.client().spawn("cat")
    (tmp_path / "sitecustomize.py").write_text("import mmap\ndel mmap.mmap\n")
    failed = own_sandbox.run("reload", env={"PYTHONPATH": str(tmp_path)})
    assert failed.returncode == 1
    assert "module 'mmap' has no attribute" in failed.stderr
    assert follow(agent, own_sandbox.client()).pid == agent.pid


def test_a_server_of_another_version_goes_on_from_the_stored_files(own_sandbox, puppet, tmp_path):
    front, config = puppet(rows=dialog("npm test")), {"countdownMs": 60_000}
    agent = front.spawn(own_sandbox.client(), config=config)
    agent.call("configure", mode="auto", config={"hold": ["make docs"]})
    agent.call("send", text="Then the docs", queue=True)
    agent.until_prompt(phase="countdown")
    turns, stored = agent.call("turns")["turns"], own_sandbox.home / "turns.jsonl"
    # An agent's clock stands still while it rests, so its turns may be older than it seems to be.
    stored.write_text(re.sub(r'"timestamp": ?\d+', '"timestamp": 1', stored.read_text()))
    (tmp_path / "sitecustomize.py").write_text(
        "import unstuck.agents.stored.state as s\ns.VERSION += 1\n"
    )
    assert own_sandbox.run("reload", env={"PYTHONPATH": str(tmp_path)}).returncode == 0

    agent = follow(agent, own_sandbox.client())
    assert "server was replaced" in agent.until_prompt(phase="held")["hold"]
    now = agent.call("snapshot")
    assert now["approval"]["mode"] == "auto"
    assert agent.call("turns")["turns"] == turns != []
    assert (now["queue"]["length"], now["queue"]["stopped"]) == (1, False)
    front.show(dialog("make docs"))
    assert agent.until_prompt(other_than=now["prompt"]["id"], phase="held")["guarded"]
    assert front.keys == b""


def test_a_reload_into_another_version_shows_unstored_tasks_first(own_sandbox, puppet, tmp_path):
    agent = puppet(rows=dialog("npm test")).spawn(own_sandbox.client())
    for text in ("Log in with password=hunter2hunter2", "Then the docs"):
        agent.call("send", text=text, queue=True)
    assert own_sandbox.run("reload").stderr == ""
    (tmp_path / "sitecustomize.py").write_text("import unstuck\nunstuck.__version__ = '9.0.0'\n")
    said = own_sandbox.run("reload", env={"PYTHONPATH": str(tmp_path)}).stderr
    assert "hunter2hunter2" in said and "the docs" not in said


def test_a_python_without_its_optional_parts_approves_and_reloads(own_sandbox, puppet, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, select, sys\n"
        "for module, name in (os, 'memfd_create'), (os, 'pidfd_open'), (select, 'poll'):\n"
        "    vars(module).pop(name, None)\n"
        "sys.modules.update(dict.fromkeys(['_sqlite3', '_ctypes', '_bz2', '_lzma']))\n"
    )
    own_sandbox.env["PYTHONPATH"] = str(tmp_path)
    front = puppet()
    front.spawn(own_sandbox.client(), mode="auto", config={"countdownMs": 0})
    own_sandbox.out("reload")
    front.show(dialog("npm test"))
    front.until_keys(b"1")
    assert (own_sandbox.home / "server.log").read_text() == ""


def test_a_server_takes_over_though_its_log_cannot_be_opened(own_sandbox):
    agent = own_sandbox.client().spawn("cat")
    (own_sandbox.home / "server.log").unlink()
    (own_sandbox.home / "server.log").mkdir()
    assert after_a_kill(own_sandbox, agent).pid == agent.pid


def test_a_reload_that_a_stop_overtakes_does_not_say_that_agents_run_on(own_sandbox, tmp_path):
    own_sandbox.client().spawn("cat")
    loading = tmp_path / "loading"
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        f"if '--keeper' in sys.orig_argv: open({str(loading)!r}, 'w'); signal.pause()\n"
    )
    with ThreadPoolExecutor() as pool:
        reload = pool.submit(own_sandbox.run, "reload", env={"PYTHONPATH": str(tmp_path)})
        until(loading.exists, "the new server's start")
        own_sandbox.out("stop")
    assert reload.result().returncode == 1
    assert reload.result().stderr == "unstuck: the shared server is being stopped\n"


def test_the_first_clients_limit_on_files_does_not_limit_the_number_of_agents(own_sandbox):
    limited = ["sh", "-c", 'ulimit -Sn 32; exec "$@"', "sh", *UNSTUCK]
    own_sandbox.client(command=limited).spawn(*shell("ulimit -n; cat")).until_shown("32")
    client = own_sandbox.client()
    for _ in range(8):
        client.spawn("cat")
    assert [agent["exitCode"] for agent in client.call("agent/list")["agents"]] == [None] * 9


def test_a_denial_that_the_audit_log_has_is_not_forgotten(own_sandbox, puppet, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def write(descriptor, data, write=os.write):\n"
        "    written = write(descriptor, data)\n"
        "    if b'A person answered' in data: os.kill(os.getpid(), 9)\n"
        "    return written\n"
        "if '--keeper' in sys.orig_argv: os.write = write\n"
    )
    # So that the denial is read and logged in one step.
    (own_sandbox.home / "profiles").mkdir(parents=True)
    (own_sandbox.home / "profiles/claude.toml").write_text("version = 1\nanswerDelayMs = 0\n")
    client = own_sandbox.client(env=own_sandbox.env | {"PYTHONPATH": str(tmp_path)})
    front, server = puppet(rows=dialog("npm test")), client.call("server/info")["pid"]
    agent = front.spawn(client, mode="auto", config={"countdownMs": 600_000})
    agent.until_prompt(phase="countdown")
    client.start("agent/deny", agentId=agent.id)
    until_gone([server])
    assert '"deny"' in (own_sandbox.home / "audit.jsonl").read_text()
    assert follow(agent, own_sandbox.client()).call("snapshot")["approval"]["phase"] == "held"
    assert front.keys == b""


def test_a_reload_replaces_a_server_that_hangs(own_sandbox):
    agent = own_sandbox.client().spawn("cat")
    os.kill(agent.client.call("server/info")["pid"], signal.SIGSTOP)
    own_sandbox.out("reload")
    assert follow(agent, own_sandbox.client()).pid == agent.pid


@pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limit")
def test_an_agent_whose_state_could_not_be_saved_comes_back_in_manual(own_sandbox):
    client = own_sandbox.client()
    agent = client.spawn("cat", mode="unattended")
    agent.call("send", text="Update the changelog", queue=True)
    server = psutil.Process(client.call("server/info")["pid"])
    server.rlimit(psutil.RLIMIT_FSIZE, (10, psutil.RLIM_INFINITY))
    agent.call("configure", config={"hold": ["make"]})
    now = after_a_kill(own_sandbox, agent).first
    assert now["approval"]["mode"] == "manual"
    assert (now["queue"]["next"], now["queue"]["stopped"]) == ("Update the changelog", True)
    assert "state was lost" in own_sandbox.out("log")
