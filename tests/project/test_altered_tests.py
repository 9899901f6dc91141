import pytest

from unstuck.project.changes import Change, Version
from unstuck.project.damage import altered_tests

OLD, NEW = (Version("100644", blob, 0o644) for blob in "ab")


def test_files_of_tests():
    tests = ["tests/a.py", "pkg/a_test.go", "src/a.spec.ts", "test_a.py", "src/CartTest.java"]
    others = ["src/latest.py", "contest/a.py", "tests/README.md", "tests/__pycache__/a.pyc"]
    assert [it for it in tests + others if altered_tests({it: Change(OLD, NEW)})] == tests


@pytest.mark.parametrize(
    ("other", "told"),
    [("tests/b.py", None), ("attic/a.py", "It deleted tests: tests/a.py (deleted)")],
)
def test_a_new_or_moved_test_is_no_news_unless_it_is_moved_out_of_the_tests(other, told):
    changes = {"tests/a.py": Change(OLD, None), other: Change(None, OLD)}
    assert altered_tests(changes | {"tests/new.py": Change(None, NEW)}) == told
