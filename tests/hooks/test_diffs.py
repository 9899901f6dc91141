import random
import re

import pytest

from unstuck.adapters import diffs
from unstuck.shapes import ChangeKind


def applied(diff, old):
    lines, new, at = old.splitlines(keepends=True), [], 0
    for row in diff.splitlines(keepends=True)[2:]:
        if hunk := re.match(r"@@ -(\d+),(\d+) \+(\d+),(\d+)", row):
            start = int(hunk[1]) - (hunk[2] != "0")
            new, at = new + lines[at:start], start
            assert len(new) == int(hunk[3]) - (hunk[4] != "0")
            continue
        if row[0] != "+":
            assert lines[at] == row[1:]
            at += 1
        new += [] if row[0] == "-" else [row[1:]]
    return "".join(new + lines[at:])


@pytest.mark.parametrize("limit", ["_COMPARISONS", "_COMPARED_LINES"])
def test_a_diff_turns_the_old_text_into_the_new(monkeypatch, limit):
    monkeypatch.setattr(diffs, limit, 40)
    chance = random.Random(1)
    for _ in range(300):
        old = [f"{chance.randrange(9)}\n" for _ in range(chance.randrange(40))]
        new = list(old)
        for _ in range(chance.randrange(4)):
            at = chance.randint(0, len(new))
            new[at : at + chance.randrange(3)] = ["new\n"] * chance.randrange(3)
        edit = diffs.Edit("/a", ChangeKind.UPDATE, "".join(old), "".join(new))
        assert applied(diffs.changes_of([edit])[0].diff, edit.old) == edit.new


def test_too_many_replacements_are_shown_without_their_file(tmp_path, monkeypatch):
    monkeypatch.setattr(diffs, "_SEARCHED_CHARACTERS", 10)
    (path := tmp_path / "list").write_text("a\nb\nc\n")
    one, two = ("a", "A", False), ("c", "C", False)
    assert diffs.Edit.of_replacing(str(path), [one]).new == "A\nb\nc\n"
    assert diffs.Edit.of_replacing(str(path), [one, two]).new == "A\nC\n"
