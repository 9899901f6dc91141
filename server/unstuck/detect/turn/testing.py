"""Knows the commands that run a project's tests, and when they have failed."""

from __future__ import annotations

import re

_QUOTED = re.compile(
    r"""<<-?\s*['"]?(\w+)['"]?(?s:.*?)(?:\n\s*\1\b|\Z)|"(?:\\.|[^"\\])*"|'[^']*'"""
)
_INNER_SHELL = re.compile(r"""\b(?:ba|z)?sh\s+-\w*c\s+(["'])(.*)\1""", re.DOTALL)
_TARGET = r"(?:[\w-]*[:_-])?(?:tests?|specs?|e2e)(?:[:_-][\w:-]*)?"
_OPTIONS = r"(?:(?:-[CfFpw]|--(?:prefix|filter|workspace|cwd))\s+\S+\s+|[-+]\S+\s+)*"
_RUNS_TESTS = re.compile(
    rf"""(?x)\s*
    (?: (?: \w+=\S* | env | time | then | do | if | ! | timeout\s+\S+ | xvfb-run | npx | bunx | -\S+
          | (?:uv|poetry|pipenv|pdm|hatch|coverage)\s+run | (?:bundle|pnpm|npm|yarn)\s+exec
          | (?:\S*/)?(?:python[\d.]*|(?:ba|z)?sh|node|ruby|php|pnpm|yarn) ) \s+ )*
    (?:\S*/)?
    (?: py\.?test | unittest | tox | nox | jest | vitest | mocha | ava | rspec | phpunit | pest
      | ctest | bats | prove | node\s+{_OPTIONS}--test
      | (?:run[_-]?)?tests?\.(?:sh|py|js) | test_\w+\.(?:sh|py) | \w+\.test\.[cm]?[jt]s
      | (?: npm | pnpm | yarn | bun | deno | make | just | task | rake | rails | go | cargo | dotnet
          | mvnw? | gradlew? | sbt | mix | swift | dart | flutter | bazel | composer | hatch | zig
          | stack | cabal | meson | playwright | manage\.py | artisan ) \s+ {_OPTIONS}
        (?:(?:run|clean|build|task)\s+{_OPTIONS})? (?:{_TARGET}|nextest)
      | make\s+{_OPTIONS}check
    ) (?:\s|$)"""
)
_ONLY_LOOKS = re.compile(r"\s--(?:version|help|collect-only|list\w*)\b")
_LAST_WORDS = re.compile(
    r"(?m)^[\s=]*(?:Tests:?\s+)?[1-9]\d* (?:failed|failing)\b|^(?:#|ℹ) fail [1-9]"
    r"|^FAILED\b|^FAIL\b|^test result: FAILED|\b[1-9]\d* failures?\b|^make.*: \*\*\* "
)
_LONGEST_COMMAND = 2000


def runs_tests(command: str) -> bool:
    command = _INNER_SHELL.sub(r";\2", command[:_LONGEST_COMMAND])
    parts = re.split(r"[;&|(){}\n]", _QUOTED.sub("''", command))
    return any(_RUNS_TESTS.match(each) and not _ONLY_LOOKS.search(each) for each in parts)


def has_failed(command: str, output: str, *, failed: bool) -> bool:
    """In `pytest | tail` and `npm test; echo done` the status is another program's."""
    goes_on = re.search(r"[|;\n]", _QUOTED.sub("''", command[:_LONGEST_COMMAND]).strip())
    if goes_on and re.search(r"\|\s*(?:[ef]?grep|rg)\b", command):
        failed = False
    return failed or bool(goes_on and _LAST_WORDS.search(output))
