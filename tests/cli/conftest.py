import pytest

from tests.cli.sandbox import Sandbox
from tests.cli.scenes import BOX, Puppet
from tests.support.client import RpcError
from unstuck.errors import Code


@pytest.fixture(scope="session")
def shared_sandbox(tmp_path_factory):
    """One shared server for the tests that leave it running, since each start costs a second."""
    with Sandbox(tmp_path_factory.mktemp("sandbox")) as sandbox:
        sandbox.configure("hysteresisMs = 0\ncheckpoints = false\n")
        sandbox.observer = sandbox.client()
        yield sandbox


@pytest.fixture
def sandbox(shared_sandbox):
    with shared_sandbox.cleanup_scope():
        yield shared_sandbox
    observer = shared_sandbox.observer
    observer.call("server/pause", paused=False)
    for agent in observer.call("agent/list")["agents"]:
        try:
            observer.call("agent/remove", agentId=agent["agentId"], discardTasks=True)
        except RpcError as error:
            # The request of a `run` that has just closed may have come first.
            if error.code != Code.UNKNOWN_AGENT:
                raise
    # An allowed command would pass the guard in whichever test comes next.
    for entry in observer.call("learned/list")["entries"]:
        observer.call("learned/forget", id=entry["id"])


@pytest.fixture
def observer(sandbox):
    return sandbox.observer


@pytest.fixture
def own_sandbox(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def puppet(tmp_path):
    return lambda name="front", rows=BOX: Puppet(tmp_path, name, rows)
