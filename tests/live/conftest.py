import pytest

from tests.support.client import Client
from tests.support.live import LABS, real_cli


@pytest.fixture(params=LABS)
def lab(request):
    with real_cli(request.param) as lab:
        yield lab


@pytest.fixture
def client(lab):
    with Client(lab.root / "unstuck", env=lab.env) as client:
        yield client


@pytest.fixture
def start(lab, client):
    def start(**params):
        return client.spawn(*lab.command, cwd=str(lab.project), **params)

    return start
