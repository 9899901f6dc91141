import pytest

pytest.register_assert_rewrite("tests.terminal.invariants", "tests.terminal.xterm")

from tests.terminal.xterm import running_xterm  # noqa: E402


@pytest.fixture(scope="module")
def xterm():
    with running_xterm() as play:
        yield play
