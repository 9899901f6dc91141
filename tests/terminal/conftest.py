import pytest

from tests.terminal.xterm import running_xterm


@pytest.fixture(scope="module")
def xterm():
    with running_xterm() as play:
        yield play
