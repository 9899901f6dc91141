import pytest
import regex

from unstuck import patterns
from unstuck.patterns import PatternError, UserPattern

RUNAWAY = r"(a|aa)+$"
BAIT = "a" * 80 + "!"


def test_the_three_ways_of_matching():
    pattern = UserPattern("b+", regex.IGNORECASE)
    assert pattern.search("aBBc")[0] == "BB"
    assert pattern.match("aB") is None
    assert pattern.match("Bc")[0] == "B"
    assert pattern.fullmatch("Bc") is None
    assert pattern.fullmatch("bB")


@pytest.mark.parametrize(
    "source",
    [
        r"\d{1,200}-\d{1,200}-\d{1,200}",
        r"(a{100}){100}",
        r"[({]{3}" * 30,
        r"\(" * 50,
        r"\p{L}{2,}",
        "(?x) a{200} # one\n b{200}",
    ],
)
def test_ordinary_patterns_compile(source):
    assert UserPattern(source).source == source


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("a" * 2001, "2001 characters"),
        ("(" * 500 + ")" * 500, "nested"),
        ("(a{1000}){1000}", "multiply to 1000000"),
        ("((a{30}b){30}|c){1,30}", "multiply to 27000"),
        ("(a{1000}[)]){1000}", "multiply"),
        ("(a{1000})(?#note){1000}", "multiply"),
        ("(?x)(a{1000}) # note\n {1 000}", "multiply"),
        ("a{99999999999999999999}", "multiply"),
        ("(", "missing \\)"),
        ("[a", "unterminated"),
        ("(?V0)(?V1)", "not a valid"),
    ],
)
def test_a_refusal_names_its_cause(source, cause):
    with pytest.raises(PatternError, match=cause):
        UserPattern(source)


def test_a_pattern_that_keeps_timing_out_is_switched_off():
    pattern = UserPattern(RUNAWAY)
    for _ in range(patterns.MAX_TIMEOUTS_IN_A_ROW):
        with pytest.raises(TimeoutError, match="too long"):
            pattern.search(BAIT)
    with pytest.raises(TimeoutError, match="repeated timeouts"):
        pattern.search("a")


def test_a_rare_timeout_is_forgiven():
    pattern = UserPattern(RUNAWAY)
    for _ in range(patterns.MAX_TIMEOUTS_IN_A_ROW + 1):
        with pytest.raises(TimeoutError):
            pattern.search(BAIT)
        assert pattern.search("a")


def test_patterns_compare_by_source_and_flags():
    assert {UserPattern("a"), UserPattern("a")} == {UserPattern("a")}
    assert UserPattern("a") != UserPattern("a", regex.IGNORECASE)
