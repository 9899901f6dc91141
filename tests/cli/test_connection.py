"""How long the command line waits for a reply."""

import socket

import pytest

from unstuck.cli.client.connection import Connection, NoAnswer
from unstuck.wire.framing import encode

SILENCE = None


@pytest.fixture
def call(monkeypatch):
    """Makes request 1 of a server that in each wait is silent, or replies to that request id."""

    def call(method, *script):
        steps, (ours, theirs) = iter(script), socket.socketpair()
        with theirs, Connection(ours) as connection:

            def receive_within(_seconds):
                if (request_id := next(steps)) is not SILENCE:
                    theirs.sendall(encode({"id": request_id, "result": request_id}))
                    connection.receive()
                return request_id is not SILENCE

            monkeypatch.setattr(connection, "receive_within", receive_within)
            connection.listener = pytest.fail
            return connection.call(method)

    return call


@pytest.mark.parametrize("method", ["agent/spawn", "agent/diff", "agent/undo", "agent/remove"])
def test_slow_git_is_waited_for_while_the_server_answers(call, method):
    assert call(method, SILENCE, 2, SILENCE, 3, 1) == 1
    with pytest.raises(NoAnswer, match=method):
        call(method, SILENCE, 2, SILENCE, SILENCE)


def test_other_requests_get_one_wait(call):
    with pytest.raises(NoAnswer):
        call("agent/list", SILENCE)
