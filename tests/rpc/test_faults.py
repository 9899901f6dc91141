"""Each fault has a defined result, and touches no other agent."""

import os
import resource
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.client import Client, until
from tests.support.environment import linux_only
from tests.support.processes import is_running, lasting_descriptors, python, shell

QUICK = {"countdownMs": 0}
ASKS = shell('read -p "Continue? [y/N] " reply; echo "got $reply"; cat')
STUBBORN_FAMILY = shell(
    """
    trap '' HUP TERM INT
    sleep 600 & echo $! >> pids
    (setsid sleep 600 & echo $! >> pids)
    env -i nohup sleep 600 > /dev/null & echo $! >> pids
    echo $$ >> pids; echo ready; wait
    """
)


def approves_a_prompt(client):
    client.spawn(*ASKS, mode="auto", config=QUICK).until_shown("got y")


@pytest.mark.parametrize("ending", ["kill", "restart", "eof", "SIGTERM", "SIGINT", "SIGHUP"])
def test_nothing_is_left_of_a_process_tree_that_ignores_signals(client, project, ending):
    agent = client.spawn(*STUBBORN_FAMILY)
    agent.until_shown("ready")
    family = [int(pid) for pid in (project / "pids").read_text().split()]
    assert sum(map(is_running, family)) == 4
    if ending in ("kill", "restart"):
        agent.call(ending)
    elif ending == "eof":
        assert client.close() == 0
    else:
        client.process.send_signal(getattr(signal, ending))
        assert client.process.wait() == 0
    assert not any(map(is_running, family))


def test_an_exit_is_seen_while_a_descendant_holds_the_terminal(client):
    agent = client.spawn(*shell("trap '' HUP; sleep 600 & echo $!"))
    agent.until_state("exited")
    descendant = int(agent.screen())
    assert is_running(descendant)
    client.close()
    assert not is_running(descendant)


def test_a_frozen_agent_stalls_and_can_be_restarted_and_killed(puppet):
    timers = {"thinkingStallMs": 300, "stalledUnhealthyMs": 300, "hysteresisMs": 0}
    agent = puppet(config=timers)
    agent.call("send", text="think")
    os.kill(agent.pid, signal.SIGSTOP)
    assert (
        agent.until(lambda now: now["health"]["status"] == "unhealthy")["activity"]["state"]
        == "stalled"
    )
    os.kill(agent.call("restart")["pid"], signal.SIGSTOP)
    assert agent.call("kill")["activity"]["state"] == "exited"


def test_a_frozen_agent_gets_no_second_key(puppet):
    agent = puppet("npm test", config=QUICK | {"approvingMs": 100})
    agent.until_prompt()
    os.kill(agent.pid, signal.SIGSTOP)
    agent.call("configure", mode="auto")
    agent.until(lambda now: "not read" in (now["prompt"]["hold"] or ""))
    assert agent.keys == ["1"]


@linux_only
def test_a_killed_server_hangs_up_on_its_agents_and_leaves_its_files_whole(home, client):
    approves_a_prompt(client)
    pid = client.call("agent/list")["agents"][0]["pid"]
    client.process.kill()
    until(lambda: not is_running(pid))
    with Client(home) as successor:
        assert [each["keys"] for each in successor.call("agent/history")["actions"]] == ["y\r"]


def make_full(client, home):
    psutil.Process(client.process.pid).rlimit(resource.RLIMIT_FSIZE, (10, 10))


def make_unwritable(client, home):
    """Permissions don't stop root, but a folder where a file should be stops everyone."""
    for name in ("audit.jsonl", "timeline.jsonl"):
        (home / name).mkdir(parents=True)
    home.chmod(0o500)


@pytest.mark.parametrize("spoil", [make_full, make_unwritable])
def test_without_a_state_folder_automation_holds_and_a_person_can_answer(client, home, spoil):
    spoil(client, home)
    agent = client.spawn(*ASKS, mode="auto", config=QUICK)
    prompt = agent.until_prompt(phase="held")
    assert "audit.jsonl" in prompt["hold"]
    assert agent.keys == []
    agent.call("approve")
    agent.until_shown("got y")


@linux_only
def test_with_no_descriptors_left_a_spawn_is_refused_and_agents_carry_on(client):
    agent, server = client.spawn(*ASKS), psutil.Process(client.process.pid)
    agent.until_prompt()
    usual, open_before = server.rlimit(resource.RLIMIT_NOFILE), lasting_descriptors(client)
    for spare in (0, 1, 3, 10):
        server.rlimit(resource.RLIMIT_NOFILE, (open_before + spare, usual[1]))
        error = client.error("agent/spawn", command=["cat"])
        assert (error.code, lasting_descriptors(client)) == (1003, open_before)
        assert "open files" in error.message
    server.rlimit(resource.RLIMIT_NOFILE, (open_before, usual[1]))
    agent.call("approve")
    agent.until_shown("got y")
    assert agent.call("kill")["activity"]["state"] == "exited"
    server.rlimit(resource.RLIMIT_NOFILE, usual)
    approves_a_prompt(client)


@pytest.mark.parametrize("text", ["no shebang", "#!/no/such/shell"])
def test_a_failed_start_leaks_nothing(client, project, text):
    (project / "bad").write_text(text)
    (project / "bad").chmod(0o755)
    client.call("agent/list")
    server = psutil.Process(client.process.pid)
    open_before = lasting_descriptors(client)
    assert "#!" in client.error("agent/spawn", command=["./bad"]).message
    assert (lasting_descriptors(client), server.children()) == (open_before, [])


