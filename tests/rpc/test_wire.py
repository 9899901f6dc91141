"""Every request gets a reply, and one bad message costs no other."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.client import UNSTUCK, Client, RpcError
from tests.support.processes import is_running
from unstuck.wire.framing import FrameReader, encode
from unstuck.wire.methods import REQUESTS

LIST = encode({"jsonrpc": "2.0", "id": 0, "method": "agent/list"})


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Client(tmp_path_factory.mktemp("wire") / "home") as client:
        bystander = client.spawn("cat")
        yield client
        assert is_running(bystander.pid)


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (framed(b"{not json"), -32700, "not JSON"),
        (framed(b'"\xff"'), -32700, "not JSON"),
        (framed(b""), -32700, "not JSON"),
        (framed(b'{"id": NaN}'), -32700, "NaN"),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "agent/list"}\n', -32700, "Content-Length"),
        (b"Content-Length: many\r\n\r\n{}", -32700, "Content-Length"),
        (b"Content-Length: 5000\r\n\r\n{}", -32700, "shorter"),
        (b'Content-Length: 3\r\n\r\n{"jsonrpc": "2.0"}', -32700, "not JSON"),
        (b"Content-Length: 1000000000000\r\n\r\n", 1006, "size"),
        (b"\x00" * 20_000, -32700, "Content-Length"),
        (framed(b"[]"), -32600, "batches"),
        (framed(b"7"), -32600, "object"),
        (framed(b'{"jsonrpc": "2.0", "id": [], "method": "agent/list"}'), -32600, "id"),
        (framed(b"[" * 100_000), 1006, "nesting"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_broken_message_is_refused_and_the_next_is_served(client, data, code, cause):
    client.strays.clear()
    client.write(data)
    assert len(client.call("agent/list")["agents"]) == 1
    assert client.strays[0]["code"] == code
    assert cause in client.strays[0]["message"]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"method": "agent/list"}, -32600),
        ({"jsonrpc": "2.0"}, -32600),
        ({"jsonrpc": "2.0", "method": "exit"}, -32601),
        ({"jsonrpc": "2.0", "method": "agent/kill"}, -32602),
        ({"jsonrpc": "2.0", "method": "agent/kill", "params": ["a1"]}, -32602),
        ({"jsonrpc": "2.0", "method": "initialize", "params": 7}, -32602),
        (
            {"jsonrpc": "2.0", "method": "agent/list", "params": json.loads("[" * 70 + "]" * 70)},
            1006,
        ),
    ],
)
def test_a_broken_request_is_refused_by_its_id(client, message, code):
    client.write(encode({"id": "mine", **message}))
    with pytest.raises(RpcError) as refusal:
        client.result("mine")
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("method", "params", "code", "cause"),
    [
        ("agent/aprove", {}, -32601, "did you mean agent/approve"),
        ("agent/spawn", {"command": "ls"}, -32602, "command: expected a list"),
        ("agent/spawn", {"command": []}, -32602, "command: must not be empty"),
        ("agent/spawn", {"command": ["ls", 1]}, -32602, "command[1]"),
        ("agent/spawn", {"command": ["ls\0"]}, -32602, "command[0]"),
        ("agent/spawn", {"command": ["ls"], "cdw": "/"}, -32602, "did you mean cwd"),
        ("agent/spawn", {"command": ["ls"], "env": {"A=B": "1"}}, -32602, "env"),
        ("agent/spawn", {"command": ["ls"], "env": {"A": 1}}, -32602, "env.A"),
        ("agent/spawn", {"command": ["ls"], "cols": 0}, -32602, "cols"),
        ("agent/spawn", {"command": ["ls"], "cols": 70_000}, 1006, "cols"),
        ("agent/spawn", {"command": ["ls"], "mode": "yolo"}, -32602, "mode"),
        ("agent/spawn", {"command": ["ls"], "until": "noonish"}, -32602, "until"),
        ("agent/spawn", {"command": ["ls"], "cliType": "claud"}, -32602, "claude"),
        ("agent/spawn", {"command": ["ls"], "config": {"countdownMS": 1}}, -32602, "countdownMs"),
        ("agent/spawn", {"command": ["ls"], "config": {"hold": ["("]}}, -32602, "config.hold[0]"),
        ("agent/spawn", {"command": ["no-such-program"]}, 1003, "no-such-program"),
        ("agent/spawn", {"command": ["/etc/passwd"]}, 1003, "not an executable"),
        ("agent/spawn", {"command": ["ls"], "cwd": "/no/such"}, 1003, "/no/such"),
        ("agent/spawn", {"command": ["ls", "x" * 200_000]}, 1003, "too long"),
        ("agent/approve", {"agentId": "a1", "force": "false"}, -32602, "force"),
        ("agent/approve", {"agentId": "a1"}, 1002, "No prompt"),
        ("agent/approve", {"agentId": "a99"}, 1001, "a99"),
        ("agent/input", {"agentId": "a1", "data": "x" * 3_000_000}, 1006, "queued input"),
        ("agent/wait", {"agentId": "a1", "until": []}, -32602, "until"),
        ("agent/wait", {"agentId": "a1", "until": ["ready"]}, -32602, "until[0]"),
        ("agent/wait", {"agentId": "a1", "until": "prompt", "timeoutMs": 1}, 1007, "Timed out"),
        ("learned/forget", {"id": "../config"}, -32602, "id"),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_bad_params_get_an_error_that_names_the_cause(client, method, params, code, cause):
    error = client.error(method, **params)
    assert error.code == code
    assert cause in error.message
    assert "Traceback" not in str(error.error)


def test_every_method_of_the_schema_is_served(client):
    for method in REQUESTS:
        assert client.error(method, noSuchField=1).code == -32602


@pytest.mark.parametrize("requests", [b"", LIST, LIST.lower().replace(b"\r", b"")])
def test_stdio_may_be_files(home, tmp_path, requests):
    (tmp_path / "in").write_bytes(requests)
    with (tmp_path / "in").open() as source, (tmp_path / "out").open("wb") as sink:
        env = {"UNSTUCK_HOME": str(home)}
        subprocess.run([*UNSTUCK, "serve"], stdin=source, stdout=sink, env=env, check=True)
    replies = [json.loads(body) for body in FrameReader().feed((tmp_path / "out").read_bytes())]
    assert [reply["result"] for reply in replies] == ([{"agents": []}] if requests else [])


JUNK = st.lists(
    st.sampled_from(
        [b"\r\n", b"\n", b"{}", b"Content-Type: x", b"Content-Length:", b" 1x", b"\xff"]
    )
).map(b"".join)


@settings(max_examples=300)
@given(JUNK, st.integers(1, 80))
def test_framing_finds_the_next_message_however_the_bytes_are_split(junk, size):
    stream, reader = junk + LIST + LIST, FrameReader()
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    bodies = [frame for piece in pieces for frame in reader.feed(piece) if isinstance(frame, bytes)]
    assert bodies == [LIST.partition(b"\r\n\r\n")[2]] * 2
