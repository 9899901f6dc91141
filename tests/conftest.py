import pytest

pytest.register_assert_rewrite("tests.support", "tests.terminal.invariants", "tests.terminal.xterm")
