import pytest

from tests.support.client import Client
from tests.support.live import LABS, real_cli

# On a busy machine a CLI draws nothing for many seconds, and these would act on that silence.
SLOW_START = {"watchdogMs": 60_000, "selfHealMs": 60_000}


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
    def start(config=None, **params):
        config = SLOW_START | (config or {})
        return client.spawn(*lab.command, cwd=str(lab.project), config=config, **params)

    return start
