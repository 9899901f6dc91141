"""Users' regular expressions are bounded in size and in time."""

import pytest
import regex

from unstuck.parsing.patterns import MAX_LENGTH, MAX_TIMEOUTS_IN_A_ROW, PatternError, UserPattern

RUNAWAY, BAIT = "(a|aa)+$", "a" * 60 + "!"


@pytest.mark.parametrize(
    "source",
    [r"^git push\b", r"\d{1,100}(?:-\w{50}){3}", r"[({]{20}\({900}", "a{9000}b{9000}", "(a)" * 50],
)
def test_ordinary_patterns_compile(source):
    assert UserPattern(source).source == source


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("(", "not a valid regular expression"),
        ("a{2,1}", "not a valid regular expression"),
        ("a" * (MAX_LENGTH + 1), "characters; the limit is"),
        ("(" * 500 + ")" * 500, "nested more than"),
        ("(a{1000}){1000}", "repeat counts multiply"),
        ("((a{30}b){30}c){30}", "repeat counts multiply"),
        ("(a{1000})(?#gap){1000}", "repeat counts multiply"),
        ("(?x)(a{1000}) {1000}", "repeat counts multiply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_refusal_names_the_cause(source, cause):
    with pytest.raises(PatternError, match=cause):
        UserPattern(source)


def test_the_three_ways_to_match():
    pattern = UserPattern("b+", regex.IGNORECASE)
    assert pattern.search("aBb")[0] == "Bb"
    assert (pattern.match("ab"), pattern.match("ba")[0]) == (None, "b")
    assert (pattern.fullmatch("ba"), pattern.fullmatch("bb")[0]) == (None, "bb")


def test_one_timeout_does_not_turn_a_pattern_off():
    pattern = UserPattern(RUNAWAY)
    for _ in range(MAX_TIMEOUTS_IN_A_ROW):
        with pytest.raises(TimeoutError, match="took too long"):
            pattern.search(BAIT)
        assert pattern.search("aa")


def test_repeated_timeouts_do():
    pattern = UserPattern(RUNAWAY)
    for _ in range(MAX_TIMEOUTS_IN_A_ROW):
        with pytest.raises(TimeoutError, match="took too long"):
            pattern.search(BAIT)
    with pytest.raises(TimeoutError, match="is off"):
        pattern.search("aa")
