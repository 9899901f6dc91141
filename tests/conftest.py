import pytest

pytest.register_assert_rewrite("tests.support", "tests.terminal.invariants", "tests.terminal.xterm")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"
