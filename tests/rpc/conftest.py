import sys

import pytest

from tests.support import puppet as stand_in
from tests.support.client import Client

PUPPET = (sys.executable, stand_in.__file__)


@pytest.fixture
def client(home, project):
    with Client(home, cwd=project) as client:
        yield client


@pytest.fixture
def puppet(client):
    """Starts a stand-in for Claude Code, and has it ask for a command if one is given."""

    def start(command=None, **params):
        # It changes no file, so checkpoints would only cost time.
        config = {"checkpoints": False} | (params.pop("config", None) or {})
        agent = client.spawn(*PUPPET, cliType="claude", config=config, **params)
        agent.until(lambda now: now["atInputBox"])
        if command:
            agent.call("send", text=f"run {command}")
        return agent

    return start
