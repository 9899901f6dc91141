"""A form is put together from several pictures."""

from itertools import permutations

import pytest

from unstuck.detect.form import Form, FormEntry

FIRST, SECOND = FormEntry("1", "SQLite", description="One file"), FormEntry("2", "MySQL")
HALF_DRAWN = Form("Which?", (FormEntry("1", "SQLite"),), "1", cut=False)
SHORT = Form("Which?", (FIRST,), "1", cut=True)
TALL = Form("Which?", (FIRST, SECOND), "1", cut=False)


@pytest.mark.parametrize("pictures", list(permutations([HALF_DRAWN, SHORT, TALL])))
def test_a_half_drawn_picture_takes_no_description_away(pictures):
    first, second, third = pictures
    assert first.updated(second).updated(third).entries == (FIRST, SECOND)


def test_a_plan_whose_scroll_mark_comes_late_is_cut_until_all_of_it_is_seen():
    unmarked, whole = Form("", (), None, False, plan="Coupons"), "Coupons\n\n1. Add a table."
    marked = Form("", (), None, True, plan=f"Coupons{' ' * 120}↓")
    form = unmarked.updated(marked)
    assert form.cut
    for picture in (Form("", (), None, False, plan=whole), unmarked, marked):
        form = form.updated(picture)
        assert (form.plan, form.cut) == (whole, False)