@pytest.mark.parametrize(
    "patch",
    [
        "import unstuck.detect.sampler as part\nreal = part.read_screen\n"
        "part.read_screen = lambda view, *a: 1 / 0 if 'BUG' in view.rows else real(view, *a)",
        "from unstuck.detect.activity import ActivityTracker as T\nreal = T.observe\n"
        "T.observe = lambda s, r, *a, **k: 1 / 0 if 'BUG' in r.content else real(s, r, *a, **k)",
        "from unstuck.terminal import Terminal as T\nreal = T.feed\n"
        "T.feed = lambda self, text: 1 / 0 if 'BUG' in text else real(self, text)",
    ],
    ids=["profile", "tracker", "terminal"],
)
def test_a_bug_in_one_agents_detector_is_shown_and_touches_no_other(home, patch):
    with Client(home, patch=patch) as client:
        victim = client.spawn(*shell("echo BUG; cat"))
        victim.until(lambda now: "ZeroDivisionError" in (now["health"]["reason"] or ""))
        approves_a_prompt(client)
        assert "ZeroDivisionError" in client.log
        assert victim.call("kill")["activity"]["state"] == "exited"


def test_without_proc_no_blind_key_is_sent_and_the_rest_works(home):
    patch = "import pathlib, unstuck.process.probes as p\np.PROC = pathlib.Path('/no/proc')"
    with Client(home, patch=patch) as client:
        timers = {"watchdogMs": 100, "ladderStepMs": 50, "promptDetectedMs": 200}
        silent = client.spawn("cat", mode="unattended", config=timers)
        unsure = client.spawn(*shell('read -p "Shall I carry on? "'), mode="auto", config=timers)
        silent.until_action("escalate")
        unsure.until_prompt(phase="held")
        approves_a_prompt(client)
        assert silent.keys == unsure.keys == []


@pytest.mark.parametrize(
    ("flood", "megabytes", "drawn"),
    [
        ("exec yes", 2, True),
        ("exec cat /dev/urandom", 1, True),
        ("printf '\\e]0;'; exec tr -c x x < /dev/zero", 10, False),
    ],
    ids=["yes", "random", "title"],
)
@linux_only
def test_a_flood_to_a_client_that_has_stopped_reading_blocks_nobody(
    client, project, flood, megabytes, drawn
):
    server = psutil.Process(client.process.pid)
    loud = client.spawn(*shell(f"read; {flood}"), attach=True)
    script = 'read; read -p "Continue? [y/N] " reply; touch approved; cat'
    quiet = client.spawn(*shell(script), mode="auto", config=QUICK)
    client.reading.clear()
    client.notify("agent/input", agentId=loud.id, data="\r")

    def after_writing(megabytes):
        until(lambda: psutil.Process(loud.pid).io_counters().write_chars > megabytes << 20)
        return server.memory_info().rss

    early = after_writing(megabytes)
    client.notify("agent/input", agentId=quiet.id, data="\r")
    until((project / "approved").exists)
    assert after_writing(3 * megabytes) - early < 6 << 20

    client.reading.set()
    loud.call("kill")
    assert any(each["reset"] for each in client.heard("agent/output")) == drawn


def test_a_client_that_never_reads_stderr_blocks_nobody(home):
    patch = "import logging, unstuck.rpc.hub as h\nreal = h.Hub.info\n"
    patch += "h.Hub.info = lambda self: logging.error('x' * 100_000) or real(self)"
    command = python(f"{patch}\nimport unstuck.__main__")
    with Client(home, command=command, stderr=subprocess.PIPE) as client:
        assert len({client.call("server/info")["pid"] for _ in range(5)}) == 1
    client.process.stderr.close()


def test_the_number_of_agents_is_limited(home):
    with Client(home, patch="import unstuck.limits as l\nl.AGENTS = l.EXITED_AGENTS = 2") as client:
        for _ in range(4):
            client.spawn("true").until_state("exited")
        client.spawn("cat")
        client.spawn("cat")
        assert client.error("agent/spawn", command=["cat"]).code == 1006
        assert len(client.call("agent/list")["agents"]) == 4


def test_the_core_imports_nothing_that_does_io():
    source = (
        "import sys, unstuck.session.session\n"
        "print(*(name for name in sys.modules if name.split('.')[0] in"
        " ('asyncio', 'pygls', 'ptyprocess', 'psutil', 'subprocess', 'socket')"
        " or name.startswith(('unstuck.agents', 'unstuck.store', 'unstuck.rpc', 'unstuck.cli'))))"
    )
    assert subprocess.check_output([sys.executable, "-c", source], text=True).split() == []


def test_a_child_that_ends_as_the_loop_closes_prints_no_traceback(home):
    patch = (
        "import signal\n"
        "from asyncio.selector_events import BaseSelectorEventLoop as Loop\n"
        "def close(loop, close=Loop.close):\n"
        "    close(loop)\n"
        "    signal.raise_signal(signal.SIGCHLD)\n"
        "Loop.close = close"
    )
    with Client(home, patch=patch) as client:
        client.call("server/info")
        assert (client.close(), client.log) == (0, "")
