"""Finds the tests that a task has changed or deleted. A check proves less after that."""

from __future__ import annotations

import re
from collections.abc import Mapping

from unstuck.project.changes import Change, Version, blobs, is_log, some_of
from unstuck.project.ignored import is_regenerated
from unstuck.project.vault import Vault

_TEST_FILE = r"""(?x)
    (?:^|/) (?: (?i: (?:[^/]*[._-]|unit)? tests? | specs? | e2e | test[_-]?(?:data|suite) )
              | cypress | __(?:tests|snapshots|mocks)__ | [^/]*[a-zA-Z]Tests? | testFixtures
              | src/it ) / .* (?<!\.md) $
  | (?:^|/) (?: (?:test_|tst_|test-|Test[A-Z])[^/]*\.(?!md$|ya?ml$)\w+ | conftest\.py
              | (?:[Tt]ests?|Spec)\.(?!md$|ya?ml$)\w+ | t/.*\.t ) $
  | (?: [._-](?:(?:unit)?tests?|spec) | [a-zA-Z]Tests? | \.(?:Tests|cy|e2e|test-d|tftest) | _SUITE
    ) \. (?!md$|ya?ml$|json$) \w+ $
  | (?: Spec\.(?:scala|groovy|kt|hs|swift) | [a-z]IT\.(?:java|kt) ) $
  | \.(?:t\.sol|bats|feature|snap) $
"""
_INLINE_TESTS = {
    "rs": rb"(?ms)^#\[(?:cfg\(test\)\][^;{]{0,200}\{|(?:\w+::)?test\b).*?(?:^\}|\Z)",
    "zig": rb"(?ms)^test\b.*?(?:^\}|\Z)",
}
"""By extension, for the languages that keep tests in the file of the code under test."""


def altered_tests(vault: Vault, changes: Mapping[str, Change]) -> str | None:
    """A new test is no news, and nor is one that has moved among the tests."""
    is_test = re.compile(_TEST_FILE).search
    own = {path: it for path, it in changes.items() if not (is_log(path) or is_regenerated(path))}
    moved = {it.after.blob for path, it in own.items() if it.after and is_test(path)}
    paths = {
        path
        for path, it in own.items()
        if it.before and it.before.blob not in moved and is_test(path)
    }
    paths.update(_with_altered_inline_tests(vault, own))
    altered = {path: "changed" if own[path].after else "deleted" for path in paths}
    verbs = " and ".join(sorted(set(altered.values())))
    return f"It {verbs} tests: {some_of(altered)}" if altered else None


def _with_altered_inline_tests(vault: Vault, changes: Mapping[str, Change]) -> list[str]:
    patterns = {path: it for path in changes if (it := _INLINE_TESTS.get(path.rpartition(".")[2]))}
    if not patterns:
        return []
    with blobs(vault) as read:

        def tests_in(path: str, version: Version | None) -> set[bytes]:
            return set(re.findall(patterns[path], read(version.blob))) if version else set()

        left = {test for path in patterns for test in tests_in(path, changes[path].after)}
        return [path for path in patterns if tests_in(path, changes[path].before) - left]
