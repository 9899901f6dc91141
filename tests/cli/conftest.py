import pytest

from tests.cli.desk import Desk
from tests.cli.scenes import BOX, Puppet


@pytest.fixture(scope="session")
def shared_desk(tmp_path_factory):
    """One shared server for the tests that leave it running, since each start costs a second."""
    with Desk(tmp_path_factory.mktemp("desk")) as desk:
        desk.configure("hysteresisMs = 0\n")
        desk.observer = desk.client()
        yield desk


@pytest.fixture
def desk(shared_desk):
    with shared_desk.tidied():
        yield shared_desk
    observer = shared_desk.observer
    observer.call("server/pause", paused=False)
    for agent in observer.call("agent/list")["agents"]:
        observer.call("agent/remove", agentId=agent["agentId"])


@pytest.fixture
def observer(desk):
    return desk.observer


@pytest.fixture
def own_desk(tmp_path):
    with Desk(tmp_path) as desk:
        yield desk


@pytest.fixture
def puppet(tmp_path):
    return lambda name="front", rows=BOX: Puppet(tmp_path, name, rows)
