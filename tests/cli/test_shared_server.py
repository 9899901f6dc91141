"""The shared server's life: who starts it, who may reach it, and what ends it."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading

import psutil
import pytest

from tests.cli.sandbox import Sandbox
from tests.cli.scenes import dialog
from tests.support.client import RpcError, until
from tests.support.servers import kill_with_keeper
from unstuck.cli.client import daemon_log, shared
from unstuck.errors import UnstuckError
from unstuck.process import shared_socket
from unstuck.wire.framing import FrameReader, encode
from unstuck.wire.server import PROTOCOL_REVISION

IN_A_SERVER = (
    "import os, sys\nif '--keeper' in sys.orig_argv: os.register_at_fork(after_in_child=lambda: {})"
)


def has_gone(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_clients_that_start_at_once_get_one_private_server(tmp_path):
    with Sandbox(tmp_path, home="too-long-for-a-socket-address/" * 5) as sandbox:
        (sandbox.home / "run").mkdir(mode=0o755, parents=True)
        (sandbox.home / "run/server.sock").write_text("left behind")
        clients = [sandbox.client() for _ in range(4)]
        (pid,) = {client.call("server/info")["pid"] for client in clients}
        assert (sandbox.home / "run").stat().st_mode & 0o777 == 0o700
        assert (sandbox.home / "server.log").stat().st_mode & 0o777 == 0o600
        # Nothing that ends a client's session, group or tree can reach it.
        server = psutil.Process(pid)
        assert os.getsid(pid) != os.getsid(0)
        assert not {client.process.pid for client in clients} & {p.pid for p in server.parents()}
        assert (server.terminal(), server.cwd()) == (None, "/")
        server.send_signal(signal.SIGHUP)
        assert clients[0].call("server/info")["shared"] is True


def test_an_agent_gets_its_clients_folder_and_environment_and_outlives_it(
    sandbox, observer, tmp_path
):
    client = sandbox.client(env=sandbox.env | {"FLAVOUR": "plum"}, cwd=tmp_path)
    agent = client.spawn("sh", "-c", 'echo "$FLAVOUR"; exec cat', cols=300)
    agent.until_shown("plum")
    assert client.strays == []
    assert client.close() == 0
    after = observer.call("agent/snapshot", agentId=agent.id)
    assert (after["pid"], after["exitCode"], after["cwd"]) == (agent.pid, None, str(tmp_path))


def test_lsp_exit_ends_only_its_own_bridge(sandbox, observer):
    client = sandbox.client()
    client.call("initialize", processId=None, capabilities={})
    client.call("shutdown")
    client.notify("exit")
    assert client.process.wait(60) == 0
    assert observer.call("server/info")["shared"]


def test_a_request_piped_in_is_answered(sandbox):
    request = encode({"jsonrpc": "2.0", "id": 1, "method": "agent/list"}).decode()
    reply = sandbox.out("serve", "--shared", stdin=request)
    assert reply.count("Content-Length") == 1
    assert '"result":{"agents":[]}' in reply


def test_of_two_clients_that_answer_one_prompt_one_wins(sandbox, observer, puppet):
    front = puppet(rows=dialog("npm test"))
    agent, rival = front.spawn(observer), sandbox.client()
    prompt = {"agentId": agent.id, "promptId": agent.until_prompt()["id"]}
    rival.call("server/info")
    codes = []
    for client, request in [(c, c.start("agent/approve", **prompt)) for c in (observer, rival)]:
        try:
            client.result(request)
        except RpcError as error:
            codes.append(error.code)
    assert codes == [1002]
    front.until_keys(b"1")


def test_stop_asks_only_on_a_terminal_and_resume_brings_agents_back(own_sandbox):
    client = own_sandbox.client()
    agent = client.spawn("cat", name="worker")
    window = own_sandbox.window("stop")
    window.until_shown("This ends worker. Stop? [y/N]")
    window.type("\r")
    assert window.exit_code() == 1
    assert not has_gone(agent.pid)
    assert own_sandbox.json("stop") == {"stopped": True}
    assert has_gone(agent.pid)
    assert client.process.wait(60) == 1
    assert "the server has ended" in client.log
    assert own_sandbox.out("resume") == f"worker: resumed as a1 in {own_sandbox.project}\n"
    assert own_sandbox.out("resume") == "Nothing to resume.\n"


def test_after_a_power_cut_agents_are_named_and_come_back_paused(own_sandbox):
    client = own_sandbox.client()
    client.spawn("cat", name="worker", mode="auto")
    client.call("server/pause", paused=True)
    kill_with_keeper(client)
    assert own_sandbox.out("ls") == "No agents. `unstuck resume` brings back worker.\n"
    assert "brings back worker" in own_sandbox.run("wait", "worker").stderr
    assert "Automation is paused" in own_sandbox.out("resume")
    assert own_sandbox.out("mode", "worker") == "worker: auto (paused)\n"


def test_resume_names_a_damaged_record(own_sandbox):
    record = own_sandbox.home / "agents" / "torn.json"
    record.parent.mkdir(parents=True)
    record.write_text("{")
    done = own_sandbox.run("resume")
    assert (done.returncode, done.stderr) == (1, f"unstuck: {record}: can't be read\n")


def test_stop_ends_a_server_that_does_not_answer(own_sandbox):
    client = own_sandbox.client()
    agent, info = client.spawn("cat"), client.call("server/info")
    os.kill(info["pid"], signal.SIGSTOP)
    own_sandbox.out("stop", "--yes")
    until(lambda: all(map(has_gone, (info["pid"], info["keeperPid"], agent.pid))), "the end")


def test_it_leaves_when_nobody_needs_it(own_sandbox):
    own_sandbox.configure("serverIdleMs = 200\n")
    client = own_sandbox.client()
    pid = client.call("server/info")["pid"]
    client.close()
    until(lambda: has_gone(pid), "the server's end")


def test_a_client_that_meets_a_stopping_server_starts_the_next(own_sandbox):
    (own_sandbox.home / "run").mkdir(mode=0o700, parents=True)
    with shared_socket.listen_at(own_sandbox.home / "run/server.sock") as stopping:
        stopping.settimeout(60)
        client = threading.Thread(target=own_sandbox.run, args=("run", "-d", "--", "cat"))
        client.start()
        for _ in range(2):
            stopping.accept()[0].close()
    client.join()
    assert len(own_sandbox.client().call("agent/list")["agents"]) == 1


@pytest.mark.parametrize(
    ("module", "source", "cause"),
    [
        ("pygls", "raise ImportError('a broken\\nserver')", "ImportError: a broken server"),
        ("ptyprocess", "raise ImportError('a broken keeper')", "ImportError: a broken keeper"),
        ("pygls", "import os; os._exit(7)", "it exited with status 7"),
        ("pygls", "import os; os.kill(os.getpid(), 9)", "it was ended by signal 9, Killed"),
        ("sitecustomize", IN_A_SERVER.format("os.kill(os.getpid(), 9)"), "each server was killed"),
        ("sitecustomize", IN_A_SERVER.format("os.kill(os.getpid(), 14)"), "it was ended by signal"),
    ],
)
def test_a_server_that_cannot_start_is_explained_without_a_log(
    own_sandbox, tmp_path, module, source, cause
):
    own_sandbox.configure("")
    (own_sandbox.home / "server.log").symlink_to(os.devnull)
    (tmp_path / f"{module}.py").write_text(source)
    done = own_sandbox.run("serve", "--shared", env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1
    assert f"did not start: {cause}" in done.stderr


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path))
    return tmp_path


@contextlib.contextmanager
def older_server(**info):
    """Answers one hello, and yields all that it was sent."""
    heard, listeners = [], []
    shared_socket.connect_or_start(lambda listener: listeners.append(listener.dup())).close()
    listeners[0].accept()[0].close()

    def serve():
        with listeners[0], listeners[0].accept()[0] as peer:
            frames = FrameReader()
            while data := peer.recv(1 << 20):
                for body in frames.feed(data):
                    heard.append(body)
                    peer.sendall(encode({"jsonrpc": "2.0", "id": 1, "result": info}))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    yield heard
    thread.join(60)


def test_an_older_server_is_named_and_left_running(home, capsys):
    with older_server(version="0.0.1", protocolVersion=1, keeperPid=7) as heard:
        shared.join(revision=0).socket.close()
    assert "the shared server is Unstuck 0.0.1" in capsys.readouterr().err
    assert len(heard) == 1


def test_a_server_that_lacks_fields_is_refused_with_the_way_out(home):
    assert shared.PROTOCOL_REVISION == PROTOCOL_REVISION
    with (
        older_server(version="0.2.0", protocolVersion=1, keeperPid=7) as heard,
        pytest.raises(UnstuckError, match=r"too old.*`unstuck reload`"),
    ):
        shared.join_or_start()
    assert len(heard) == 1


def test_a_server_from_before_the_keeper_is_refused_with_the_way_out(home):
    with (
        older_server(version="0.1.0", protocolVersion=1) as heard,
        pytest.raises(UnstuckError, match="`unstuck stop`, then `unstuck resume`"),
    ):
        shared.join_or_start(revision=0)
    assert len(heard) == 1


def test_a_server_of_another_protocol_is_refused_and_left_running(home):
    with (
        older_server(version="0.0.1", protocolVersion=0, keeperPid=7) as heard,
        pytest.raises(UnstuckError, match="can't talk"),
    ):
        shared.join_or_start()
    assert len(heard) == 1


def test_another_users_folder_or_server_is_refused(home, monkeypatch):
    (home / "run").mkdir()
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert shared_socket.peer_is_this_user(ours)
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        assert not shared_socket.peer_is_this_user(ours)
    with pytest.raises(UnstuckError, match="belongs to another user"):
        shared_socket.connect()


def test_a_link_in_place_of_the_folder_is_refused(home):
    (home / "run").symlink_to(home)
    with pytest.raises(UnstuckError, match="not a link"):
        shared_socket.connect()


def test_the_log_is_bounded(home):
    start = f"import logging, {daemon_log.__name__} as log; log.LOG_BYTES = 10_000"
    script = f"{start}; log.start_log()\nfor _ in range(400): logging.error('x' * 100)"
    subprocess.run([sys.executable, "-c", script], check=True)
    logs = list(home.glob("server.log*"))
    assert len(logs) == 2
    assert all(0 < log.stat().st_size <= 10_000 for log in logs)
    assert all(log.stat().st_mode & 0o777 == 0o600 for log in logs)
