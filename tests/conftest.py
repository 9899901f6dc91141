import fcntl
import gc

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.terminal.invariants", "tests.terminal.xterm")

# The same examples in every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "steady",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("steady")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Each worker keeps all that it collects, so looking through that for garbage is wasted."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """One worker compiles a module, and the others wait and read its bytecode."""
    if not isinstance(collector, pytest.Module):
        return (yield)
    with collector.path.open() as module:
        fcntl.flock(module, fcntl.LOCK_EX)
        return (yield)


def pytest_sessionfinish():
    """pytest and Python collect garbage several times as they end, for a second in each worker."""
    gc.freeze()


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"
