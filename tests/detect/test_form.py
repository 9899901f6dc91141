"""A form is put together from several pictures."""

from itertools import permutations

import pytest

from unstuck.detect.form import Entry, Form

FIRST, SECOND = Entry("1", "SQLite", description="One file"), Entry("2", "MySQL")
HALF_DRAWN = Form("Which?", (Entry("1", "SQLite"),), "1", cut=False)
SHORT = Form("Which?", (FIRST,), "1", cut=True)
TALL = Form("Which?", (FIRST, SECOND), "1", cut=False)


@pytest.mark.parametrize("pictures", list(permutations([HALF_DRAWN, SHORT, TALL])))
def test_a_half_drawn_picture_takes_no_description_away(pictures):
    first, second, third = pictures
    assert first.updated(second).updated(third).entries == (FIRST, SECOND)
