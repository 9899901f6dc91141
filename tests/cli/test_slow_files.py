"""A CLI's files are read beside the server, so a slow disk holds nobody up."""

import json
import os
import shlex
from contextlib import suppress

import pytest

from tests.agents.test_conversations import CLEARED, Home
from tests.support.client import until


@pytest.fixture
def claude(sandbox, puppet, tmp_path):
    """An agent whose file of its conversation is a pipe, so a read lasts until the test writes."""
    program, pipe = tmp_path / "claude", tmp_path / "pipe"
    Home(tmp_path).store(CLEARED)
    (tmp_path / ".claude/sessions").mkdir()
    os.mkfifo(pipe)
    program.write_text(
        '#!/bin/sh\necho "$@" >> ~/starts\n[ -e ~/pipe ] && ln ~/pipe ~/.claude/sessions/$$.json\n'
        f"exec {shlex.join(puppet().command)}\n"
    )
    program.chmod(0o700)
    env = {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": None}
    # The file is first read when the agent is idle.
    config = {"hooks": False, "idleThresholdMs": 300}
    return sandbox.client().spawn(str(program), env=env, config=config)


def opened_by_a_reader(pipe):
    with suppress(OSError):
        return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
    return None


def test_a_restart_waits_for_the_conversation_and_nothing_else_does(claude, tmp_path):
    pipe, starts = tmp_path / "pipe", tmp_path / "starts"
    with os.fdopen(until(lambda: opened_by_a_reader(pipe)), "w") as file:
        restart = claude.client.start("agent/restart", agentId=claude.id)
        assert claude.call("snapshot")["pid"] == claude.pid
        for link in (pipe, *tmp_path.glob(".claude/sessions/*")):
            link.unlink()
        json.dump({"sessionId": CLEARED, "startedAt": 10**13}, file)
    claude.client.result(restart)
    until(lambda: starts.read_text().endswith(f"--resume {CLEARED}\n"), "the resumed start")
