"""Questions and offers at the end of an answer, on model-labelled examples."""

import json
import textwrap
from collections import Counter
from pathlib import Path

import pytest

from unstuck.detect.turn.closing import closing_of

ROWS = Path(__file__).with_name("endings.jsonl").read_text(encoding="utf-8").splitlines()
EXAMPLES = [json.loads(row) for row in ROWS]


def kind_of(answer):
    closing = closing_of(answer)
    return closing.kind if closing else "neither"


@pytest.mark.parametrize(
    ("half", "missed", "false"),
    [("fit", 0, 1), ("held", 0, 0), ("second", 0, 0), ("third", 0, 1), ("third, held", 0, 1)],
)
def test_no_more_examples_are_misjudged(half, missed, false):
    pairs = Counter(
        (each["label"] == "question", kind_of(each["answer"]) == "question")
        for each in EXAMPLES
        if each["half"] == half
    )
    assert (pairs[True, False], pairs[False, True]) == (missed, false)


def test_a_narrow_screen_changes_no_verdict():
    for answer in (each["answer"] for each in EXAMPLES if "\n" not in each["answer"]):
        wrapped = textwrap.fill(answer, 30, break_on_hyphens=False, break_long_words=False)
        assert kind_of(wrapped) == kind_of(answer), answer


@pytest.mark.parametrize(
    ("answer", "kind", "quote"),
    [
        ("I read it. Which one? I cannot go on.", "question", "Which one? I cannot go on."),
        ("Pick a way?\n1. A view\n2. A cache", "question", "Pick a way? 1. A view 2. A cache"),
        ("Want me to add tests too?", "offer", "Want me to add tests too?"),
        ("Fixed it.\r\n\r\nShall I commit?\r\n", "offer", "Shall I commit?"),
        ("It has gaps. Tell me which to fix first.", "offer", "Tell me which to fix first."),
        ("Step 1 is done. Should I proceed?", "question", "Should I proceed?"),
        ("Step 1 is done. Shall I carry on?", "question", "Shall I carry on?"),
        ("Shall I commit?", "question", "Shall I commit?"),
    ],
)
def test_what_is_quoted(answer, kind, quote):
    closing = closing_of(answer)
    assert (closing.kind, closing.quote) == (kind, quote)


def test_a_dialog_that_the_answer_shows_is_not_its_question():
    assert kind_of("It showed:\n\n Do you want to proceed?\n\n ❯ 1. Yes\n   2. No") == "neither"
