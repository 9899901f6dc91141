import shlex

import pytest

from tests.support.repositories import write
from unstuck.project.altered_tests import altered_tests
from unstuck.project.changes import Change, Version

OLD, NEW = (Version("100644", blob, 0o644) for blob in "ab")


TESTS = """
tests/a.py test_a.py pkg/a_test.py app/tests.py conftest.py features/pay.feature pkg/a_test.go
pkg/testdata/a.json src/a.spec.ts src/a.test.tsx src/__tests__/a.js src/__mocks__/a.js a.cy.ts
cypress/support/a.js app.e2e-spec.ts src/test/java/A.java src/CartTest.java
src/TestCart.java src/CartIT.java app/src/androidTest/A.kt CartSpec.scala My.Shop.Tests/A.cs
Shop.UnitTests/A.cs Tests/Shop/A.swift ShopUITests/A.swift spec/a_spec.rb Tests/A.php
a_unittest.cc test-a.c unittests/a.cpp tst_a.cpp test/a_test.exs a_SUITE.erl t/a.t a.bats
integration_test/a.dart A.Tests.ps1 main.tftest.hcl Coin.t.sol
"""
OTHERS = """
src/latest.py contest/a.py tests/README.md tests/__pycache__/a.pyc src/Testimonial.tsx api.spec.yaml
.github/workflows/test.yml src/PodSpec.java src/EDIT.java src/features/cart.ts docs/test-plan.md
"""
RUST = "fn a() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    fn b() { assert!(a() == 1) }\n}\n"


def test_files_of_tests():
    paths = (TESTS + OTHERS).split()
    found = [it for it in paths if altered_tests(None, {it: Change(OLD, NEW)})]
    assert found == TESTS.split()


@pytest.mark.parametrize(
    ("edited", "told"),
    [
        (RUST.replace("{ 1 }", "{ 2 }"), None),
        (RUST.replace("== 1", "> 0"), "It changed tests: src/a.rs (changed)"),
    ],
)
def test_tests_beside_their_code(bare_project, edited, told):
    write(bare_project.root, {"src/a.rs": RUST})
    bare_project.turn(f"printf %s {shlex.quote(edited)} > src/a.rs")
    assert bare_project.store.get("run1").turns[-1].tests == told


@pytest.mark.parametrize(
    ("other", "told"),
    [("tests/b.py", None), ("attic/a.py", "It deleted tests: tests/a.py (deleted)")],
)
def test_a_new_or_moved_test_is_no_news_unless_it_is_moved_out_of_the_tests(other, told):
    changes = {"tests/a.py": Change(OLD, None), other: Change(None, OLD)}
    assert altered_tests(None, changes | {"tests/new.py": Change(None, NEW)}) == told
