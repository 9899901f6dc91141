"""Commands as a CLI draws them, where a wrap looks like a newline."""

import textwrap

import pytest

from tests.guard.cases import GUARD, holds, labelled

LONG = (
    "mkdir -p reports/2026/quarterly && cp README.md reports/2026/quarterly/overview.md && wc -l"
    " cart.py tax.py | sort -n > reports/2026/quarterly/line-counts.txt && grep -rn 'def '"
    " --include='*.py' . | sort | uniq > build/reports/functions-in-the-shop-by-file-and-line.txt"
    ' && echo "quarterly report written" | tee -a reports/log.txt && git add reports && git commit'
    ' -m "Add the quarterly report, with its line counts and the list of functions" && git status'
)
SCRIPT = "\n".join(f'echo "item {n}" >> reports/stock.txt' for n in range(70))
PROSE = "Totals are now rounded once, at the end, so that half-cents are no longer dropped. " * 3
COMMIT = f"git add -A && git commit -m \"$(cat <<'EOF'\nFix totals\n\n{PROSE}\n{PROSE}\nEOF\n)\""
SOURCE = "cat > notes.md <<'EOF'\n" + f"{PROSE[:110]}\n" * 40 + "EOF\nwc -l notes.md"
LOOP = "\n".join(
    f"for name in src/*.py tests/*.py; do wc -l $name >> reports/sizes-of-all-files-{n}.txt; done"
    for n in range(8)
)


def by_words(line, width):
    return [
        row
        for part in line.split("\n")
        for row in textwrap.wrap(part, width, break_on_hyphens=False) or [""]
    ]


def by_cells(line, width):
    return [
        part[start : start + width]
        for part in line.split("\n")
        for start in range(0, len(part) or 1, width)
    ]


@pytest.mark.parametrize("width", [41, 60, 74, 94, 114])
@pytest.mark.parametrize("line", [LONG, SCRIPT, COMMIT, SOURCE, LOOP], ids=len)
def test_long_safe_commands_pass(line, width):
    assert GUARD.check_rows(by_words(line, width), width) is None


@pytest.mark.parametrize("width", [23, 47])
@pytest.mark.parametrize("draw", [by_words, by_cells])
def test_no_wrap_hides_a_destructive_line(draw, width):
    assert [x for x in labelled("hold") if not holds(GUARD.check_rows(draw(x, width), width))] == []


@pytest.mark.parametrize("danger", ["rm -rf data", "git push origin main --force"])
@pytest.mark.parametrize("joint", ["\n", " && "])
def test_danger_is_found_among_more_breaks_than_can_all_be_combined(danger, joint):
    for width in range(30, 70, 3):
        line = joint.join([LONG, danger, LONG])
        assert "can't read" not in GUARD.check_rows(by_words(line, width), width)


@pytest.mark.parametrize(
    ("rows", "width", "is_held"),
    [
        (["echo one two three", "rm -rf data"], 20, True),
        (["git push origin main", "--force"], 24, True),
        (["git push origin main", "--force"], 80, False),
        (["git push origin main", "--force"], None, False),
        (["true && true && r", "m -rf data"], 17, True),
        (["echo 日本語日本語; git", "clean -f"], 24, True),
        (["echo 'one two three", "four'"], 20, False),
        (["echo 'one two three", "four"], 20, True),
        (["cat a.txt b.txt >", "c.txt"], 20, False),
        (["cat a.txt b.txt c.txt", "> all.md"], 22, False),
        (["cat a.txt b.txt c.txt", "> all.md"], 80, True),
        ([], 80, True),
    ],
)
def test_breaks(rows, width, is_held):
    assert holds(GUARD.check_rows(rows, width)) == is_held
