"""The guard finds every command that shfmt finds, or refuses the script."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.guard.cases import GUARD, labelled
from tests.guard.oracle import missed_by_guard
from tests.guard.scripts import PIECES

# In each of these bash runs `rm`, and tree-sitter-bash reports no error and no such command.
DROPPED_BY_THE_GRAMMAR = [
    "ls\n\\rm -r x",
    "r\\\nm -r x",
    "echo \\ #; rm -r x",
    "echo ${x:-`rm -r x`}",
    "x=1; echo ${x#$(rm -r x)}",
    "cat <<EOF\n`rm -r x`\nEOF",
    "cat <<EOF\n  $(rm -r x)\nEOF",
    "cat <<-EOF\n\t$(rm -r x)\n\tEOF",
    "x=a`true`b rm -r x",
    "x=\\\n rm -r x",
    "cat <<E ||\nE\ntrue\nrm -r x\nE",
    "echo a\\\n#; rm -r x",
    "r\\\n\\\nm -r x",
]
FOUND_BY_FUZZING = [
    ">&-rm x\n rm x",
    "8x=",
    "-2>&1,$(rm x)",
    ">f`rm x`]rm x",
    "2>[`rm x`sh -c x[",
    "python -c [\\\n\\\nfind .",
    "time ! rm x",
    'echo " $\nrm x"',
    "!#\\\n#",
    "echo $($ x+=>f)",
    "x=!`rm x`=#rm x",
    "x=é`rm x`$(rm x)[ b",
]


@pytest.mark.parametrize("script", DROPPED_BY_THE_GRAMMAR)
def test_a_command_that_the_grammar_drops_is_held(script):
    assert GUARD.check_command(script)


@pytest.mark.parametrize("script", FOUND_BY_FUZZING)
def test_what_fuzzing_found(script):
    assert not missed_by_guard(script)
    assert "guard failed" not in (GUARD.check_command(script) or "")


def test_everyday_lines_are_read_as_shfmt_reads_them():
    missed = {line: missed_by_guard(line) for line in labelled("pass")}
    assert {line: words for line, words in missed.items() if words != []} == {}


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_odd_scripts_hide_no_command(script):
    assert not missed_by_guard(script)
