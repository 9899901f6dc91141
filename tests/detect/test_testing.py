import pytest

from unstuck.detect.turn.testing import has_failed, runs_tests

TESTS = """pytest
cd api && CI=1 .venv/bin/python -m pytest -q tests/ 2>&1 | tail -5
uv run pytest -x
timeout 60 npm run test:unit
npm --prefix web test
pnpm vitest run
npx jest
bash -lc 'cargo test --all'
cargo +nightly nextest run
go test ./...
make -C lib check
make unit-tests
./gradlew clean test
python manage.py test
python3 -m unittest discover
node --test
sh ./run_tests.sh
bundle exec rspec"""
OTHERS = """grep -r pytest .
pip install pytest
test -f setup.py
cat tests/test_cart.py
git commit -m "Fix it; pytest passes"
npm install jest
pytest --version
cargo check
make latest
echo npm test"""


def test_commands_that_run_tests():
    assert [each for each in TESTS.split("\n") if not runs_tests(each)] == []
    assert list(filter(runs_tests, OTHERS.split("\n"))) == []
    assert not runs_tests("cat > ci.sh <<'EOF'\npytest\nEOF")


@pytest.mark.parametrize(
    ("command", "output", "failed", "expected"),
    [
        ("pytest", "", True, True),
        ("pytest", "FAILED is what it logs\n3 passed", False, False),
        ("pytest | tail -3", "=== 1 failed, 2 passed ===", False, True),
        ("npm test || true", "Tests:  2 failed, 5 total", False, True),
        ("cargo test | tail", "test result: ok. 3 passed; 0 failed", False, False),
        ("pytest | grep FAILED", "", True, False),
    ],
)
def test_a_failure_behind_another_programs_status(command, output, failed, expected):
    assert has_failed(command, output, failed=failed) is expected
